"""A column of exact values held in Arrow, and the ways to tell its rows apart and to order them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

# `Table.group_by` and `pyarrow.acero` give the same classes, but load `pyarrow.dataset`, and with it pandas.
from pyarrow._acero import AggregateNodeOptions, Declaration, TableSourceNodeOptions

from vac_verifier.arrays import BOOL, FLOAT, INT32, INT64, TEXT, ZERO, array, scalar
from vac_verifier.report import Scalar
from vac_verifier.values import SAFE_INTEGER, Type, Value, exact, write

Array = Any
"""A pyarrow array."""

_PLAIN = {"bool": BOOL, "int": INT64, "time": INT64, "number": FLOAT, "null": BOOL}


@dataclass(frozen=True, eq=False)
class Column:
    """Either `data` holds the values, or it holds their places in a `pool` of distinct ones.

    A float64 stands for its shortest decimal, and is never -0.0, NaN or infinite. Text has an
    Arrow pool. Numbers that no machine type can hold have a list.
    """

    type: Type
    data: Array
    pool: Array | list[Value] | None = None

    @classmethod
    def of(cls, type_: Type, values: Sequence[Value]) -> "Column":
        if type_ == "text":
            return cls.pooled(type_, values)
        kinds = set(map(type, values))
        if bool in kinds and type_ != "bool":
            return cls.of(type_, [int(value) if isinstance(value, bool) else value for value in values])
        bound = SAFE_INTEGER if type_ == "number" else 2**63
        if Fraction in kinds or (int in kinds and any(type(v) is int and abs(v) >= bound for v in values)):
            return cls.pooled(type_, [exact(value) if isinstance(value, float) else value for value in values])
        return cls(type_, array(values, _PLAIN[type_]))

    @classmethod
    def pooled(cls, type_: Type, values: Sequence[Value]) -> "Column":
        # A fraction is slow to hash, and its two integers are not.
        keys = values if type_ != "number" else [v.as_integer_ratio() if type(v) is Fraction else v for v in values]
        places: dict[Value, int] = {}
        codes = [None if key is None else places.setdefault(key, len(places)) for key in keys]
        data = array(codes, INT32)
        pool = (
            list(places)
            if keys is values
            else [v for c, v in dict(zip(codes, values, strict=True)).items() if c is not None]
        )
        is_text = type_ == "text" and all(isinstance(value, str) for value in pool)
        return cls(type_, data, array(pool, TEXT) if is_text else pool)

    @classmethod
    def concat(cls, parts: Sequence["Column"]) -> "Column":
        type_ = parts[0].type
        if len(parts) == 1:
            return parts[0]
        if type_ == "text":
            chunks = [pa.DictionaryArray.from_arrays(part.data, part.pool, safe=False) for part in parts]
            chunks = pa.chunked_array(chunks).unify_dictionaries().chunks
            return cls(type_, pa.concat_arrays([chunk.indices for chunk in chunks]), chunks[0].dictionary)
        if all(part.pool is None and part.type == type_ for part in parts):
            return cls(type_, pa.concat_arrays([part.data for part in parts]))
        type_ = type_ if all(part.type == type_ for part in parts) else "number"
        return cls.of(type_, [value for part in parts for value in part.values()])

    def __len__(self) -> int:
        return len(self.data)

    @property
    def nbytes(self) -> int:
        if isinstance(self.pool, list):
            return int(self.data.nbytes) + sum(map(weight, self.pool))
        return int(self.data.nbytes + (0 if self.pool is None else self.pool.nbytes))

    def take(self, rows: Array) -> "Column":
        return Column(self.type, self.data.take(rows), self.pool)

    def filter(self, keep: Array) -> "Column":
        return Column(self.type, self.data.filter(keep), self.pool)

    def _used(self) -> tuple[Array, Array | list[Value]]:
        """Places and pool, less the values that no row has."""
        used = self.data.dictionary_encode()
        if self.pool is None:
            values = used.dictionary.to_pylist()
            return used.indices, list(map(exact, values)) if self.type == "number" else values
        if isinstance(self.pool, list):
            return used.indices, [self.pool[place] for place in used.dictionary.to_pylist()]
        return used.indices, self.pool.take(used.dictionary)

    def values(self) -> list[Value]:
        if self.pool is None and self.type != "number":
            return list(self.data.to_pylist())
        places, pool = (self.data, self.pool) if isinstance(self.pool, list) else self._used()
        pool = pool if isinstance(pool, list) else pool.to_pylist()
        return [None if place is None else pool[place] for place in places.to_pylist()]

    def written(self) -> list[Scalar]:
        values = self.values()
        is_small = self.type == "int" and max(map(abs, filter(None, values)), default=0) < SAFE_INTEGER
        return values if is_small or self.type == "text" else [write(value, self.type) for value in values]

    def codes(self) -> tuple[Array, int]:
        """Integers below the given bound that are equal just where the values are, null included."""
        if self.pool is not None:
            return self.data.fill_null(scalar(len(self.pool), INT32)), len(self.pool) + 1
        encoded = self.data.dictionary_encode(null_encoding="encode")
        return encoded.indices, len(encoded.dictionary)

    def sortable(self) -> Array:
        """An array that Arrow sorts as these values sort."""
        if self.pool is None:
            return self.data
        places, pool = self._used()
        if not isinstance(pool, list):
            return pc.rank(pool).take(places)
        # Comparing two fractions is slow, and their leading bits nearly always decide.
        keys = [((value.numerator << 64) // value.denominator, value) for value in pool]
        order = array(sorted(range(len(pool)), key=keys.__getitem__))
        return pc.inverse_permutation(order).take(places)


def weight(value: Value) -> int:
    """About how many bytes a value takes outside Arrow."""
    if isinstance(value, int | Fraction):
        numerator, denominator = value.as_integer_ratio()
        return 32 + (numerator.bit_length() + denominator.bit_length()) // 8
    return 32 + (len(value) if isinstance(value, str) else 0)


class Distinct(NamedTuple):
    """For each row the id of its tuple of values, and for each id a row that has it."""

    ids: Array
    examples: Array


def distinct(columns: Sequence[Column], size: int) -> Distinct:
    if not columns or not size:
        return Distinct(pa.repeat(scalar(0, INT32), size), array([0][:size], INT32))
    ids, examples = sparse_distinct(columns)
    if examples.null_count:
        dense = pc.subtract(pc.cumulative_sum(examples.is_valid().cast(INT32)), scalar(1, INT32))
        return Distinct(dense.take(ids), examples.drop_null())
    return Distinct(ids, examples)


def sparse_distinct(columns: Sequence[Column]) -> Distinct:
    """Some ids may have no row, and then their example is null."""
    ids, bound = columns[0].codes()
    for column in columns[1:]:
        codes, count = column.codes()
        if bound * count >= 2**63:
            ids, bound = Column("int", ids).codes()
        bound *= count
        ids = pc.add_checked(pc.multiply_checked(ids, scalar(count, INT32 if bound < 2**31 else INT64)), codes)
    if bound > 4 * len(ids):
        ids, bound = Column("int", ids).codes()
    return Distinct(ids.cast(INT32), row_of_each(ids, bound))


def sorted_rows(columns: Sequence[Column], size: int) -> Array:
    """The row numbers in order of these columns, null first."""
    if not columns:
        return pa.arange(0, size)
    keys = {str(index): column.sortable() for index, column in enumerate(columns)}
    return pc.sort_indices(pa.table(keys), [(name, "ascending", "at_start") for name in keys]).view(INT64)


def grouped(columns: Sequence[Column], size: int) -> Distinct:
    """Like `distinct`, with the ids in key order."""
    ids, examples = distinct(columns, size)
    order = sorted_rows([column.take(examples) for column in columns], len(examples))
    return Distinct(pc.inverse_permutation(order, output_type=INT32).take(ids), examples.take(order))


def by_id(columns: dict[str, Array], kernel: str) -> pa.Table:
    """One of Arrow's grouped kernels, on each column but `id`, for the ids that occur."""
    wanted = [(name, f"hash_{kernel}", None, name) for name in columns if name != "id"]
    source = Declaration("table_source", TableSourceNodeOptions(pa.table(columns)))
    return Declaration("aggregate", AggregateNodeOptions(wanted, ["id"]), [source]).to_table(use_threads=False)


def per_id(ids: Array, count: int, data: Array, kernel: str) -> Array:
    """The same, for each id below `count`. Null for an id with no rows."""
    present, found = by_id({"id": ids, "x": data}, kernel).combine_chunks().columns
    return spread(found.chunk(0), present.chunk(0), count) if len(ids) else pa.nulls(count, found.type)


def row_of_each(ids: Array, count: int) -> Array:
    """For each id below `count`, a row that has it, or null."""
    return pc.inverse_permutation(ids, max_index=count - 1, output_type=INT32)


def spread(data: Array, ids: Array, count: int) -> Array:
    return data.take(row_of_each(ids, count))


def tally(ids: Array, count: int) -> Array:
    """How many rows have each id."""
    present, times = ids.value_counts().flatten()
    return spread(times, present, count).fill_null(ZERO)


def extreme_rows(column: Column, ids: Array, count: int, kernel: str) -> Array:
    """The rows that have the `min` or the `max` of their group. A null does only if all in its group are null."""
    keys = column.sortable()
    extremes = per_id(ids, count, keys, kernel).take(ids)
    return true_rows(pc.coalesce(pc.equal(keys, extremes), extremes.is_null()))


def true_rows(mask: Array) -> Array:
    return pc.indices_nonzero(mask).view(INT64)
