"""Disable each refusal site in turn, and require its own vectors to notice: `python -m spec.sweep [--check]`."""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Mapping
from typing import NamedTuple

import pytest

from spec import records, switches
from spec.records import ROOT, Record

_TESTS = (
    "tests/test_vectors.py::test_vector",
    "tests/refusals/test_refusals.py::test_the_flaw_is_refused_and_its_twin_is_not",
)
_OWN = re.compile(r".*\[(?:[A-Z]+-\d+\.)?([a-z0-9-]+).*\]")
_HOW = {"wrong verdict": "accepted", "wrong reasons": "other-reasons", "no verdict": "crash"}
"""How a vector can notice, the most telling first: `accepted` shows that the site alone stood in the forgery's way."""


class Trial(NamedTuple):
    name: str
    took_effect: bool
    noticed: str | None


class _Run:
    """A pytest plugin. Without a board it is the baseline; with one, each test runs with its own site off."""

    def __init__(
        self, sites: Collection[str], of_bundlers: Collection[str], board: switches.Switchboard | None
    ) -> None:
        self._sites, self._of_bundlers, self._board = sites, of_bundlers, board
        self.trials: dict[str, list[Trial]] = defaultdict(list)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        def is_wanted(item: pytest.Item) -> bool:
            site = _OWN.sub(r"\1", item.name)
            if not item.nodeid.startswith(_TESTS[0]):
                return site in self._of_bundlers
            # With its limit off, a bomb would go off. Each limit has a vector at its boundary too.
            return "bomb" not in item.name and (self._board is None or site in self._sites)

        items[:] = filter(is_wanted, items)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        if self._board is None:
            return (yield)
        site, noticed = _OWN.sub(r"\1", item.name), None
        self._board.off, self._board.swallowed = site, 0
        try:
            yield
        except (Exception, pytest.fail.Exception) as error:  # noqa: BLE001 - a crash is one way to be noticed
            noticed = _HOW.get(str(error).partition(":")[0], "crash")
        self._board.off = None
        self.trials[site].append(Trial(item.name.partition("[")[2][:-1], self._board.swallowed > 0, noticed))
        return None


def judge(site: str, obligation: str, trials: list[Trial]) -> Record:
    """A vector counts only if the site would have refused it, and did not."""
    kills = [(how, trial.name) for how in _HOW.values() for trial in trials if trial[1:] == (True, how)]
    outcome = "killed" if kills else "survived" if any(trial.took_effect for trial in trials) else "no-effect"
    how, by = kills[0] if kills else (None, None)
    return {"id": site, "obligation": obligation, "outcome": outcome, "how": how, "by": by}


def changes(now: Mapping[str, Record], before: Mapping[str, Record]) -> list[str]:
    lines = [f"removed: {site}" for site in before if site not in now]
    for site, row in now.items():
        if site not in before:
            lines.append(f"added: {site}")
        if row["outcome"] != "killed":
            lines.append(f"{row['outcome']}: {site} ({row['obligation']})")
        elif before.get(site, row) != row:
            lines.append(f"changed: {site}, now killed by {row['by']} ({row['how']})")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the committed result differs")
    options, board = parser.parse_args(), switches.install()
    from vac_verifier.sites import SITES  # noqa: PLC0415 - after the switches

    obligations = {site: obligation for site, (_, obligation, _) in SITES.items()}
    of_bundlers = [site for site, obligation in obligations.items() if obligation.startswith("PUB-")]
    for run in (_Run(SITES, of_bundlers, None), _Run(SITES, of_bundlers, board)):
        if pytest.main(["-qq", "-p", "no:cacheprovider", *(f"{ROOT}/{test}" for test in _TESTS)], plugins=[run]):
            sys.exit("The vectors fail with every site on, so a failure with one off would show nothing.")
    now = {site: judge(site, obligation, run.trials[site]) for site, obligation in obligations.items()}
    lines, ways = changes(now, records.read(records.SITES)), Counter(row["how"] for row in now.values())
    tally = ", ".join(f"{ways[how]} {how}" for how in _HOW.values())
    print(*lines, f"{len(now) - ways[None]} of {len(now)} sites killed: {tally}.", sep="\n")
    if not options.check:
        records.write(records.SITES, now.values())
    elif lines and not ways[None]:
        sys.exit("The committed result is stale. Run: python run.py assure")
    sys.exit(1 if ways[None] else 0)


if __name__ == "__main__":
    main()
