"""Exact sums by group. Arrow adds what cannot overflow or round; `sums_of` adds the rest."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import accumulate, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import FLOAT, scalar
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, by_id, distinct, per_id, tally
from vac_verifier.derive.arithmetic import FREE_BITS, Sums, Terms, added, sums_of
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.ratios import RATIONAL, Irregular, compute, ratios_of
from vac_verifier.parallel import in_order
from vac_verifier.values import NUMERIC

# The shortest decimal of a float in this range has at most 9 digits before the point and 24 after.
_SMALLEST, _LARGEST, _NOUGHT = (scalar(end, FLOAT) for end in (1e-8, 1e9, 0.0))
_PLACES = 24
# 38 digits hold the sum of a slice of those, and 76 the squares of 10^10 of them.
_SLICE = 32_768
_BLOCK = 4096


def column_sums(column: Column, ids: Array, count: int, *, squared: bool) -> list[Sums]:
    """For each group, of its values, none of them null."""
    if column.pool is not None or not len(column):
        return _of_distinct(column, ids, count, squared=squared)
    if column.type == "number":
        return _of_floats(column.data, ids, count, squared=squared)
    if column.type == "bool":
        return [(1, total, total) for total in tally(ids.filter(column.data), count).to_pylist()]
    if max(abs(end.as_py()) for end in pc.min_max(column.data).values()) ** (1 + squared) * len(column) >= 2**63:
        return _of_distinct(column, ids, count, squared=squared)
    return _totals(1, ids, count, [column.data, *([pc.multiply(column.data, column.data)] if squared else [])])


def _totals(common: int, ids: Array, count: int, powers: list[Array]) -> list[Sums]:
    totals = [per_id(ids, count, each, "sum").cast(pa.string()).to_pylist() for each in powers]
    squares = totals[1] if totals[1:] else [0] * count
    return [(common, int(total or 0), int(square or 0)) for total, square in zip(totals[0], squares, strict=True)]


def _of_floats(floats: Array, ids: Array, count: int, *, squared: bool) -> list[Sums]:
    if count > _SLICE:
        # Or each slice would give nearly as many sums as it has rows.
        by_group = pc.sort_indices(ids)
        floats, ids = floats.take(by_group), ids.take(by_group)

    def of_slice(start: int) -> tuple[pa.Table, Array]:
        """The sums by group, and which rows they leave out."""
        used = floats.slice(start, _SLICE).dictionary_encode()
        size = pc.abs(used.dictionary)
        odd = pc.or_(pc.and_(pc.less(size, _SMALLEST), pc.greater(size, _NOUGHT)), pc.greater_equal(size, _LARGEST))
        # Arrow prints a float as its shortest decimal.
        decimals = pc.if_else(odd, _NOUGHT, used.dictionary).cast(pa.string()).cast(pa.decimal128(33, _PLACES))
        terms = {"x": decimals.view(pa.decimal128(33))}
        if squared:
            terms["xx"] = pc.multiply(wide := terms["x"].cast(pa.decimal256(33)), wide)
        columns = {name: each.take(used.indices) for name, each in terms.items()}
        return by_id({"id": ids.slice(start, _SLICE)} | columns, "sum"), odd.take(used.indices)

    tables, masks = zip(*in_order(of_slice, range(0, len(floats), _SLICE)), strict=True)
    part_ids, *powers = pa.concat_tables(tables).columns
    sums = _totals(10**_PLACES, part_ids, count, [each.cast(pa.decimal256(76)) for each in powers])
    if not (odd := pa.concat_arrays(masks)).true_count:
        return sums
    rest = _of_distinct(Column("number", floats.filter(odd)), ids.filter(odd), count, squared=squared)
    return list(map(added, sums, rest))


def _of_distinct(column: Column, ids: Array, count: int, *, squared: bool) -> list[Sums]:
    pairs, examples = distinct([Column("int", ids), column], len(column))
    column, times = column.take(examples), tally(pairs, len(examples))

    def terms(rows: Array) -> Terms:
        return *ratios_of(column.take(rows)), times.take(rows).to_pylist()

    return _in_python(terms, ids.take(examples), count, squared=squared)


def formula_sums(
    node: Node, supply: Callable[[str], Column], ids: Array, count: int, meter: Meter, where: str, *, squared: bool
) -> list[Sums] | None:
    """For plain arithmetic on rows that seldom repeat, without keeping its values. Otherwise None."""
    parts = list(node.walk())
    if not node.args or not all(part.op in RATIONAL and part.type in NUMERIC for part in parts):
        return None
    columns = {part.value: supply(part.value) for part in parts if part.op == "column"}
    # `evaluate` charges for each distinct row. Those in a sample are fewer, and yet bound the work done here.
    sample = pa.arange(0, (len(ids) + 3) // 4)
    different = len(distinct([column.take(sample) for column in columns.values()], len(sample)).examples)
    if 2 * different <= len(sample) or any(column.data.null_count for column in columns.values()):
        return None
    meter.check("steps", steps := 100 + different * len(parts), where)

    def terms(rows: Array) -> Terms:
        meter.progress(where, 0, 0)
        leaves = cache(lambda name: ratios_of(columns[name].take(rows)))
        return *compute(node, len(rows), leaves, min(meter.too_long, 2 ** (FREE_BITS // 2))), [1] * len(rows)

    try:
        sums = _in_python(terms, ids, count, squared=squared)
    except Irregular:
        # `evaluate` now charges at least as much.
        return None
    meter.charge("steps", steps, where)
    return sums


def _in_python(terms: Callable[[Array], Terms], ids: Array, count: int, *, squared: bool) -> list[Sums]:
    """The rows are put in order of their groups, and only one block of them is held at a time."""
    by_group = pc.sort_indices(ids)
    block = lru_cache(1)(lambda start: terms(by_group.slice(start, _BLOCK)))

    def between(start: int, end: int) -> Iterator[Terms]:
        for first in range(start - start % _BLOCK, end, _BLOCK):
            numerators, denominators, times = block(first)
            own = slice(max(start - first, 0), end - first)
            yield numerators[own], denominators[own], times[own]

    ends = accumulate(tally(ids, count).to_pylist(), initial=0)
    return [sums_of(partial(between, start, end), squared=squared) for start, end in pairwise(ends)]
