"""`vac bundle`: stage, derive, verify as a stranger would, and only then move into place."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vac.atomic import real_path
from vac.bundler.draft import Drafter
from vac.bundler.output import check_replaceable, move_into_place, pack, staging
from vac.bundler.project import Project
from vac.bundler.secrets import check_no_secrets
from vac.bundler.stage import Stage
from vac.clock import nanoseconds
from vac.errors import VacError
from vac.recipe.load import load_recipe, recipe_path
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest, digest_id
from vac_verifier.bundle.paths import MANIFEST, SIGNATURES
from vac_verifier.checks.signature import check_signatures
from vac_verifier.derive.derivation import derive
from vac_verifier.derive.plan import make_plan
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
    if out and not check:
        check_replaceable(out, budget)
    with staging(None if check else out) as scratch:
        folder, findings = scratch / "bundle", Findings(budget.refusals)
        if not (manifest := stage_bundle(recipe, Project(recipe.parent, out), folder, budget, progress, findings)):
            return Examined(conclude({}, findings))
        if out and not check:
            _sign(folder, out, keys, budget)
            paths = [artifact.path for artifact in manifest.artifacts]
            folder = pack(folder, paths, out, Meter(budget, progress).progress)
        examined = examine(folder, Demands(now=nanoseconds(None)), budget, progress)
        if not examined.report:
            return replace(examined, report=examined.report.model_copy(update={"bundle": None, "signatures": []}))
        if out is None:
            return examined
        if check:
            return replace(examined, report=_compared(examined.report, out, budget, progress))
        check_replaceable(out, budget)
        move_into_place(folder, out)
        return examined


def stage_bundle(
    recipe: Path, project: Project, folder: Path, budget: Budget, progress: Progress | None, findings: Findings
) -> Manifest | None:
    """Write a bundle, not yet verified, to `folder`. None if it does not get that far."""
    try:
        if given := load_recipe(recipe, findings):
            stage = Stage(folder, project.root, Meter(budget, progress))
            draft = Drafter(given, project, stage, budget, findings).draft()
            # Before any row is read, since a refusal may quote one.
            check_no_secrets(recipe, stage, given.claim.not_secret, Meter(budget, progress), findings)
            if draft and not findings:
                return _write_manifest(draft, folder, Meter(budget, progress))
    except Refused as refused:
        findings.record(refused)
    findings.not_run("every later step")
    return None


def _write_manifest(draft: Manifest, folder: Path, meter: Meter) -> Manifest:
    """What is refused here is left out, and the verification that follows refuses it in full."""
    findings = Findings(1)
    with open_container(folder, meter, findings) as container:
        derivation = derive(make_plan(draft.method, meter, findings), Evidence(container, draft.artifacts), findings)
    manifest = draft.model_copy(update={"results": derivation.results.model_dump()})
    (folder / MANIFEST).write_bytes(manifest.encode())
    return manifest


def _sign(folder: Path, out: Path, keys: "Sequence[Key]", budget: Budget) -> None:
    """Other people's signatures on the bundle that is being replaced are kept, if they hold for this one."""
    bundle_id, envelope = digest_id((folder / MANIFEST).read_bytes()), None
    with suppress(Refused, FileNotFoundError), open_container(out, Meter(budget), Findings(1)) as previous:
        if check_signatures(previous, bundle_id):
            envelope = b"".join(previous.blocks(SIGNATURES))
    if keys:
        from vac.signing.keys import signed_envelope  # noqa: PLC0415 - slow to load

        envelope = signed_envelope(bundle_id, keys, envelope)
    if envelope:
        (folder / SIGNATURES).write_bytes(envelope)


def _compared(report: Report, out: Path, budget: Budget, progress: Progress | None) -> Report:
    existing = examine(out, Demands(now=nanoseconds(None)), budget, progress).report if out.exists() else None
    if existing is None:
        message = "There is no bundle here."
    elif existing.bundle != report.bundle:
        changed = sorted({artifact.path for artifact in set(report.artifacts) ^ set(existing.artifacts)})
        message = f"The bundle is out of date: {', '.join(changed[:10]) or 'the recipe'} changed."
    elif not existing:
        message = f"The bundle no longer verifies. {existing.refusals[0].where}: {existing.refusals[0].message}"
    else:
        return existing
    refusal = Refused("bundle-out-of-date", out.name, message).refusal
    return report.model_copy(update={"verdict": "refused", "refusals": [refusal]})
