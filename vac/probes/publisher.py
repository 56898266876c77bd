"""`vac probe`: the publisher runs a recipe's probes, and the record is written beside it."""

import json
from contextlib import suppress
from pathlib import Path

from vac.atomic import write_together
from vac.bundler.project import Project
from vac.errors import VacError
from vac.probes.protected import protected_paths
from vac.probes.session import ProbeReport, Session, probe_report
from vac.recipe.load import load_recipe, recipe_path
from vac.recipe.translate import draft_assumptions
from vac_verifier.budget import Budget
from vac_verifier.bundle.paths import PROBE_RECORD
from vac_verifier.checks.assumptions import Record, parse_record
from vac_verifier.refusals import Findings, Refused


def probe_recipe(path: Path) -> ProbeReport:
    path, findings = recipe_path(path), Findings(Budget().refusals)
    recipe = None
    with findings.attempt():
        recipe = load_recipe(path, findings)
    if recipe is None:
        return probe_report([], findings)
    if not recipe.assumptions:
        raise VacError(f"{path} has no assumptions to probe.")
    folder, record = path.parent, path.parent / PROBE_RECORD
    protected = protected_paths(recipe, Project(folder), findings)
    if findings:
        return probe_report([], findings)

    def watched() -> list[Path]:
        return [path, *(folder / each for each in protected_paths(recipe, Project(folder), findings.fresh()))]

    session = Session(folder, protected, watched, findings)
    with suppress(FileNotFoundError, Refused):
        session.records = parse_record(record.read_bytes()).probes
    assumptions = draft_assumptions(recipe)
    judged = session.run(assumptions)
    # A probe that said no is recorded too, or the next bundle would rest on its last yes.
    kept = {
        name: each for name, each in sorted(session.records.items()) if name in assumptions and assumptions[name].probe
    }
    if kept or record.exists():
        text = json.dumps(Record(format="vac-probes/1", probes=kept).model_dump(), indent=2) + "\n"
        write_together({record: text.encode()})
    return probe_report(judged, findings)
