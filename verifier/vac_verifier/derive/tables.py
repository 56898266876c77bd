"""One table: lookup, exclude, require, by, columns, in that order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import pyarrow.compute as pc

from vac_verifier.arrays import FALSE, NULL, ONE, TRUE, ZERO
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, Distinct, grouped, row_of_each, tally, true_rows
from vac_verifier.derive.aggregates import Groups, ranks
from vac_verifier.derive.evaluate import Fault, Outcome, evaluate
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.plan import TablePlan
from vac_verifier.frame import Frame, Place, shared_ids
from vac_verifier.refusals import Findings


@dataclass(frozen=True)
class Derived:
    rows: Frame
    """What the table read, with its lookup's columns and its marks."""
    groups: Distinct | None
    output: Frame
    lookup_unmatched: int


def derive_table(plan: TablePlan, frames: dict[str, Frame], meter: Meter, findings: Findings) -> Derived | None:
    """None if any clause is refused. `findings` must be empty to begin with."""
    clauses, spec = _Clauses(plan, meter, findings), plan.spec
    rows, unmatched = frames[spec.input], 0
    meter.charge("steps", 1000 + rows.size * (1 + len(spec.by or [])) // 16, f"tables.{plan.name}")
    if spec.lookup:
        rows, unmatched = clauses.look_up(rows, frames[spec.lookup.input], spec.lookup.on)
    if not findings:
        rows = clauses.exclude(rows)
    if findings:
        return None
    clauses.require(rows)
    if spec.by is None:
        groups, output = None, clauses.add_columns(rows, None)
    else:
        groups = grouped(rows.pick(spec.by), rows.size)
        output = clauses.aggregate(rows, groups, spec.by)
    return None if findings else Derived(rows, groups, output, unmatched)


class _Clauses:
    def __init__(self, plan: TablePlan, meter: Meter, findings: Findings) -> None:
        self._plan, self._meter, self._findings = plan, meter, findings
        self._where = f"tables.{plan.name}"

    def _offenders(self, frame: Frame, mask: Array) -> list[str]:
        return frame.named(self._findings.listed(true_rows(mask))) if mask.true_count else []

    def _condition(self, node: Node, rows: Frame, where: str) -> Array:
        """Null where the condition cannot be decided."""
        return evaluate(node, rows.size, lambda leaf: rows.columns[leaf.value], self._meter, where).column.data

    def look_up(self, rows: Frame, other: Frame, on: list[str]) -> tuple[Frame, int]:
        where = f"{self._where}.lookup"
        self._meter.charge("steps", (rows.size + other.size) * (1 + len(on)) // 8, where)
        ids, other_ids, count = shared_ids(rows, other, on)
        other_ids = pc.if_else(other.counted, other_ids, NULL)
        found = tally(other_ids.drop_null(), count).take(ids)
        keys = ", ".join(on) or "table"
        for row in self._offenders(rows, pc.and_(rows.counted, pc.equal(found, ZERO))):
            self._findings.add("lookup-none", where, f"No counted row has the {keys} of {row}.")
        for row in self._offenders(rows, pc.and_(rows.counted, pc.greater(found, ONE))):
            self._findings.add("lookup-several", where, f"Several rows have the {keys} of {row}.")
        partners = row_of_each(other_ids, count).take(pc.if_else(pc.equal(found, ONE), ids, NULL))
        columns = {
            name: column for name, column in rows.columns.items() if name in self._plan.input.fields or name in rows.key
        }
        for name in self._plan.input.fields.keys() - columns.keys():
            self._meter.charge("column_bytes", 8 * rows.size, where)
            columns[name] = other.columns[name].take(partners)
        return replace(rows, columns=columns), other.counted.true_count - len(pc.unique(partners).drop_null())

    def exclude(self, rows: Frame) -> Frame:
        if not self._plan.exclude:
            return rows
        verdicts = {r: self._condition(n, rows, f"{self._where}.exclude.{r}") for r, n in self._plan.exclude.items()}
        rows = replace(rows, marks=rows.marks | {rule: verdict.fill_null(FALSE) for rule, verdict in verdicts.items()})
        for rule, verdict in verdicts.items():
            for row in self._offenders(rows, pc.and_(rows.counted, verdict.is_null())):
                message = f"A null keeps `{formula(self._plan.exclude[rule])}` from being decided for {row}."
                self._findings.add("null-in-exclusion", f"{self._where}.exclude.{rule}", message)
        return rows

    def require(self, frame: Frame) -> None:
        for rule, node in self._plan.require.items():
            where = f"{self._where}.require.{rule}"
            rows = frame.unmarked(part.value for part in node.walk() if part.op == "column")
            verdict = self._condition(node, rows, where)
            for row in self._offenders(rows, verdict.is_null()):
                self._findings.add(
                    "null-in-requirement", where, f"A null keeps `{formula(node)}` from being decided for {row}."
                )
            for row in self._offenders(rows, pc.invert(verdict.fill_null(TRUE))):
                self._findings.add("requirement-false", where, f"`{formula(node)}` is false for {row}.")

    def aggregate(self, rows: Frame, groups: Distinct, by: list[str]) -> Frame:
        count = len(groups.examples)

        @cache
        def population(*, observed: bool) -> Groups:
            return Groups(rows, None if observed else rows.counted, groups.ids, count, self._plan, self._meter)

        keys = dict(zip(by, rows.pick(by, groups.examples), strict=True))
        frame = Frame(count, keys, by, lambda _: Place(f"table {self._plan.name}", None))
        return self.add_columns(frame, lambda node, where: population(observed=node.observed).aggregate(node, where))

    def add_columns(self, frame: Frame, aggregate: Callable[[Node, str], Column] | None) -> Frame:
        frame, failed = replace(frame, columns=dict(frame.columns)), set[str]()
        for name, node in self._plan.columns.items():
            before = len(self._findings.refused) + self._findings.unlisted
            if not failed.intersection(part.value for part in node.walk() if part.op == "column"):
                frame.columns[name] = self._column(node, frame, aggregate, f"{self._where}.columns.{name}")
            if name not in frame.columns or len(self._findings.refused) + self._findings.unlisted > before:
                failed.add(name)
        return frame

    def _column(self, node: Node, frame: Frame, aggregate: Callable[[Node, str], Column] | None, where: str) -> Column:
        def supply(leaf: Node) -> Column:
            if leaf.op == "column":
                return frame.columns[leaf.value]
            if leaf.op == "rank" or aggregate is None:
                return ranks(self._column(leaf.args[0], frame, aggregate, where), frame.counted)
            return aggregate(leaf, where)

        outcome = evaluate(node, frame.size, supply, self._meter, where)
        self._meter.charge("column_bytes", outcome.column.data.nbytes, where)
        self._refuse_faults(outcome, frame, where)
        return outcome.column

    def _refuse_faults(self, outcome: Outcome, frame: Frame, where: str) -> None:
        """A marked row's fault is only a null: the row was excluded by name."""
        if outcome.faults is not None:
            rows = self._findings.listed(true_rows(pc.and_(frame.counted, outcome.faulted())))
            faults: list[Fault] = outcome.faults.take(rows).values()
            for fault, row in zip(faults, frame.named(rows), strict=True):
                self._findings.add(fault.site, where, f"For {row}: {fault.message}")
