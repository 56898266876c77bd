"""Writing files so that none is ever seen half-written."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from vac.errors import VacError

STAGING_PREFIX = ".vac-staging-"


def write_together(contents: Mapping[Path, bytes], *, scratch_in: Path | None = None) -> None:
    """Every file is written aside before any is moved. One that is replaced keeps its mode, and a link stays one."""
    with ExitStack() as stack:
        staged = {}
        try:
            for target, data in contents.items():
                real = real_path(target)
                real.parent.mkdir(parents=True, exist_ok=True)
                # A temporary file would be private to its owner, and a web server could not read it.
                aside = stack.enter_context(
                    tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=scratch_in or real.parent)
                )
                staged[target] = Path(aside, real.name)
                staged[target].write_bytes(data)
                if real.exists():
                    shutil.copymode(real, staged[target])
            for target, new in staged.items():
                new.replace(real_path(target))
        except OSError as error:
            raise VacError(f"{target} cannot be written: {error.strerror}.") from error


def real_path(path: Path) -> Path:
    """`Path.resolve` raises on a loop of links, before Python 3.13."""
    return Path(os.path.realpath(path))
