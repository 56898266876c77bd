"""Real publishers' files, through the command and through the library."""

import json
import math

import pytest

import vac
from support import ROOT, codes, run_vac, shared

CASES = ROOT.parent / "shared" / "cases"
RECIPES = sorted(path.relative_to(CASES).as_posix() for path in CASES.glob("*/*.toml")) or ["missing/vac.toml"]


def assert_expected(report, expected):
    assert report["verdict"] == expected["verdict"], report["refusals"]
    assert {refusal["code"] for refusal in report["refusals"]} == set(expected["codes"])
    for cell in expected["cells"]:
        (row,) = (row for row in report["tables"][cell["table"]] if cell["key"].items() <= row.items())
        derived, wanted = row[cell["column"]], cell["value"]
        if wanted is None or isinstance(wanted, str):
            assert derived == wanted, cell
        else:
            slack = 0.5 * 10 ** -cell["places"] if "places" in cell else 0
            assert math.isclose(float(derived), wanted, rel_tol=1e-9, abs_tol=slack), cell
    for counts in expected["ledger"]:
        ledger = report["ledger"]["tables"][counts["table"]]
        assert (ledger["observed"], ledger["excluded"]) == (counts["observed"], counts["excluded"])


@pytest.mark.parametrize("name", RECIPES)
def test_case_gives_its_expected_answer(name, tmp_path):
    recipe = shared("cases", name)
    answers = recipe.with_name("expected.json" if recipe.stem == "vac" else f"{recipe.stem}.expected.json")
    expected = json.loads(answers.read_text(encoding="utf-8"))

    report = vac.bundle(recipe, tmp_path / "library")
    assert_expected(report.model_dump(), expected)
    command = run_vac("bundle", recipe, "-o", tmp_path / "command.zip", "--json")
    assert command.returncode == (0 if report else 1)
    assert json.loads(command.stdout) == report.model_dump()

    if report:
        assert vac.verify(tmp_path / "library") == report
        assert json.loads(run_vac("verify", tmp_path / "command.zip", "--json").stdout) == report.model_dump()
    else:
        assert list(tmp_path.iterdir()) == []


def test_three_of_the_real_boards_latest_runs_are_outages(tmp_path):
    groups = vac.bundle(shared("cases", "drift-board"), tmp_path / "out").ledger.tables["standings"].groups
    outages = [group.latest.row["reliability"] for group in groups if not group.latest.qualifies]
    assert (len(groups), sorted(outages)) == (17, ["0.0286", "0.0286", "0.4"])


def test_outages_shown_as_scores_are_refused_on_exactly_those_rows(tmp_path):
    report = vac.bundle(shared("cases", "drift-board-outage"), tmp_path / "out")
    assert codes(report) == {"surface-mismatch"}
    assert [refusal.where for refusal in report.refusals] == ["RESULTS.md:18", "RESULTS.md:19", "RESULTS.md:20"]
    assert all("model=google:" in refusal.message for refusal in report.refusals)


def test_each_repeated_task_is_refused(tmp_path):
    report = vac.bundle(shared("cases", "humaneval-duplicates"), tmp_path / "out")
    assert codes(report) == {"duplicate-row"}
    assert len({refusal.message.split(" occurs")[0] for refusal in report.refusals}) == len(report.refusals) == 24
