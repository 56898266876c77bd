"""`vac bundle`: stage, derive, verify as a stranger would, and only then move into place."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vac.atomic import real_path
from vac.bundler.draft import Drafter
from vac.bundler.output import Destination, pack, staging
from vac.bundler.project import Project
from vac.bundler.secrets import check_no_secrets
from vac.bundler.stage import Stage
from vac.clock import nanoseconds
from vac.errors import VacError
from vac.recipe.load import load_recipe, recipe_path
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import Container, Entry
from vac_verifier.bundle.manifest import Manifest, digest_id, parse_manifest
from vac_verifier.bundle.paths import MANIFEST, SIGNATURES
from vac_verifier.checks.signature import check_signatures
from vac_verifier.derive.derivation import Rehearsal
from vac_verifier.examined import Examined
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Report
from vac_verifier.verify import Demands, conclude, examine

if TYPE_CHECKING:
    from vac.signing.keys import Key


def build(
    recipe: Path, out: Path | None, *, keys: "Sequence[Key]", check: bool, budget: Budget, progress: Progress | None
) -> Examined:
    recipe, out = recipe_path(recipe), out and real_path(out)
    if out is None and not check:
        raise VacError("Say where the bundle goes, as in `-o bundle`, or give `--check`.")
    if out and recipe.resolve().is_relative_to(out):
        raise VacError(f"{out} holds the recipe itself. Give the bundle a path of its own.")
    destination = Destination(out, budget) if out and not check else None
    with staging(None if check else out) as scratch:
        folder, findings = scratch / "bundle", Findings(budget.refusals)
        if not (staged := stage_bundle(recipe, Project(recipe.parent, out), folder, budget, progress, findings)):
            return Examined(conclude({}, findings))
        manifest, rehearsal = staged
        if destination:
            _sign(folder, destination.envelope, keys, budget)
            paths = [artifact.path for artifact in manifest.artifacts]
            folder = pack(folder, paths, destination.path, Meter(budget, progress).progress)
        examined = examine_own(folder, rehearsal, budget, progress)
        if not examined.report:
            return replace(examined, report=examined.report.model_copy(update={"bundle": None, "signatures": []}))
        if destination:
            destination.replace_with(folder)
        elif out:
            existing = examine_own(out, rehearsal, budget, progress).report if out.exists() else None
            return replace(examined, report=_compared(examined.report, existing, out))
        return examined


def stage_bundle(
    recipe: Path, project: Project, folder: Path, budget: Budget, progress: Progress | None, findings: Findings
) -> tuple[Manifest, Rehearsal] | None:
    """Write a bundle, not yet verified, to `folder`. None if it does not get that far."""
    try:
        if given := load_recipe(recipe, findings):
            stage = Stage(folder, project.root, Meter(budget, progress))
            draft = Drafter(given, project, stage, budget, findings).draft()
            # Before any row is read, since a refusal may quote one.
            check_no_secrets(recipe, stage, given.claim.not_secret, Meter(budget, progress), findings)
            if draft and not findings:
                return _write_manifest(draft, stage, Meter(budget, progress))
    except Refused as refused:
        findings.record(refused)
    findings.not_run("every later step")
    return None


def examine_own(path: Path, rehearsal: Rehearsal, budget: Budget, progress: Progress | None) -> Examined:
    """Every file is hashed and every step is run, but the rows are not derived again if the core finds no need."""
    demands = Demands(now=nanoseconds(None))
    examined = examine(path, demands, budget, progress, rehearsal)
    # A run that ended early has no plan. It is run again, so that it ends just where a stranger's would.
    return examined if examined.plan else examine(path, demands, budget, progress)


def _write_manifest(draft: Manifest, stage: Stage, meter: Meter) -> tuple[Manifest, Rehearsal]:
    """What is refused here is left out, and the verification that follows refuses it in full."""
    # The method as a verifier will read it, with its members in the manifest's order.
    method = parse_manifest(draft.model_copy(update={"artifacts": []}).encode(), meter).method
    rehearsal = Rehearsal(method, stage.evidence(meter))
    manifest = draft.model_copy(update={"results": rehearsal.derivation.results.model_dump()})
    (stage.folder / MANIFEST).write_bytes(manifest.encode())
    return manifest, rehearsal


def _sign(folder: Path, previous: bytes | None, keys: "Sequence[Key]", budget: Budget) -> None:
    """Other people's signatures on the bundle that is being replaced are kept, if they hold for this one."""
    bundle_id, envelope = digest_id((folder / MANIFEST).read_bytes()), None
    if previous:
        entry = Entry(SIGNATURES, "file", len(previous), partial(iter, [previous]))
        with suppress(Refused):
            check_signatures(Container(Meter(budget), {SIGNATURES: entry}), bundle_id)
            envelope = previous
    if keys:
        from vac.signing.keys import signed_envelope  # noqa: PLC0415 - slow to load

        envelope = signed_envelope(bundle_id, keys, envelope)
    if envelope:
        (folder / SIGNATURES).write_bytes(envelope)


def _compared(report: Report, existing: Report | None, out: Path) -> Report:
    if existing is None:
        message = "There is no bundle here."
    elif existing.bundle != report.bundle:
        changed = sorted({artifact.path for artifact in set(report.artifacts) ^ set(existing.artifacts)})
        message = f"The bundle is out of date: {', '.join(changed[:10]) or 'the recipe'} changed."
    elif not existing:
        message = f"The bundle no longer verifies. {existing.refusals[0].where}: {existing.refusals[0].message}"
    else:
        return existing
    findings = Findings(1)
    findings.add("bundle-out-of-date", out.name, message)
    refusals = conclude({}, findings).refusals
    return report.model_copy(update={"verdict": "refused", "refusals": refusals}) if refusals else report
