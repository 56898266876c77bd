"""`vac bundle`: stage, derive, verify as a stranger would, and only then move into place."""

from pathlib import Path

from vac.bundler.draft import Drafter
from vac.bundler.output import check_replaceable, move_into_place, pack, staging
from vac.bundler.project import Project
from vac.bundler.stage import Stage
from vac.errors import VacError
from vac.recipe.load import load_recipe
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.derive.derivation import derive
from vac_verifier.derive.plan import make_plan
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Report
from vac_verifier.verify import conclude, examine


def build(recipe: Path, out: Path, *, check: bool, budget: Budget, progress: Progress | None) -> Report:
    recipe, out = recipe / "vac.toml" if recipe.is_dir() else recipe, out.resolve()
    if not recipe.is_file():
        raise VacError(f"There is no recipe at {recipe}.")
    if recipe.resolve().is_relative_to(out):
        raise VacError(f"{out} holds the recipe itself. Give the bundle a path of its own.")
    if not check:
        check_replaceable(out, budget)
    findings, meter = Findings(budget.refusals), Meter(budget, progress)
    with staging(None if check else out) as scratch:
        project = Project(recipe.parent, out)
        stage, manifest = Stage(scratch / "bundle", project.root, meter), None
        try:
            if given := load_recipe(recipe, findings):
                manifest = Drafter(given, project, stage, budget, findings).draft()
            if manifest:
                _write_manifest(manifest, stage.folder, Meter(budget, progress))
        except Refused as refused:
            findings.record(refused)
        if findings or not manifest:
            findings.not_run("every later step")
            return conclude({}, findings)
        paths = [artifact.path for artifact in manifest.artifacts]
        built = stage.folder if check else pack(stage.folder, paths, out, meter.progress)
        report = examine(built, budget=budget, progress=progress).report
        if not report:
            return report.model_copy(update={"bundle": None})
        if check:
            return _compared(report, out, budget, progress)
        check_replaceable(out, budget)
        move_into_place(built, out)
        return report


def _write_manifest(draft: Manifest, folder: Path, meter: Meter) -> None:
    """What is refused here is left out, and the verification that follows refuses it in full."""
    findings = Findings(1)
    with open_container(folder, meter, findings) as container:
        derivation = derive(make_plan(draft.method, meter, findings), Evidence(container, draft.artifacts), findings)
    (folder / MANIFEST).write_bytes(draft.model_copy(update={"results": derivation.results.model_dump()}).encode())


def _compared(report: Report, out: Path, budget: Budget, progress: Progress | None) -> Report:
    existing = examine(out, budget=budget, progress=progress).report if out.exists() else None
    if existing is None:
        message = "There is no bundle here."
    elif existing.bundle != report.bundle:
        changed = sorted({artifact.path for artifact in set(report.artifacts) ^ set(existing.artifacts)})
        message = f"The bundle is out of date: {', '.join(changed[:10]) or 'the recipe'} changed."
    elif not existing:
        message = f"The bundle no longer verifies. {existing.refusals[0].where}: {existing.refusals[0].message}"
    else:
        return report
    refusal = Refused("bundle-out-of-date", out.name, message).refusal
    return report.model_copy(update={"verdict": "refused", "refusals": [refusal]})
