"""The bundles that were really published."""

import json
import shutil

import vac
from support import shared
from vac.vac0.recipe import write_recipe
from vac0.builders import verify


def test_each_gives_the_codes_of_the_reference():
    verdicts = json.loads(shared("vac0", "verdicts.json").read_bytes())
    assert len(verdicts) >= 16
    reports = {name: verify(shared("vac0", "bundles", name)) for name in verdicts}
    assert {name: [refusal.code for refusal in report.refusals] for name, report in reports.items()} == verdicts
    assert {name for name, report in reports.items() if report} == {name for name in verdicts if not verdicts[name]}


def test_the_board_with_an_unpublished_floor_is_incomplete_and_not_wrong():
    refusals = verify(shared("vac0", "bundles", "model-drift-6804cb3")).refusals
    assert [refusal.kind for refusal in refusals] == ["incomplete"] * 14
    assert all("reliability floor" in refusal.hint for refusal in refusals)


def test_the_example_converts_with_the_same_numbers(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    for file in shared("vac0", "bundles", "example-outsider").iterdir():
        shutil.copyfile(file, folder / file.name)
    old = verify(folder)
    new = vac.bundle(write_recipe(folder), tmp_path / "new")
    assert new
    assert new.tables["results"] == old.tables["results"]
