"""Verify a bundle, and then verify it again after each of many edits."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from vac.api import StrPath, examine_bundle, make_demands
from vac.auditing.edits import Edit, Impossible, Made
from vac.auditing.fields import trail_text
from vac.auditing.forgery import Forgery
from vac.auditing.model import AuditReport, Crash, Operation, Survivor, Tally, Target
from vac.auditing.sampling import in_turn
from vac.auditing.survey import Survey
from vac.bundler.unpack import unpack
from vac.errors import VacError, system_errors
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST, SIGNATURES
from vac_verifier.examined import Examined
from vac_verifier.refusals import Refused
from vac_verifier.report import Report

# The work of one verification is counted in bytes of evidence, and a default audit does this much in all.
_WORK = 5_000_000_000
_START_UP, _PER_ROW_OR_MANIFEST_BYTE = 2_000_000, 200
_FEWEST_EDITS = 12
_FEWEST_SURVEYED_ROWS, _SURVEYED_ROWS_AN_EDIT = 200, 5

_UNSEEN: dict[str, Any] = {
    "bundle": True,
    "method": True,
    "artifacts": {"__all__": {"size", "sha256"}},
    "ledger": {"tables": {"__all__": {"excluded_digest"}}},
    "cells": True,
}


def audit(  # noqa: PLR0913
    path: StrPath,
    *,
    seed: int = 0,
    edits: int | None = None,
    signers: StrPath | None = None,
    method: str | None = None,
    since: StrPath | None = None,
    at: datetime | str | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> AuditReport:
    """Edit a copy of a bundle, pin its hashes again, and report each edit that still verifies. Runs no probe.

    Args:
        path: A directory, `.zip` or `.tar.gz`. It is only read.
        seed: Decides which edits are tried. The same seed gives the same result.
        edits: The most to try. The default is smaller for a larger bundle.
        signers: As for `verify`. Without it, the copy's signature is removed, as a forger's would be.
        method: As for `verify`.
        since: As for `verify`.
        at: As for `verify`.
        budget: The most that each verification may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        A report that is true only if the bundle verifies and every edit that was tried was refused.

    Raises:
        VacError: A path cannot be read, the copy cannot be written, or the bundle is in a 0.x format.
    """
    if edits is not None and edits < 1:
        raise VacError("An audit has to try at least one edit.")
    budget = budget or Budget()
    demands = make_demands(signers=signers, method=method, since=since, at=at, budget=budget, progress=progress)
    original = examine_bundle(path, demands, budget=budget, progress=progress).report
    verdict = {name: getattr(original, name) for name in ("verdict", "bundle", "refusals", "unlisted_refusals")}
    if not original:
        return AuditReport(**verdict, seed=seed)
    if original.method is None:
        raise VacError(f"{path} is in the format {original.format}, which holds no method to audit.")
    with system_errors(), TemporaryDirectory(prefix="vac-audit-") as scratch:
        forgery = Forgery(Path(scratch, "bundle"), Path(scratch))
        unpack(Path(path), forgery.folder, budget)
        if signature_removed := bool(original.signatures) and signers is None:
            (forgery.folder / SIGNATURES).unlink()
        verify = partial(examine_bundle, forgery.folder, demands, budget=budget)
        found = _search(forgery, verify, original, seed, edits, Meter(budget, progress))
    return AuditReport(**verdict, seed=seed, signature_removed=signature_removed, **found)


def _search(
    forgery: Forgery, verify: Callable[[], Examined], original: Report, seed: int, most: int | None, meter: Meter
) -> dict[str, Any]:
    # A refusal says something about an edit only if the copy verifies without it.
    copy = verify()
    if not copy.report or copy.manifest is None or copy.report.bundle != original.bundle:
        raise VacError("The bundle verifies, but its copy does not. Did it change while it was read?")
    rows = sum(source.rows for source in original.ledger.sources.values())
    size, manifest_size = sum(artifact.size for artifact in original.artifacts), forgery.size(MANIFEST)
    most = most or max(_FEWEST_EDITS, _WORK // (_START_UP + size + _PER_ROW_OR_MANIFEST_BYTE * (rows + manifest_size)))
    random = Random(str(seed))  # noqa: S311 - as text, or a seed and its negative would be one
    meter.progress("listing the edits", 0, 0)
    room = max(_FEWEST_SURVEYED_ROWS, _SURVEYED_ROWS_AN_EDIT * most)
    try:
        survey = Survey(forgery, copy.manifest, rows, random, room, meter)
    except Refused as refused:
        raise VacError(f"{refused.refusal.where}: {refused.refusal.message} {refused.refusal.hint}") from refused
    trials, total = _Trials(forgery, verify, copy.report), sum(edit.weight for edit in survey.edits)
    for edit in in_turn(survey.edits, random):
        if trials.count == most:
            break
        meter.progress("trying edits", trials.count, min(most, len(survey.edits)))
        try:
            trials.run(edit)
        except Impossible:
            total -= edit.weight
    every = {(edit.content.part, edit.content.files, edit.field.name): edit for edit in survey.edits}
    return {
        "edits": round(total),
        "estimated": any(edit.weight > 1 for edit in survey.edits),
        "tried": trials.count,
        "refused": trials.count - len(trials.survivors) - len(trials.crashes),
        "survivors": sorted(trials.survivors, key=lambda each: (each.size, not each.report_changed, each.place)),
        "crashes": sorted(trials.crashes, key=lambda each: (each.size, each.place)),
        "targets": trials.tallies(),
        "untried_targets": [target for target in map(_target, every.values()) if target not in trials.tried],
        "not_edited": survey.not_edited,
    }


class _Trials:
    def __init__(self, forgery: Forgery, verify: Callable[[], Examined], honest: Report) -> None:
        self._forgery, self._verify, self._honest = forgery, verify, _as_seen(honest)
        self._survived: dict[Target, Counter[Operation]] = defaultdict(Counter)
        self.tried: dict[Target, Counter[Operation]] = defaultdict(Counter)
        self.count = 0
        self.survivors: list[Survivor] = []
        self.crashes: list[Crash] = []

    def run(self, edit: Edit) -> None:
        made, report = edit.make(self._forgery.read(edit.content.path, edit.content.member)), None
        with self._forgery.edited(edit.content, made):
            try:
                report = self._verify().report
            except Exception as error:  # noqa: BLE001 - whatever it is, it is no refusal
                self.crashes.append(Crash(**_attempt(edit, made), error=repr(error)))
        self.count += 1
        self.tried[_target(edit)][edit.operation] += 1
        if report:
            changed = [name for name, member in _as_seen(report).items() if member != self._honest[name]]
            self.survivors.append(Survivor(**_attempt(edit, made), report_changed=bool(changed), changed=changed))
            self._survived[_target(edit)][edit.operation] += 1

    def tallies(self) -> list[Tally]:
        targets = sorted(self.tried, key=lambda target: (target.part, target.files, target.field))
        return [Tally(**dict(each), tried=self.tried[each], survived=self._survived[each]) for each in targets]


def _as_seen(report: Report) -> dict[str, Any]:
    """Less ids, digests and file sizes, and less the lines on which the cells stand."""
    cells = Counter(cell.model_dump_json(exclude={"line"}) for cell in report.cells)
    return report.model_dump(exclude=_UNSEEN) | {"cells": cells}


def _target(edit: Edit) -> Target:
    field = edit.field.name or "the whole file"
    return Target(part=edit.content.part, files=edit.content.files, field=field, read=edit.field.read)


def _attempt(edit: Edit, made: Made) -> dict[str, Any]:
    file = "/".join(filter(None, [edit.content.path.removeprefix(EVIDENCE), edit.content.member]))
    line = f":{made.line}" if made.line and edit.content.path != MANIFEST else ""
    return dict(_target(edit)) | {
        "operation": edit.operation,
        "place": f"{file}{line} {trail_text(edit.trail)}".rstrip(),
        "before": made.before,
        "after": made.after,
        "size": made.size,
        "number": edit.number,
    }
