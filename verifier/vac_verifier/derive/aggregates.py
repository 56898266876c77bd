"""Aggregates: one value for each group, or the fault that keeps it from having one."""

import math
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, distinct, per_id, sorted_rows, tally, true_rows
from vac_verifier.derive.arithmetic import Arithmetic
from vac_verifier.derive.evaluate import Fault, Outcome, evaluate
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.sums import power_sums
from vac_verifier.frame import Frame
from vac_verifier.values import Number, Value

_NAMED_FAULTS = 1000
_SHARES: dict[str, Number] = {"min": 0, "max": 1, "median": Fraction(1, 2)}


class Groups:
    """Some rows of a frame (the counted ones, or all), and the group of each."""

    def __init__(
        self, frame: Frame, keep: Array | None, ids: Array, count: int, order: str | None, meter: Meter
    ) -> None:
        self._frame, self._count, self._order, self._meter = frame, count, order, meter
        self._keep = keep if keep is not None and keep.false_count else None
        self._ids = ids if self._keep is None else ids.filter(self._keep)
        self._columns: dict[str, Column] = {}
        self._terms: dict[Node, Outcome] = {}
        self._sums: dict[tuple[Node, int], list[Number]] = {}

    @cached_property
    def sizes(self) -> list[int]:
        return list(tally(self._ids, self._count).to_pylist())

    def _column(self, name: str) -> Column:
        if name not in self._columns:
            column = self._frame.columns[name]
            self._columns[name] = column if self._keep is None else column.filter(self._keep)
        return self._columns[name]

    def aggregate(self, node: Node, where: str) -> Column:
        self._meter.charge("steps", self._count * (30 if "std" in node.op else 2) + len(self._ids) // 8, where)
        if not node.args:
            return Column.of("int", self.sizes)
        term, by_order = node.args[0], node.op in ("first", "last")
        if term not in self._terms:
            self._terms[term] = evaluate(term, len(self._ids), lambda n: self._column(n.value), self._meter, where)
            self._meter.charge("column_bytes", self._terms[term].column.data.nbytes, where)
        column = self._terms[term].column
        if by_order:
            order = self._column(self._order or "")
            unusable = pc.or_(self._terms[term].faulted(), order.data.is_null())
            values = self._by_order(node, column, order)
        else:
            unusable = column.data.is_null()
            values = self._reduce(node, column, Arithmetic(self._meter, where))
        for group, rows in self._name_rows(unusable).items():
            values[group] = Fault("null-in-aggregate", f"A null reaches `{formula(node)}` in {rows}.")
        return (Column.pooled if Fault in map(type, values) else Column.of)(node.type, values)

    def _name_rows(self, mask: Array) -> dict[int, str]:
        """For each group that has such rows, how many, and the first."""
        if not mask.true_count:
            return {}
        rows, ids = true_rows(mask), self._ids.filter(mask)
        firsts = per_id(ids, self._count, rows, "min")
        groups, times = true_rows(firsts.is_valid()).to_pylist(), tally(ids, self._count).to_pylist()
        firsts = firsts.drop_null()[:_NAMED_FAULTS]
        names = iter(self._frame.named(firsts if self._keep is None else true_rows(self._keep).take(firsts)))
        return {
            group: f"{times[group]:,} of its rows" + (f", such as {name}" if (name := next(names, "")) else "")
            for group in groups
        }

    def _reduce(self, node: Node, column: Column, arithmetic: Arithmetic) -> list[Value]:
        """The value of a group that has a null is replaced by its fault, so the null is only left out here."""
        op, ids, sizes = node.op, self._ids, self.sizes
        if column.data.null_count:
            ids, column = ids.filter(column.data.is_valid()), column.filter(column.data.is_valid())
            sizes = tally(ids, self._count).to_pylist()
        if op == "count_distinct":
            return list(
                tally(ids.take(distinct([Column("int", ids), column], len(ids)).examples), self._count).to_pylist()
            )
        if op in ("min", "max", "median", "quantile"):
            share = node.args[1].value if op == "quantile" else _SHARES[op]
            return _quantiles(column, ids, sizes, share, arithmetic)

        def sums(power: int) -> list[Number]:
            if (node.args[0], power) not in self._sums:
                self._sums[node.args[0], power] = power_sums(column, ids, self._count, power)
            return self._sums[node.args[0], power]

        if op == "count":
            return list(sums(1))
        if op == "sum":
            return [arithmetic.bounded(total) if n else None for n, total in zip(sizes, sums(1), strict=True)]
        if op == "mean":
            return list(map(arithmetic.div, sums(1), sizes))
        divisors = [{"pstdev": n, "stdev": n - 1, "stderr": n * (n - 1)}[op] for n in sizes]
        return list(map(arithmetic.deviation, sizes, sums(1), sums(2), divisors))

    @cached_property
    def _in_order(self) -> tuple[Array, Array, int]:
        """The rows by group and `order`; for each row, an id that rows with both the same share; a bound."""
        columns = [Column("int", self._ids), self._column(self._order or "")]
        moments, examples = distinct(columns, len(self._ids))
        return sorted_rows(columns, len(self._ids)), moments, len(examples)

    def _by_order(self, node: Node, column: Column, order: Column) -> list[Value]:
        nth = node.args[1].value if node.args[1:] else 1
        in_order, moments, count = self._in_order
        places = [
            None if size < nth else end - nth if node.op == "last" else end - size + nth - 1
            for size, end in zip(self.sizes, accumulate(self.sizes), strict=True)
        ]
        rows = in_order.take(pa.array(places, pa.int64()))
        values = column.take(rows).values()
        if count < len(order):
            choices = per_id(moments, count, column.codes()[0], "count_distinct").take(moments.take(rows))
            deciding = moments.take(rows).filter(pc.greater(choices, 1))
            for group, tied in self._name_rows(pc.is_in(moments, deciding)).items():
                message = f"`{formula(node)}` depends on a tie in `{self._order}` between {tied}."
                values[group] = Fault("order-tie", message)
        return values


def _quantiles(column: Column, ids: Array, sizes: list[int], share: Number, arithmetic: Arithmetic) -> list[Value]:
    """Type 7: the value `share` of the way from a group's least to its greatest, along a straight line."""
    in_order = sorted_rows([Column("int", ids), column], len(ids))
    places = [end - n + (n - 1) * share if n else None for n, end in zip(sizes, accumulate(sizes), strict=True)]
    below, above = (
        column.take(in_order.take(pa.array([None if at is None else side(at) for at in places], pa.int64()))).values()
        for side in (math.floor, math.ceil)
    )
    return [
        (int(low) if isinstance(low, bool) else low)
        if at is None or low == high
        else arithmetic.add(low, (high - low) * (at % 1))
        for at, low, high in zip(places, below, above, strict=True)
    ]


def ranks(column: Column, counted: Array) -> Column:
    """Descending, with ties as 1, 1, 3. A null, or a marked row, has no rank and takes no place."""
    keys = pc.if_else(counted, column.sortable(), None)
    found = pc.rank(keys, sort_keys="descending", tiebreaker="min").cast(pa.int64())
    return Column("int", pc.if_else(keys.is_valid(), found, None))
