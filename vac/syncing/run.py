"""Stage, repair, verify, and only then write."""

from contextlib import suppress
from pathlib import Path

from vac.api import StrPath
from vac.atomic import write_together
from vac.bundler.build import examine_own, stage_bundle
from vac.bundler.output import staging
from vac.bundler.project import Project
from vac.bundler.settle import encoding_of
from vac.errors import VacError, system_errors
from vac.hints import MISMATCH
from vac.recipe.load import load_recipe, recipe_path
from vac.syncing.model import SyncReport
from vac.syncing.repair import Repair
from vac.syncing.trial import Trial
from vac.tracing.files import never_rewritten
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.method import SurfaceFile, TextSurface
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Refusal, Report
from vac_verifier.verify import conclude


def sync(
    recipe: StrPath = "vac.toml",
    *,
    dry_run: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> SyncReport:
    """Rewrite each value in a text surface that disagrees with the rows, and no other byte.

    Args:
        recipe: A recipe, or the folder that holds `vac.toml`.
        dry_run: Give the same report, and write nothing.
        budget: The most that the bundle may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        A report that is true only if nothing is left for `vac.bundle` to refuse.

    Raises:
        VacError: The recipe cannot be read, or a file cannot be written or changed meanwhile.
    """
    with system_errors(), staging(None) as scratch:
        try:
            return _sync(recipe_path(Path(recipe)), scratch / "bundle", budget or Budget(), progress, dry_run=dry_run)
        except Refused as refused:
            return SyncReport(written=False, refusals=[refused.refusal])


def _sync(recipe: Path, folder: Path, budget: Budget, progress: Progress | None, *, dry_run: bool) -> SyncReport:
    project, findings = Project(recipe.parent), Findings(budget.refusals)
    if not (staged := stage_bundle(recipe, project, folder, budget, progress, findings)):
        return _unchanged(conclude({}, findings))
    manifest, rehearsal = staged
    examined = examine_own(folder, rehearsal, budget, progress)
    report, plan, frames = examined.report, examined.plan, examined.frames
    if report or plan is None or plan.shapes.keys() - frames.keys():
        return _unchanged(report)
    surfaces = _text_surfaces(recipe, project, manifest)
    trial = Trial(folder, project.root, manifest, surfaces, plan=plan, frames=frames, budget=budget)
    repair = Repair(trial, _untouchable(recipe, project, manifest, trial, budget))
    repair.run()
    if repair.contents:
        report = examine_own(folder, rehearsal, budget, progress).report
    if not dry_run:
        for path in repair.contents:
            if path.read_bytes() != trial.originals[path]:
                raise VacError(f"{path} changed while `vac sync` ran, so nothing was written. Run it again.")
        write_together(repair.contents)
    return SyncReport(
        written=bool(repair.contents) and not dry_run,
        changes=repair.changes(),
        refusals=[_with_reason(refusal, trial, repair) for refusal in report.refusals],
        unlisted_refusals=report.unlisted_refusals,
    )


def _unchanged(report: Report) -> SyncReport:
    return SyncReport(written=False, refusals=report.refusals, unlisted_refusals=report.unlisted_refusals)


def _text_surfaces(recipe: Path, project: Project, manifest: Manifest) -> dict[int, TextSurface]:
    """Each with every file of another that its globs match too, since an edit could make an occurrence there."""
    surfaces = {at: each for at, each in enumerate(manifest.method.surfaces) if isinstance(each, TextSurface)}
    shown = {file.path for surface in surfaces.values() for file in surface.files}
    if not (given := load_recipe(recipe, Findings(1))) or len(given.surfaces) != len(manifest.method.surfaces):
        raise VacError(f"{recipe} changed while `vac sync` ran, so nothing was written. Run it again.")
    for at, surface in surfaces.items():
        files = list(surface.files)
        if others := shown - {file.path for file in files}:
            matched = {path for glob in given.surfaces[at].files for path in project.find_shown(glob, recipe.name)}
            for path in sorted(others & matched):
                encoding = given.surfaces[at].encoding or encoding_of((project.root / path).read_bytes())
                files.append(SurfaceFile(path=path, encoding=encoding))
        surfaces[at] = surface.model_copy(update={"files": files})
    return surfaces


def _untouchable(recipe: Path, project: Project, manifest: Manifest, trial: Trial, budget: Budget) -> dict[str, str]:
    """By what a file is, not by its name, which may be a link."""

    def identity(path: Path) -> tuple[int, int]:
        status = path.stat()
        return status.st_dev, status.st_ino

    reasons = {identity(project.root / path): why for path, why in never_rewritten(manifest, Meter(budget)).items()}
    reasons[identity(recipe)] = "it is the recipe"
    return {name: why for name, path in trial.real.items() if (why := reasons.get(identity(path)))}


def _with_reason(refusal: Refusal, trial: Trial, repair: Repair) -> Refusal:
    file, _, line = refusal.where.rpartition(":")
    if refusal.obligation == MISMATCH:
        reason = "it is in the publisher's own summary, which is evidence"
        with suppress(KeyError, ValueError):
            reason = repair.reasons[trial.real[file], int(line)]
        return refusal.model_copy(update={"hint": f"Not rewritten: {reason}. {refusal.hint}"})
    return refusal
