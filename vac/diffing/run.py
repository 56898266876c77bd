"""Verify two bundles, and compare as much as their verdicts allow."""

from vac.api import StrPath, examine_bundle
from vac.diffing.method import method_changes, prose_changes
from vac.diffing.model import Diff, MethodChange, Side
from vac.diffing.numbers import number_changes
from vac.diffing.population import Verified, population_changes
from vac.errors import VacError
from vac.tracing.collector import collector_paused
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.examined import Examined


@collector_paused()
def diff(old: StrPath, new: StrPath, *, budget: Budget | None = None, progress: Progress | None = None) -> Diff:
    """Verify two bundles, and give their changes of method, population, numbers and prose.

    Args:
        old: A directory, `.zip` or `.tar.gz`.
        new: The same.
        budget: The most that each bundle may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        A diff that is true if both are verified. If either is refused, only what they declare is compared.

    Raises:
        VacError: A path cannot be read, or is a bundle in a 0.x format.
    """
    budget = budget or Budget()
    before, after = _examine(old, budget, progress), _examine(new, budget, progress)
    was, now = _verified(before), _verified(after)
    return Diff(
        old=_side(before),
        new=_side(after),
        method=_method(before, after, Meter(budget)),
        population=population_changes(was, now, Meter(budget, progress)) if was and now else None,
        numbers=number_changes(was, now) if was and now else None,
        prose=prose_changes(before.manifest, after.manifest) if before.manifest and after.manifest else None,
    )


def _examine(path: StrPath, budget: Budget, progress: Progress | None) -> Examined:
    examined = examine_bundle(path, budget=budget, progress=progress)
    if examined.report and examined.plan is None:
        raise VacError(f"{path} is in the format {examined.report.format}, which holds no method to compare.")
    return examined


def _verified(examined: Examined) -> Verified | None:
    if examined.report and examined.manifest and examined.plan:
        return Verified(examined.report, examined.manifest, examined.plan, examined.frames)
    return None


def _side(examined: Examined) -> Side:
    return Side(**{name: getattr(examined.report, name) for name in Side.model_fields})


def _method(old: Examined, new: Examined, meter: Meter) -> list[MethodChange] | None:
    if not (old.manifest and old.plan and new.manifest and new.plan):
        return None
    changes = method_changes((old.manifest, old.plan), (new.manifest, new.plan), meter)
    if changes or old.report.method == new.report.method:
        return changes
    where = "the method id (the order of columns or surfaces, or the type of a value)"
    return [MethodChange(kind="other", where=where, old=old.report.method, new=new.report.method)]
