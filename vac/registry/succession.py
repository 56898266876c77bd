"""What a bundle does to the rows of the one that stands, even across a change of method."""

from dataclasses import replace

from vac.registry.events import RowChanges, Succession
from vac.registry.expiry import moment
from vac.registry.names import given_name
from vac_verifier.budget import Budget, Meter
from vac_verifier.checks.continuity import check_continuity, sources_of_rows
from vac_verifier.derive.plan import Plan
from vac_verifier.examined import Examined
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Model, Refusal, Report

_ROW_LOST = ("HIS-5", "HIS-6")


class Comparison(Model):
    """It depends on the two bundles' bytes alone, so it can be stored."""

    succession: Succession
    rewritten: list[Refusal] = []
    over_budget: list[Refusal] = []
    older_probes: list[str] = []
    earlier_names_entry: bool = False


def compare(new: Examined, old: Examined, budget: Budget) -> Comparison:
    findings, sources, over_budget = Findings(budget.refusals), {}, []
    if not old.report:
        incomparable = ["The earlier bundle does not verify with this release, so no row was compared."]
    elif not (old.plan and new.plan):
        incomparable = ["One of the two has no keyed rows that can be read, so no row was compared."]
    else:
        names = sources_of_rows(old.plan, [*old.report.lineage])
        used = sources_of_rows(new.plan, [*new.report.lineage])
        obstacles = {name: _obstacle(name, old.plan, new.plan, new, used) for name in names}
        incomparable = [f"The source {name} {obstacle}." for name, obstacle in obstacles.items() if obstacle]
        # The core compares rows under one method only. These sources are declared alike under both.
        alike = replace(
            new,
            report=new.report.model_copy(update={"method": old.report.method}),
            frames={name: new.frames[name] for name in names if not obstacles[name]},
        )
        try:
            found = check_continuity(alike, old, Meter(budget), findings).sources
        except Refused as refused:
            found, over_budget = {}, [refused.refusal]
        for name in names:
            counts = found[name].model_dump() if name in found else {"kept": 0, "added": 0, "backdated": 0}
            sources[name] = RowChanges(**counts, lost=old.frames[name].size - counts["kept"])
    probed = {each.name: moment(each.probed) for each in old.report.assumptions}
    refusals = [refused.refusal for refused in findings.refused.values()]
    return Comparison(
        succession=Succession(
            since=old.report.bundle or "",
            earlier_method=old.report.method,
            method_changed=new.report.method != old.report.method,
            sources=sources,
            incomparable=incomparable,
            excluded_before=_excluded(old.report),
            excluded_after=_excluded(new.report),
        ),
        rewritten=[each for each in refusals if each.obligation in _ROW_LOST],
        over_budget=over_budget,
        earlier_names_entry=given_name(old.report) is not None,
        older_probes=[a.name for a in new.report.assumptions if a.probed and moment(a.probed) < probed.get(a.name, 0)],
    )


def _obstacle(name: str, old_plan: Plan, new_plan: Plan, new: Examined, used: list[str]) -> str | None:
    before = old_plan.shapes[name]
    if not before.key:
        return "has no key, so no row can be shown to be still there"
    if name not in used:
        return "no longer lies behind what is published"
    if name not in new.frames:
        return "cannot be read"
    after = new_plan.shapes[name]
    if set(after.key) != set(before.key):
        return "has another key"
    for column, field in before.fields.items():
        if column not in after.fields or after.fields[column].type != field.type:
            return f"no longer has the {field.type} column {column}"
    return None


def _excluded(report: Report) -> int:
    return sum(count for table in report.ledger.tables.values() for count in table.rules.values())
