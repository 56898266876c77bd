"""`check`: the journal's seals, and every stored bundle verified again."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from vac.batch import NotRun, run_each
from vac.errors import VacError
from vac.registry.database import transaction
from vac.registry.events import Decision
from vac.registry.store import Damaged, Store
from vac.registry.stored import taken_out
from vac_verifier.report import Model, Report


class Finding(Model):
    """With no `name`, it is about the database."""

    name: str | None = None
    bundle: str | None = None
    message: str


class Audit(Model):
    """What `check` found. True only if everything was checked, and nothing is wrong."""

    bundles: int
    faults: list[Finding]
    not_run: list[Finding]

    def __bool__(self) -> bool:
        return not (self.faults or self.not_run)


def audit(database: Path, store: Store, executor: Executor | None, jobs: int | None) -> Audit:
    faults, not_run, kept = list[Finding](), list[Finding](), dict[object, Decision]()
    with transaction(database) as journal:
        try:
            faults += (Finding(message=message) for message in journal.faults())
            decisions = [event for event in journal.log(None) if isinstance(event, Decision)]
        except VacError as error:
            faults.append(Finding(message=str(error)))
            decisions = []
    for decision in decisions:
        if decision.files:
            kept[decision.name, decision.files, decision.policy, decision.status] = decision
    for policy in sorted({each.policy for each in decisions} - {each.policy for each in kept.values()}):
        if not store.holds(policy):
            faults.append(Finding(message=f"The stored copy of the policy {policy} is missing or altered."))
    with run_each(partial(_fault_of, store), [*kept.values()], executor, jobs=jobs) as results:
        for decision, result in zip(kept.values(), results, strict=True):
            if isinstance(result, NotRun):
                not_run.append(Finding(name=decision.name, bundle=decision.bundle, message=result.error))
            elif result is not None:
                faults.append(Finding(name=decision.name, bundle=decision.bundle, message=result))
    return Audit(bundles=len(kept), faults=faults, not_run=not_run)


def _fault_of(store: Store, decision: Decision) -> str | None:
    try:
        with taken_out(store, decision) as stored:
            return disagreement(decision, stored.examine().report)
    except Damaged as error:
        return str(error)


def disagreement(decision: Decision, report: Report) -> str | None:
    """Between a decision and what its bundle gives today."""
    if decision and not report:
        first = report.refusals[0]
        return f"It no longer verifies: {first.code}, at {first.where}: {first.message}"
    if (report.bundle, report.method) != (decision.bundle, decision.method):
        return f"Its files give the bundle id {report.bundle} and the method id {report.method}."
    return None
