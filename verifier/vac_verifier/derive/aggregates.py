"""Aggregates: one value for each group, or the fault that keeps it from having one."""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import pyarrow.compute as pc

from vac_verifier.arrays import INT64, NULL, ONE, array
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, distinct, extreme_rows, per_id, sorted_rows, spread, tally, true_rows
from vac_verifier.derive.arithmetic import Arithmetic, Sums
from vac_verifier.derive.evaluate import Fault, Outcome, evaluate
from vac_verifier.derive.expressions import AGGREGATES, Node
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.plan import TablePlan
from vac_verifier.derive.sums import column_sums, formula_sums
from vac_verifier.frame import Frame
from vac_verifier.values import Number, Value

_NAMED_FAULTS = 1000
_DEVIATIONS = {"pstdev", "stdev", "stderr"}
_FROM_SUMS = {"count", "sum", "mean", *_DEVIATIONS}


class Groups:
    """Some rows of a frame (the counted ones, or all), and the group of each."""

    def __init__(self, frame: Frame, keep: Array | None, ids: Array, count: int, plan: TablePlan, meter: Meter) -> None:
        self._frame, self._count, self._order, self._meter = frame, count, plan.spec.order, meter
        self._keep = keep if keep is not None and keep.false_count else None
        self._ids = ids if self._keep is None else ids.filter(self._keep)
        self._columns: dict[str, Column] = {}
        self._terms: dict[Node, Outcome] = {}
        self._sums: dict[Node, list[Sums]] = {}
        self._uses = defaultdict[Node, set[str]](set)
        for part in plan_aggregates(plan):
            self._uses[part.args[0]].add(part.op)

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
        term, arithmetic = node.args[0], Arithmetic(self._meter, where)
        if term not in self._terms and term not in self._sums:
            self._evaluate(term, where)
        if term not in self._terms:
            # There is no null to look for, or `formula_sums` would have declined.
            return Column.of(node.type, _from_sums(node.op, self.sizes, self._sums[term], arithmetic))
        column = self._terms[term].column
        if node.op in ("first", "last"):
            order = self._column(self._order or "")
            unusable = pc.or_(self._terms[term].faulted(), order.data.is_null())
            values = self._by_order(node, column, order)
        else:
            unusable = column.data.is_null()
            values = self._reduce(node, column, arithmetic)
        for group, rows in self._name_rows(unusable).items():
            values[group] = Fault("null-in-aggregate", f"A null reaches `{formula(node)}` in {rows}.")
        return (Column.pooled if Fault in map(type, values) else Column.of)(node.type, values)

    def _evaluate(self, term: Node, where: str) -> None:
        """Its sums, if nothing else is wanted and they can be had on their own, or else its values."""
        if self._uses[term] <= _FROM_SUMS:
            squared = bool(self._uses[term] & _DEVIATIONS)
            if sums := formula_sums(term, self._column, self._ids, self._count, self._meter, where, squared=squared):
                self._sums[term] = sums
                return
        self._terms[term] = evaluate(term, len(self._ids), lambda n: self._column(n.value), self._meter, where)
        self._meter.charge("column_bytes", self._terms[term].column.data.nbytes, where)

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
        op, term, ids, sizes = node.op, node.args[0], self._ids, self.sizes
        if column.data.null_count:
            ids, column = ids.filter(column.data.is_valid()), column.filter(column.data.is_valid())
            sizes = tally(ids, self._count).to_pylist()
        if op == "count_distinct":
            return list(
                tally(ids.take(distinct([Column("int", ids), column], len(ids)).examples), self._count).to_pylist()
            )
        if op in ("min", "max"):
            rows = extreme_rows(column, ids, self._count, op)
            return column.take(spread(rows, ids.take(rows), self._count)).values()
        if op in ("median", "quantile"):
            return _quantiles(column, ids, sizes, node.args[1].value if node.args[1:] else Fraction(1, 2), arithmetic)
        if term not in self._sums:
            self._sums[term] = column_sums(column, ids, self._count, squared=bool(self._uses[term] & _DEVIATIONS))
        return _from_sums(op, sizes, self._sums[term], arithmetic)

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
        rows = in_order.take(array(places))
        values = column.take(rows).values()
        if count < len(order):
            choices = per_id(moments, count, column.codes()[0], "count_distinct").take(moments.take(rows))
            deciding = moments.take(rows).filter(pc.greater(choices, ONE))
            for group, tied in self._name_rows(pc.is_in(moments, deciding)).items():
                message = f"`{formula(node)}` depends on a tie in `{self._order}` between {tied}."
                values[group] = Fault("order-tie", message)
        return values


def plan_aggregates(plan: TablePlan) -> list[Node]:
    """Those that have an argument."""
    return [part for node in plan.columns.values() for part in node.walk() if part.op in AGGREGATES and part.args]


def _from_sums(op: str, sizes: list[int], sums: list[Sums], arithmetic: Arithmetic) -> list[Value]:
    groups = zip(sizes, sums, strict=True)
    if op == "count":
        return [total for _, total, _ in sums]
    if op in ("sum", "mean"):
        return [arithmetic.div(total, common * (n if op == "mean" else n > 0)) for n, (common, total, _) in groups]
    return [
        arithmetic.deviation(n, each, {"pstdev": n, "stdev": n - 1, "stderr": n * (n - 1)}[op]) for n, each in groups
    ]


def _quantiles(column: Column, ids: Array, sizes: list[int], share: Number, arithmetic: Arithmetic) -> list[Value]:
    """Type 7: the value `share` of the way from a group's least to its greatest, along a straight line."""
    in_order = sorted_rows([Column("int", ids), column], len(ids))
    places = [end - n + (n - 1) * share if n else None for n, end in zip(sizes, accumulate(sizes), strict=True)]
    below, above = (
        column.take(in_order.take(array([None if at is None else side(at) for at in places]))).values()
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
    keys = pc.if_else(counted, column.sortable(), NULL)
    found = pc.rank(keys, sort_keys="descending", tiebreaker="min").cast(INT64)
    return Column("int", pc.if_else(keys.is_valid(), found, NULL))
