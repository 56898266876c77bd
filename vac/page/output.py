"""Where a page and its badge go: never into the bundle, and never half-written."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from vac.errors import VacError


def check_targets(targets: Sequence[Path], bundles: Sequence[Path]) -> None:
    if len(set(map(_real, targets))) < len(targets):
        raise VacError("The page and the badge need different paths.")
    for target in targets:
        real = _real(target)
        places = [place for place in (real, *real.parents) if place.exists()]
        for bundle in bundles:
            if bundle.exists() and any(map(bundle.samefile, places)):
                raise VacError(f"Writing {target} would change the bundle {bundle}. Give a path outside it.")
        if target.exists() and not target.is_file():
            raise VacError(f"{target} is not a regular file, so it is left alone. Give a file's path.")


def write_together(texts: Mapping[Path, str]) -> None:
    """Every file is written aside before any is moved, so that a failure leaves the old ones in agreement."""
    with ExitStack() as stack:
        staged = {}
        try:
            for target, text in texts.items():
                folder = _real(target).parent
                folder.mkdir(parents=True, exist_ok=True)
                # A temporary file would be private to its owner, and a web server could not read it.
                aside = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".vac-report-", dir=folder)))
                staged[target] = aside / _real(target).name
                staged[target].write_bytes(text.encode())
            for target, new in staged.items():
                new.replace(_real(target))
        except OSError as error:
            raise VacError(f"{target} cannot be written: {error.strerror}.") from error


def _real(path: Path) -> Path:
    """`Path.resolve` raises on a loop of links, before Python 3.13."""
    return Path(os.path.realpath(path))
