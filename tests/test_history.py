"""`--since`: what may change, and how additions are counted. What may not is in refusals/history.py."""

import json
import shutil

import vac
from refusals.case import BOARD, RUNS
from support import build, codes, jsonl, run_vac, shared


def later(tmp_path, project, files, before=None):
    assert build(tmp_path, project.recipe, project.files | (before or {}), "old")
    assert build(tmp_path, project.recipe, files, "new")
    return vac.verify(tmp_path / "new", since=tmp_path / "old")


def test_added_rows_are_counted_and_backdated_ones_apart(tmp_path):
    added = [RUNS[0] | {"t": 3}, RUNS[0] | {"model": "c", "t": 2}, RUNS[0] | {"t": 0}]
    report = later(tmp_path, BOARD, {"runs.jsonl": jsonl([*added, *RUNS[::-1]])})
    assert report.history.model_dump()["sources"] == {"runs": {"kept": 4, "added": 2, "backdated": 1}}
    assert "runs: 4 kept, 2 added, 1 more" in run_vac("verify", tmp_path / "new", "--since", tmp_path / "old").stdout


def test_a_place_in_an_array_is_no_part_of_a_row(tmp_path):
    project = BOARD.but('files = "runs.jsonl"', 'files = "runs.json"\nrows = "doc[i]"')
    files = {"runs.json": json.dumps([RUNS[0] | {"t": 0}, *RUNS])}
    assert later(tmp_path, project, files, {"runs.json": json.dumps(RUNS)})
    assert codes(
        later(tmp_path, project.but('order = "t"', 'order = "i"'), files, {"runs.json": json.dumps(RUNS)})
    ) == {"history-rewritten"}


def test_a_summary_may_change_but_a_lookup_or_a_roster_may_not(tmp_path):
    summary = '[sources.said]\nfiles = "said.csv"\nkey = []\ncolumns = { model = "text", score = "number" }\n'
    project = BOARD.but(
        add=summary + '[[surfaces]]\nfrom = "said"\ntable = "board"\n',
        files={"said.csv": "model,score\na,0.625\nb,0.25\n"},
    )
    files = {
        "runs.jsonl": jsonl([*RUNS, RUNS[2] | {"t": 3, "acc": 0.75}]),
        "said.csv": "model,score\na,0.625\nb,0.5\n",
        "models.csv": "model,size\na,8\nb,70\n",
    }
    assert later(tmp_path, project, files)
    with_lookup = project.but('from = "runs"', 'from = "runs"\nlookup = { from = "models", on = ["model"] }')
    with_roster = project.but(
        'files = "runs.jsonl"', 'files = "runs.jsonl"\nroster = { of = "models", on = ["model"] }'
    )
    assert (
        codes(later(tmp_path, with_lookup, files))
        == codes(later(tmp_path, with_roster, files))
        == {"history-rewritten"}
    )


def test_the_real_board_six_days_later_keeps_every_row(tmp_path):
    for name in ("drift-board", "drift-board-outage"):
        project = shutil.copytree(shared("cases", name), tmp_path / name, copy_function=shutil.copyfile)
        project.chmod(0o755)
        shutil.copyfile(shared("cases", "drift-board-outage", "honest.toml"), project / "vac.toml")
        assert vac.bundle(project, tmp_path / f"{name}.zip")
    old, new = tmp_path / "drift-board.zip", tmp_path / "drift-board-outage.zip"
    report = vac.verify(new, since=old)
    assert report, report.refusals
    assert report.history.sources["runs"].model_dump() == {"kept": 540, "added": 74, "backdated": 0}
    backwards = vac.verify(old, since=new)
    assert (codes(backwards), len(backwards.refusals)) == ({"history-rewritten"}, 74)
