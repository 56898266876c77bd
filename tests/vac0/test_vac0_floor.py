"""A 0.1 board that left out its outages is incomplete. One that no floor explains is contradicted."""

import random

import pytest

from support import sites
from vac.vac0.profiles.drift_board import Board
from vac.vac0.profiles.drift_floor import find_floor
from vac.vac0.profiles.drift_standings import standing, standings
from vac.vac0.profiles.drift_table import table_fault
from vac0.builders import INTRODUCTION, drift, point

pytestmark = pytest.mark.usefixtures("own_prose")


def kinds(report):
    return {refusal.site: refusal.kind for refusal in report.refusals}


def test_an_unpublished_floor_is_found_from_the_rows(tmp_path):
    report = drift(floored=True).verify(tmp_path)
    explained = "vac0-floor-standing", "vac0-floor-table", "vac0-floor-expect", "vac0-floor-summary"
    assert kinds(report) == dict.fromkeys(explained, "incomplete")
    assert all("any floor above 0.25 and up to 0.75" in refusal.hint for refusal in report.refusals)


@pytest.mark.parametrize(
    "edits",
    [
        {"standings.json/rows/0/acc": 0.75},
        {"standings.json/rows/0/label": "Best"},
        {"metrics.json/series/b:two/2/reliability": 0.9, "metrics.json/series/b:two/0/reliability": 1},
        {"metrics.json/series/c:one/2/reliability": 0.25},
    ],
    ids=["another number", "another label", "a floor above the highest", "a floor for one model only"],
)
def test_standings_that_no_floor_gives_are_contradicted(tmp_path, edits):
    report = drift(floored=True).edit(edits).verify(tmp_path)
    assert "vac0-drift-standing" in sites(report)
    assert set(kinds(report).values()) == {"contradicted"}


def test_a_floor_does_not_excuse_what_it_does_not_explain(tmp_path):
    edits = {"RESULTS.md": lambda page: page.replace("50.0%", "95.0%"), "check/expect/regressed": 0, "summary/rows": 9}
    assert kinds(drift(floored=True).edit(edits).verify(tmp_path)) == {
        "vac0-floor-standing": "incomplete",
        "vac0-floor-summary": "incomplete",
        "vac0-drift-table": "contradicted",
        "vac0-expect-value": "contradicted",
        "vac0-summary-value": "contradicted",
    }


def test_the_search_finds_every_floor_that_changes_the_standings():
    chance, found = random.Random(0), 0
    for _ in range(300):
        series = {
            model: [point(day, ["w"] * chance.randrange(4), chance.randrange(11) / 10) for day in range(1, 7)]
            for model in "ab"
        }
        board, floor = Board(series, {"a": "A", "b": "B"}, frozenset(), "", ""), chance.randrange(10) / 10
        declared = standings(board, floor)
        hidden = find_floor(board, declared)
        assert (hidden is None) == (declared == standings(board, 0))
        if hidden:
            found += 1
            assert hidden.above < floor <= hidden.up_to
            assert standings(board, hidden.up_to) == declared != standings(board, hidden.above)
    assert found > 100


def test_a_change_below_one_graded_call_is_marked():
    row = standing("m", "M", [point(1, [], acc=0.8), point(2, [], acc=0.7941, graded=34)])
    page = f"# Latest standings — suite `v`{INTRODUCTION}"
    page += "| Model | Accuracy | Δ vs previous | Min detectable | Status |\n| --- | --- | --- | --- | --- |\n"
    assert table_fault(f"{page}\n".encode(), "v", None, []) is None
    page += "| M | 79.4% | -0.6 pts | ±2.9 ⚠ below floor | 🔴 regressed |\n"
    assert table_fault(page.encode(), "v", None, [row]) is None
