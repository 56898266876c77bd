"""Run some tests until one fails: in a fork of a pytest session, or, as `python -m spec.trials`, in a new one."""

import os
import resource
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

PASSED, FAILED = 0, 1
_MEMORY = 8 << 30
QUIETLY = [
    "-qq",
    "--tb=line",
    "--assert=plain",
    "-p",
    "no:cacheprovider",
    "-p",
    "no:xdist",
    "-p",
    "no:hypothesispytest",
]


def run_confined(items: Sequence[pytest.Item], seconds: float, scratch: Path, *, afresh: bool) -> int:
    """For a child process, since a mutant may loop or let a bomb go off. `afresh` imports from `scratch` first."""
    limit = round(10 + 3 * seconds)
    resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 5))
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(10 * limit)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if afresh:
        (scratch / "tests").write_text("".join(f"{item.nodeid}\n" for item in items), encoding="utf-8")
        command = [sys.executable, "-m", "spec.trials", str(scratch / "tests"), str(scratch / "journal")]
        places = {"PYTHONPATH": os.pathsep.join([str(scratch), *sys.path]), "TMPDIR": str(scratch)}
        os.execve(sys.executable, command, os.environ | places)  # noqa: S606
    if items:
        items[0].config._tmp_path_factory._basetemp = scratch  # type: ignore[attr-defined]  # noqa: SLF001
    return _until_failure(items, scratch / "journal")


def _until_failure(items: Sequence[pytest.Item], journal: Path) -> int:
    """The journal names the test that is running, since a mutant may hang or end the process."""
    for item in items:
        journal.write_text(item.nodeid, encoding="utf-8")
        if any(report.failed for report in runtestprotocol(item, log=False)):
            return FAILED
    return PASSED


class _Chosen:
    def __init__(self, names: list[str], journal: Path) -> None:
        self._names, self._journal = names, journal

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = {item.nodeid: item for item in session.items}
        if not session.testsfailed:
            session.testsfailed = _until_failure([items[name] for name in self._names], self._journal)
        return True


def main(listing: Path, journal: Path) -> int:
    """The first test is the likeliest to fail, and to collect the others takes longer than to run it."""
    names = listing.read_text(encoding="utf-8").splitlines()
    for some in filter(None, (names[:1], names[1:])):
        files = dict.fromkeys(name.partition("::")[0] for name in some)
        if status := pytest.main([*QUIETLY, *files], plugins=[_Chosen(some, journal)]):
            return status
    return PASSED


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
