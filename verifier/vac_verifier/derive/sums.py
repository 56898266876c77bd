"""Exact sums by group. Arrow adds what cannot overflow or round; `power_sum` adds the rest."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.column import Array, Column, distinct, per_id, tally
from vac_verifier.derive.arithmetic import power_sum
from vac_verifier.parallel import in_order
from vac_verifier.values import Number, exact

# The shortest decimal of a float in this range has at most 9 digits before the point and 24 after.
_SMALLEST, _LARGEST = 1e-8, 1e9
_DECIMAL = pa.decimal128(33, 24)
_SLICE = 131_072


def power_sums(column: Column, ids: Array, count: int, power: int) -> list[Number]:
    """For each group, the sum of its values (none of them null) to the power 1 or 2."""
    if column.pool is not None or not len(column):
        return _in_python(column, ids, count, power)
    if column.type != "number":
        data = column.data.cast(pa.int64())
        if max(abs(end.as_py()) for end in pc.min_max(data).values()) ** power * len(data) >= 2**63:
            return _in_python(column, ids, count, power)
        sums: list[Number] = per_id(ids, count, pc.power(data, power), "sum").fill_null(0).to_pylist()
        return sums
    size = pc.abs(column.data)
    fits = pc.or_(pc.equal(size, 0.0), pc.and_(pc.greater_equal(size, _SMALLEST), pc.less(size, _LARGEST)))
    if not fits.false_count:
        return _as_decimals(column.data, ids, count, power)
    others = pc.invert(fits)
    most = _as_decimals(column.data.filter(fits), ids.filter(fits), count, power)
    rest = _in_python(column.filter(others), ids.filter(others), count, power)
    return [exact(one + other) for one, other in zip(most, rest, strict=True)]


def _as_decimals(floats: Array, ids: Array, count: int, power: int) -> list[Number]:
    if not len(floats):
        return [0] * count
    parts = pa.concat_tables(in_order(partial(_slice_sums, floats, ids, power), range(0, len(floats), _SLICE)))
    return [exact(total or 0) for total in per_id(parts["id"], count, parts["x_sum"], "sum").to_pylist()]


def _slice_sums(floats: Array, ids: Array, power: int, start: int) -> pa.Table:
    # Arrow prints a float as its shortest decimal. 76 digits hold the squares of 10^10 such values.
    terms = floats.slice(start, _SLICE).cast(pa.string()).cast(_DECIMAL).cast(pa.decimal256(33, 24))
    table = pa.table({"id": ids.slice(start, _SLICE), "x": terms if power == 1 else pc.multiply(terms, terms)})
    return table.group_by("id", use_threads=False).aggregate([("x", "sum")])


def _in_python(column: Column, ids: Array, count: int, power: int) -> list[Number]:
    pairs, examples = distinct([Column("int", ids), column], len(column))
    terms: list[list[tuple[Number, int]]] = [[] for _ in range(count)]
    groups, times = ids.take(examples).to_pylist(), tally(pairs, len(examples)).to_pylist()
    for group, value, repeats in zip(groups, column.take(examples).values(), times, strict=True):
        terms[group].append((value, repeats))
    return [power_sum(each, power) for each in terms]
