"""Numbers shown in the publisher's own summary, such as a harness's results file."""

import re
from collections.abc import Iterator

from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.method import SummarySurface
from vac_verifier.checks.comparator import Comparator, DerivedRows, Shown
from vac_verifier.checks.templates import Slot, Values
from vac_verifier.column import true_rows
from vac_verifier.derive.lineage import Lineage
from vac_verifier.derive.plan import Plan, check_matchable
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings, Refused, did_you_mean
from vac_verifier.report import LineageStep
from vac_verifier.values import Value, shorten, write


def _as_is(value: Value) -> Value:
    return value


class SummaryCheck:
    """Building one checks the surface against the method. `run` checks it against the rows."""

    def __init__(self, surface: SummarySurface, plan: Plan, lineage: Lineage, where: str) -> None:
        self.surface, self._where = surface, where
        summary, table = plan.shape(surface.input, where), plan.shape(surface.table, where, among=plan.tables)
        self.shared = [name for name in table.fields if name in summary.fields]
        check_matchable(summary, table, self.shared, where)
        self._identity = [name for name in self.shared if name in table.key]
        self._compared = [name for name in self.shared if name not in table.key]
        # A column that both have from the same place is equal by construction.
        if all(summary.fields[name].owner == table.fields[name].owner for name in self._compared):
            message = f"`{surface.input}` has no column of its own with the name of one that `{surface.table}` derives."
            raise Refused("summary-compares-nothing", where, message)
        for name in self._compared:
            plan.check_from_rows(surface.table, name, where)
        self._slots = {
            n: Slot(n, n, table.fields[n].type, surface.table, places=surface.places.get(n)) for n in self.shared
        }
        for name in surface.places:
            if name not in self._compared or not self._slots[name].is_number:
                message = f"`places` names `{name}`, which is no compared number."
                raise Refused("places-unused", where, message, did_you_mean(name, self._compared))
        self._steps = [*dict.fromkeys(step for name in self.shared for step in lineage.of(surface.input, name))]

    def run(self, _values: Values, frames: dict[str, Frame], evidence: Evidence, comparator: Comparator) -> None:
        surface, findings = self.surface, comparator.findings
        if surface.input not in frames or surface.table not in frames:
            findings.not_run(self._where)
            return
        summary = frames[surface.input]
        rows = DerivedRows(surface.table, frames[surface.table], self.shared, evidence.meter, self._where)
        rows.identify_by([self._identity], _as_is)
        counted = true_rows(summary.counted)
        findings.not_verified += self._notes(summary)
        evidence.meter.check("published_rows", len(counted), self._where)
        columns = dict(zip(self.shared, summary.pick(self.shared, counted), strict=True))
        shown = {n: [Shown(self._slots[n], v, write(v, c.type)) for v in c.values()] for n, c in columns.items()}
        for at, place in enumerate(map(summary.place, counted.to_pylist())):
            comparator.count_row(self._where)
            row = rows.find([shown[name][at] for name in self._identity], place, surface.partial, findings)
            if row is not None:
                pairs = [(shown[name][at], rows.keys[row], rows.values[name][row]) for name in self._compared]
                comparator.compare(place, pairs, _as_is)
        rows.check_all_shown(findings)

    def _notes(self, summary: Frame) -> Iterator[str]:
        """The publisher also says how the summary is read, so what is compared may not be what people see in it."""
        name, reasons = self.surface.input, {step.name: shorten(step.reason) for step in self._steps if step.reason}
        for rule, marked in summary.marks.items():
            if count := marked.true_count:
                yield f"{count:,} rows of the summary `{name}` are left out by its rule `{rule}`: {reasons[rule]}"
        if indirect := [f"{step.name}: {step.text}" for step in self._steps if not _is_direct(step)]:
            yield f"That the summary `{name}` says what is compared. It is read through {'; '.join(indirect)}."


def _is_direct(step: LineageStep) -> bool:
    if step.kind == "column":
        return bool(re.fullmatch(rf"\S+ at row\.{step.name}", step.text))
    return step.kind in ("source", "input", "group")


def list_uncompared(checks: list[SummaryCheck], plan: Plan, findings: Findings) -> None:
    for name in dict.fromkeys(check.surface.input for check in checks):
        shape = plan.shapes[name]
        used = {*shape.key, *(column for check in checks if check.surface.input == name for column in check.shared)}
        for column, found in shape.fields.items():
            source = plan.method.sources.get(found.owner)
            if column not in used and (source is None or column in source.columns):
                findings.not_verified.append(
                    f"`{name}.{column}` is in the publisher's summary, but nothing derives it."
                )
