"""The mean or ratio that a column is a multiple of, and the other ways to take it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import pyarrow as pa

from vac.tracing.rederive import derive_with, only, rows_read
from vac_verifier.budget import Meter
from vac_verifier.column import distinct
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.frame import Frame
from vac_verifier.report import Scalar
from vac_verifier.values import Number, Value

Key = tuple[Scalar, ...]
_MOST_PARTS = 10_000
_MOST_SPLITS = 6
_STEPS_A_VALUE = 10
_VALUE, _DENOMINATOR, _OBSERVED = "@value", "@denominator", "@observed"


class Average(NamedTuple):
    table: TablePlan
    node: Node

    @property
    def denominator(self) -> Node:
        return self.node.args[1] if self.node.op == "div" else Node("count", "int", observed=self.node.observed)


def average_behind(plan: Plan, table: str, node: Node) -> Average | None:
    """Through constant factors, and through tables that pass their rows on one by one."""
    while True:
        varying = [arg for arg in node.args if arg.from_rows]
        if node.op == "column":
            owner = plan.shapes[table].fields[node.value].owner
            while table != owner and plan.tables[table].spec.by is None:
                table = plan.tables[table].spec.input
                if table not in plan.tables:
                    return None
            if table != owner:
                return None
            node = plan.tables[table].columns[node.value]
        elif node.op == "mean" or (node.op == "div" and node.args[1].from_rows):
            return Average(plan.tables[table], node)
        elif node.op in ("mul", "div") and len(varying) == 1:
            node = varying[0]
        else:
            return None


def by_key(frame: Frame | None, column: str, meter: Meter) -> dict[Key, Value]:
    return {} if frame is None else dict(_keyed(frame, frame.key, column, meter))


def _keyed(frame: Frame, key: list[str], column: str, meter: Meter) -> Iterator[tuple[Key, Value]]:
    meter.charge("steps", _STEPS_A_VALUE * frame.size, column)
    keys = (tuple(row.values()) for row in frame.written(key, pa.arange(0, frame.size)))
    return zip(keys, frame.columns[column].values(), strict=True)


def _weighted_means(terms: Iterator[tuple[Key, Value, Value]]) -> dict[Key, Value]:
    totals, weights = defaultdict[Key, Number](int), defaultdict[Key, Number](int)
    for key, value, weight in terms:
        if value is not None and weight:
            totals[key] += value * weight
            weights[key] += weight
    return {key: Fraction(total, weights[key]) for key, total in totals.items() if weights[key]}


class Averages:
    def __init__(self, plan: Plan, frames: dict[str, Frame], meter: Meter) -> None:
        self._plan, self._frames, self._meter = plan, frames, meter

    def _derive(self, table: TablePlan, columns: dict[str, Node]) -> Frame | None:
        return derive_with({table.name: only(table, columns)}, table.name, self._plan, self._frames, self._meter)

    def values(self, average: Average) -> dict[Key, Value]:
        return by_key(self._derive(average.table, {_VALUE: average.node}), _VALUE, self._meter)

    def denominators(self, average: Average) -> dict[Key, tuple[Value, Value]]:
        """The one that is used, and the rows observed."""
        observed = average.denominator if average.table.spec.by is None else Node("count", "int", observed=True)
        frame = self._derive(average.table, {_DENOMINATOR: average.denominator, _OBSERVED: observed})
        used, seen = (by_key(frame, name, self._meter) for name in (_DENOMINATOR, _OBSERVED))
        return {key: (used[key], seen[key]) for key in used}

    def macro(self, average: Average) -> Iterator[tuple[str, dict[Key, Value]]]:
        """For each column that could split the groups, the unweighted mean over its parts."""
        table, by = average.table, average.table.spec.by
        if by is None:
            return
        rows = rows_read(table, self._frames, self._meter).rows
        formulas = only(table, {_VALUE: average.node}).columns.values()
        taken = {*by, *(part.value for node in formulas for part in node.walk() if part.op == "column")}
        names = [n for n, found in table.input.fields.items() if found.type in ("text", "int") and n not in taken]
        self._meter.charge("steps", rows.size * len(names) // 32, table.name)
        parts = {name: len(distinct(rows.pick([name]), rows.size).examples) for name in names}
        for name in sorted((n for n in names if 1 < parts[n] <= _MOST_PARTS), key=parts.__getitem__)[:_MOST_SPLITS]:
            split = replace(table, spec=table.spec.model_copy(update={"by": [*by, name]}))
            if frame := self._derive(split, {_VALUE: average.node}):
                yield name, _weighted_means((key, value, 1) for key, value in _keyed(frame, by, _VALUE, self._meter))

    def micro(self, average: Average) -> dict[Key, Value]:
        """A mean of averages, with each weighted by its own denominator."""
        table, term = average.table, average.node.args[0]
        if average.node.op != "mean" or term.op != "column" or table.spec.input not in self._plan.tables:
            return {}
        if term.value not in self._plan.shapes[table.spec.input].fields:
            return {}
        inner = average_behind(self._plan, table.spec.input, term)
        if inner is None or not (weights := self._derive(inner.table, {_DENOMINATOR: inner.denominator})):
            return {}
        rows = rows_read(table, self._frames, self._meter).rows
        terms = zip(
            _keyed(rows, table.spec.by or [], term.value, self._meter),
            weights.columns[_DENOMINATOR].values(),
            rows.counted.to_pylist(),
            strict=True,
        )
        return _weighted_means((key, value, weight) for (key, value), weight, counted in terms if counted)
