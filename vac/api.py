"""The public functions."""

from os import PathLike
from pathlib import Path

from vac.errors import system_errors
from vac_verifier.budget import Budget, Progress
from vac_verifier.report import Report
from vac_verifier.verify import Examined, examine


def verify(
    path: str | PathLike[str],
    *,
    method: str | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Report:
    """Derive every number of a bundle again. Runs nothing, writes nothing and opens no socket.

    Args:
        path: A directory, `.zip` or `.tar.gz`.
        method: A method id. A bundle with any other is refused.
        budget: The most that the bundle may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        The report, whatever the verdict. It is true only if the bundle is verified.

    Raises:
        VacError: The path cannot be read.
    """
    return examine_bundle(path, method=method, budget=budget, progress=progress).report


def examine_bundle(
    path: str | PathLike[str],
    *,
    method: str | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Examined:
    """`verify`, for the commands that go on to use the rows."""
    with system_errors():
        return examine(Path(path), method=method, budget=budget or Budget(), progress=progress)


def bundle(
    recipe: str | PathLike[str],
    out: str | PathLike[str],
    *,
    check: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Report:
    """Build a bundle, verify it, and only then move it into place.

    Args:
        recipe: A recipe, or the folder that holds `vac.toml`.
        out: A directory, `.zip` or `.tar.gz`. Only a bundle or an empty folder is ever replaced.
        check: Leave `out` alone, and refuse if it is not what would be written.
        budget: The most that the bundle may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        The report, whatever the verdict. If it is refused, nothing was written.

    Raises:
        VacError: The recipe cannot be read, or `out` cannot be written.
    """
    from vac.bundler.build import build  # noqa: PLC0415 - a reader who only verifies never loads it

    with system_errors():
        return build(Path(recipe), Path(out), check=check, budget=budget or Budget(), progress=progress)
