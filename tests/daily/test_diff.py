"""`vac diff` keeps method, population, numbers and prose apart."""

import pytest
from daily_support import BOARD, NASTY, RUNS, assert_stays_text, board

from support import forge, jsonl, run_vac
from vac.diffing import Diff, diff
from vac.diffing.model import Population


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return board(tmp_path_factory.mktemp("old"))


def rows(found):
    return {(each.where, each.change): each.rows for each in found.population.rows}


def numbers(found):
    return {(n.key["model"], n.column): (n.change, n.old, n.new, n.difference) for n in found.numbers}


def test_a_bundle_does_not_differ_from_itself(old):
    found = diff(old, old)
    assert found
    assert (found.method, found.population, found.numbers, found.prose) == ([], Population(), [], [])


def test_a_moved_floor_comes_first_with_the_rows_that_it_moves(old, tmp_path):
    recipe = BOARD.replace("floor = 0.5", "aim = 1\nfloor = 0.7").replace("'up'", "'better'")
    new = board(tmp_path, recipe)
    found = diff(old, new)
    assert [(each.kind, each.where) for each in found.method] == [
        ("threshold", "values.floor"),
        ("value", "values.aim"),
        ("formula", "tables.standings.columns.verdict"),
    ]
    assert rows(found) == {("tables.usable", "newly excluded"): 1, ("tables.standings", "newly excluded"): 1}
    assert [c.key for c in found.population.counts if c.count == "latest qualifies"] == [{"model": "a"}]
    assert numbers(found)["a", "accuracy"] == ("changed", "0.75", "0.5", "-0.25")
    assert numbers(found)["a", "points"] == ("changed", 25, None, None)
    assert rows(diff(new, old))["tables.usable", "newly counted"] == 1
    result = run_vac("diff", old, new)
    assert result.returncode == 0
    assert "Method changed\n  values.floor: 0.5 -> 0.7" in result.stdout


def test_new_data_is_no_change_of_method(old, tmp_path):
    new = board(tmp_path, runs=[RUNS[0] | {"model": NASTY}, RUNS[1], RUNS[0] | {"acc": 0.25}, RUNS[2]])
    found = diff(old, new)
    assert (found.method, found.prose) == ([], [])
    assert rows(found) == {("sources.runs", change): 1 for change in ("added", "removed", "changed")}
    assert found.population.rows[2].examples == ["runs.jsonl:3 (model=a, day=1) had acc=0.5, and has acc=0.25"]
    assert numbers(found)[NASTY, "points"] == ("added", None, None, None)
    assert_stays_text(run_vac("diff", old, new).stdout)
    assert Diff.model_validate_json(run_vac("diff", old, new, "--json").stdout) == found


def test_prose_is_apart(old, tmp_path):
    found = diff(old, board(tmp_path, BOARD.replace("Absent, not", "Not").replace("Invented rows", "Rows")))
    assert [each.where for each in found.prose] == ["claim.scope", "tables.usable.exclude.outage.reason"]
    assert (found.method, found.population, found.numbers) == ([], Population(), [])


def test_rows_with_another_key_are_not_matched(old, tmp_path):
    recipe = BOARD.replace('day = "int"', 'day = "text"')
    found = diff(old, board(tmp_path, recipe, [run | {"day": str(run["day"])} for run in RUNS]))
    assert [each.where for each in found.method] == ["sources.runs.columns.day"]
    assert "sources.runs" in found.population.not_compared


def test_a_method_id_never_changes_unseen(old, tmp_path):
    accuracy = 'columns.accuracy = "last(acc)"\n'
    (change,) = diff(old, board(tmp_path, BOARD.replace(accuracy, "") + accuracy)).method
    assert "method id" in change.where


def test_the_numbers_of_a_refused_bundle_are_not_shown(old, tmp_path):
    new = board(tmp_path, BOARD.replace("floor = 0.5", "floor = 0.7"))
    forge(new, files={"runs.jsonl": jsonl(RUNS[:3])})
    found = diff(old, new)
    assert (bool(found), found.numbers, found.population, found.method[0].new) == (False, None, None, "0.7")
    result = run_vac("diff", new, old)
    assert result.returncode == 1
    assert "Numbers not compared" in result.stdout
    (new / "vac.json").write_text("{")
    assert diff(old, new).method is None
