"""`vac sign`: one more signature on a bundle that verifies. Its id does not change."""

from collections.abc import Sequence
from pathlib import Path

from vac.atomic import write_together
from vac.bundler.output import is_archive, move_into_place, pack, staging
from vac.bundler.unpack import unpack
from vac.clock import nanoseconds
from vac.errors import VacError
from vac.signing.keys import Key, fingerprint_of, signed_envelope
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.paths import SIGNATURES
from vac_verifier.report import Report
from vac_verifier.verify import Demands, examine


def sign_bundle(path: Path, keys: Sequence[Key], budget: Budget, progress: Progress | None) -> Report:
    path, demands = path.resolve(), Demands(now=nanoseconds(None))
    report = examine(path, demands, budget, progress).report
    if not (report and report.bundle):
        return report
    if path.is_dir():
        _add_signatures(path, report.bundle, keys)
    elif not is_archive(path):
        raise VacError(f"{path}: give the archive its suffix, .zip or .tar.gz, before you sign it.")
    else:
        with staging(path) as scratch:
            unpack(path, scratch / "bundle", budget)
            _add_signatures(scratch / "bundle", report.bundle, keys)
            paths = [artifact.path for artifact in report.artifacts]
            move_into_place(pack(scratch / "bundle", paths, path, Meter(budget, progress).progress), path)
    return report.model_copy(update={"signatures": sorted({*report.signatures, *map(fingerprint_of, keys)})})


def _add_signatures(folder: Path, bundle_id: str, keys: Sequence[Key]) -> None:
    path = folder / SIGNATURES
    envelope = signed_envelope(bundle_id, keys, path.read_bytes() if path.exists() else None)
    # Staged outside the bundle, where a kill cannot leave it a file too many.
    write_together({path: envelope}, scratch_in=folder.parent)
