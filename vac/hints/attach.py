"""Putting hints on the refusals of a report."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from vac.hints import MISMATCH, REPEAT
from vac.hints.alternatives import Alternatives
from vac.hints.repeats import hints_for_repeats
from vac.tracing.files import never_rewritten
from vac.tracing.occurrences import Occurrence, occurrences
from vac_verifier.budget import MIB, Budget, Meter
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.method import TextSurface
from vac_verifier.checks.comparator import Comparator
from vac_verifier.checks.surfaces import plan_surfaces
from vac_verifier.derive.plan import Plan
from vac_verifier.examined import Examined
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Refusal

Opener = Callable[[Manifest, Meter], AbstractContextManager[Evidence]]
_Hints = dict[tuple[str, str], str]
"""By the place and message of a refusal."""

_ALLOWANCE = {"steps": 5_000_000, "bytes_read": 512 * MIB}
"""What the search for causes may cost, however many refusals there are."""
_SYNC = "If the derived value is right, `vac sync` rewrites what is shown."


def with_hints(examined: Examined, opener: Opener, budget: Budget) -> Examined:
    """A search that runs out, or cannot read a file, only leaves the hints as they were."""
    report, manifest, plan = examined.report, examined.manifest, examined.plan
    if manifest is None or plan is None:
        return examined
    allowance = replace(budget, **{name: min(most, getattr(budget, name)) for name, most in _ALLOWANCE.items()})
    differing = {(each.where, each.message) for each in report.refusals if each.obligation == MISMATCH}
    causes: _Hints = {}
    repeats: _Hints = {}
    if differing:
        with suppress(Refused, OSError), opener(manifest, Meter(budget)) as evidence:
            causes.update(_causes(differing, examined, plan, evidence, Meter(allowance)))
    if any(each.obligation == REPEAT for each in report.refusals):
        with suppress(Refused, OSError), opener(manifest, Meter(allowance)) as evidence:
            for name, source in plan.method.sources.items():
                if source.key and name not in examined.frames:
                    with Findings(1).attempt():
                        repeats |= hints_for_repeats(name, plan, evidence, budget.refusals)
    surfaces = [surface for surface in plan.method.surfaces if isinstance(surface, TextSurface)]
    rewritable = {file.path for surface in surfaces for file in surface.files}
    rewritable -= never_rewritten(manifest, Meter(budget)).keys()

    def hinted(refusal: Refusal) -> Refusal:
        key, hint = (refusal.where, refusal.message), refusal.hint
        if refusal.obligation == REPEAT:
            hint = repeats.get(key, hint)
        elif refusal.obligation == MISMATCH:
            can_sync = refusal.where.rpartition(":")[0] in rewritable
            hint = " ".join(filter(None, [causes.get(key), hint, _SYNC * can_sync]))
        return refusal.model_copy(update={"hint": hint})

    return replace(examined, report=report.model_copy(update={"refusals": list(map(hinted, report.refusals))}))


def _causes(
    wanted: set[tuple[str, str]], examined: Examined, plan: Plan, evidence: Evidence, meter: Meter
) -> Iterator[tuple[tuple[str, str], str]]:
    alternatives, places = Alternatives(plan, examined.frames, meter), {where for where, _ in wanted}
    checks, left = plan_surfaces(plan, evidence.meter, Findings(1)), set(wanted)
    for occurrence in occurrences(checks, plan, examined.frames, evidence):
        if left and occurrence.wrong and str(occurrence.place) in places:
            key = _refusal_of(occurrence, evidence.meter)
            if key in left:
                left.remove(key)
                yield key, _sentences(occurrence, alternatives)


def _refusal_of(occurrence: Occurrence, meter: Meter) -> tuple[str, str]:
    findings = Findings(1)
    Comparator(meter, findings, []).compare(occurrence.place, occurrence.pairs, occurrence.normal)
    refusal = next(iter(findings.refused.values())).refusal
    return refusal.where, refusal.message


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _sentences(occurrence: Occurrence, alternatives: Alternatives) -> str:
    columns: dict[str, dict[str, None]] = {}
    for pair in occurrence.wrong:
        if fits := alternatives.that_fit(pair):
            columns.setdefault(", or ".join(fits[:3]), {})[f"`{pair[0].slot.column}`"] = None
    return " ".join(f"{_listed(list(names))} would match {words}." for words, names in columns.items())
