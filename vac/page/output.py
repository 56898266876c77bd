"""Where a page and its badge go: never into the bundle, and over nothing but an earlier one."""

from collections.abc import Sequence
from pathlib import Path

from vac.atomic import real_path
from vac.errors import VacError

_MARKS = (b'<meta name="generator" content="vac">', b'{"schemaVersion": 1, "label": "vac",')


def check_targets(targets: Sequence[Path], bundles: Sequence[Path]) -> None:
    if len(set(map(real_path, targets))) < len(targets):
        raise VacError("The page and the badge need different paths.")
    for target in targets:
        real = real_path(target)
        places = [place for place in (real, *real.parents) if place.exists()]
        for bundle in bundles:
            if bundle.exists() and any(map(bundle.samefile, places)):
                raise VacError(f"Writing {target} would change the bundle {bundle}. Give a path outside it.")
        if target.exists() and not target.is_file():
            raise VacError(f"{target} is not a regular file, so it is left alone. Give a file's path.")
        if target.exists() and not _is_ours(target):
            raise VacError(f"{target} is not a page or a badge of vac's, so it is left alone. Give another path.")


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(200)
    return not head or any(mark in head for mark in _MARKS)
