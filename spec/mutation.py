"""Mutate the core, and see which tests notice: `python -m spec.mutation [TEST...]`. It needs Linux or macOS."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import NoReturn

import coverage
import pytest
from _pytest.runner import runtestprotocol

from spec import records
from spec.mutants import CORE, Mutant, all_mutants
from spec.patching import live_functions, patch
from spec.records import ROOT, Record
from spec.trials import PASSED, QUIETLY, run_confined

# The vectors are among these, with all that is said of each: tests/core/test_snapshots.py.
_OF_THE_CORE = """core fuzz test_duties.py test_engine_*.py test_*_roads.py test_*_reader.py test_parquet_pages.py
test_templates.py test_globs.py test_hiding.py test_history.py test_method_id.py test_large_files.py
test_rehearsal.py"""
_LEAST_KILLED = 0.95


@dataclass
class _Test:
    item: pytest.Item
    seconds: float
    lines: dict[str, frozenset[int]] = field(default_factory=dict)


def _baseline(items: list[pytest.Item]) -> list[_Test]:
    """Each test's time, and the lines of the core that it runs. All have to pass."""
    tracer, tests = coverage.Coverage(data_file=None, include=f"{CORE}/*", config_file=False), []
    with tracer.collect():
        for item in items:
            tracer.switch_context(item.nodeid)
            start = time.process_time()
            if any(report.failed for report in runtestprotocol(item, log=False)):
                pytest.exit(f"{item.nodeid} fails with no mutant.", 2)
            tests.append(_Test(item, time.process_time() - start))
    data = tracer.get_data()
    for path in data.measured_files():
        by_test = defaultdict(set)
        for line, names in data.contexts_by_lineno(path).items():
            for name in names:
                by_test[name].add(line)
        for test in tests:
            test.lines[path] = frozenset(by_test[test.item.nodeid])
    return tests


def _scope(id_: str) -> tuple[str, ...]:
    return tuple(id_.split()[:2])


class _Campaign:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, mutants: list[Mutant], results: dict[str, Record], seconds: float, jobs: int) -> None:
        self._mutants, self._results, self._seconds, self._jobs = mutants, results, seconds, jobs
        self._killers: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for id_, result in results.items():
            self._killers[_scope(id_)][result["by"]] += 1

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            pytest.exit("The tests cannot be collected.", 2)
        self._tests, self._functions = _baseline(session.items), live_functions(CORE)
        running: dict[int, tuple[Mutant, Path]] = {}
        for done, mutant in enumerate(self._mutants):
            if len(running) == self._jobs:
                self._finish(running)
            scratch = Path(tempfile.mkdtemp())
            running[os.fork() or self._try(mutant, scratch)] = mutant, scratch
            if not done % 50:
                print(f"{done} of {len(self._mutants)}", file=sys.stderr, flush=True)
                records.write(records.MUTANTS, self._results.values())
        while running:
            self._finish(running)
        self._check_killers()
        return True

    def _finish(self, running: dict[int, tuple[Mutant, Path]]) -> None:
        process, status = os.wait()
        if process not in running:
            return
        mutant, scratch = running.pop(process)
        if not (scratch / "mutated").exists():
            pytest.exit(f"This mutant was never put in place: {mutant.id}", 2)
        journal, code = scratch / "journal", os.waitstatus_to_exitcode(status)
        by = None if code == PASSED else journal.read_text(encoding="utf-8") if journal.exists() else "import"
        outcome = "survived" if by is None else "hung" if -code in (signal.SIGXCPU, signal.SIGALRM) else "killed"
        self._results[mutant.id] = {"id": mutant.id, "outcome": outcome, "by": by}
        self._killers[_scope(mutant.id)][by or ""] += 1
        shutil.rmtree(scratch)

    def _choose(self, mutant: Mutant, *, at_import: bool) -> list[_Test]:
        """Its last killer, those of its neighbours, then one test of each path through the file before a second."""
        path, last, seen = str(mutant.path), self._results[mutant.id]["by"], Counter[object]()
        reaching = [test for test in self._tests if at_import or test.lines.get(path, set()) & set(mutant.lines)]
        near, ranks = self._killers[_scope(mutant.id)], {}
        for test in sorted(reaching, key=lambda test: test.seconds):
            name, way = test.item.nodeid, (test.item.path, test.lines.get(path))
            seen[way] += 1
            ranks[name] = name != last, not way[1], (test.seconds + 0.01) * seen[way] / (1 + 20 * near[name])
        reaching.sort(key=lambda test: ranks[test.item.nodeid])
        spent = accumulate((test.seconds for test in reaching), initial=0.0)
        return [test for test, before in zip(reaching, spent, strict=False) if before <= self._seconds]

    def _try(self, mutant: Mutant, scratch: Path) -> NoReturn:
        """In the child."""
        status = 2
        try:
            source = mutant.source()
            compile(source, mutant.path, "exec")
            is_patched = patch(self._functions, mutant.path, source)
            tests = self._choose(mutant, at_import=not is_patched)
            if not is_patched:
                copy = shutil.copytree(CORE, scratch / CORE.name)
                (copy / mutant.path.relative_to(CORE)).write_text(source, encoding="utf-8")
            (scratch / "mutated").touch()
            status = run_confined(
                [test.item for test in tests], sum(t.seconds for t in tests), scratch, afresh=not is_patched
            )
        finally:
            os._exit(status)

    def _check_killers(self) -> None:
        """A test that fails whenever it is run this way would kill every mutant."""
        names = {self._results[mutant.id]["by"] for mutant in self._mutants}
        tests = [test for test in self._tests if test.item.nodeid in names]
        for afresh in (False, True) if tests else ():
            with tempfile.TemporaryDirectory() as folder:
                if not (process := os.fork()):
                    seconds = sum(test.seconds for test in tests)
                    os._exit(run_confined([test.item for test in tests], seconds, Path(folder), afresh=afresh))
                if os.waitpid(process, 0)[1]:
                    pytest.exit(f"{Path(folder, 'journal').read_text(encoding='utf-8')} fails with no mutant.", 2)


def reasons() -> dict[str, str]:
    """Why each survivor is left alive."""
    groups = (
        group
        for path in sorted(ROOT.glob("spec/survivors/*.toml"))
        for group in tomllib.loads(path.read_text(encoding="utf-8"))["survivors"]
    )
    return {id_: group["reason"] for group in groups for id_ in group["mutants"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*", help="in place of all the core's tests")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="of the mutants' ids")
    parser.add_argument("--new", action="store_true", help="only those not yet killed, and with no reason to survive")
    parser.add_argument("--seconds", type=float, default=5, help="how long the tests of one mutant may take")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options, before, excused = parser.parse_args(), records.read(records.MUTANTS), reasons()
    mutants = all_mutants()
    results = {m.id: before.get(m.id, {"id": m.id, "outcome": "untried", "by": None}) for m in mutants}
    selected = [mutant for mutant in mutants if mutant.id.startswith(tuple(options.only))]
    settled = {id_ for id_, result in results.items() if result["by"] or (id_ in excused and id_ in before)}
    campaign = _Campaign(
        [m for m in selected if not (options.new and m.id in settled)], results, options.seconds, options.jobs
    )
    tests = options.tests or [str(path) for glob in _OF_THE_CORE.split() for path in sorted(ROOT.glob(f"tests/{glob}"))]
    if status := pytest.main([*QUIETLY, "-s", *tests], plugins=[campaign]):
        sys.exit(status)
    records.write(records.MUTANTS, results.values())
    alive = [mutant for mutant in selected if not results[mutant.id]["by"]]
    faults = [f"{mutant.lines[-1]:4} {mutant.id}" for mutant in alive if mutant.id not in excused]
    faults += [f"a reason for no survivor: {id_}" for id_ in excused if results.get(id_, {"by": True})["by"]]
    print(*faults, f"{len(selected) - len(alive)} of {len(selected)} killed.", sep="\n")
    sys.exit(1 if faults or len(alive) > (1 - _LEAST_KILLED) * len(selected) else 0)


if __name__ == "__main__":
    main()
