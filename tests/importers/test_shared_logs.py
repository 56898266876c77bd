import json
import shutil

import pytest
from publishing import STATED, assert_mismatch, bundled, edit, underived, verified

import vac
from support import codes, shared
from vac.importers import init
from vac_verifier.bundle.zips import zipfile


def without_recipe(case, tmp_path):
    folder = tmp_path / case
    shutil.copytree(
        shared("cases", case), folder, ignore=shutil.ignore_patterns("*.toml"), copy_function=shutil.copyfile
    )
    folder.chmod(0o700)
    return folder


def in_json(name, change):
    def apply(folder):
        document = json.loads((folder / name).read_bytes())
        change(document)
        (folder / name).write_text(json.dumps(document))

    return apply


def change_helm(rows):
    stat = next(stat for stat in rows[0]["stats"] if stat["name"]["name"] == "exact_match")
    stat["mean"] = 1 - stat["mean"]


def change_inspect(folder):
    (path,) = folder.glob("*.eval")
    with zipfile.ZipFile(path) as archive:
        members = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    members["samples/q1_epoch_1.json"]["scores"]["answer"]["value"] = "I"
    with zipfile.ZipFile(path, "w") as archive:
        for name, document in members.items():
            archive.writestr(name, json.dumps(document))


CHANGES = {
    "lmeval-generated-groups": lambda folder: edit(next(folder.glob("samples_arith_mul*")), '"acc": 0.0', '"acc": 1.0'),
    "inspect-generated-epochs": change_inspect,
    "promptfoo-cost": in_json("results.json", lambda log: log["results"]["results"][0].update(score=1)),
    "helm-gpt2": in_json("mmlu/per_instance_stats.json", change_helm),
    "junit-pulsar": lambda folder: edit(folder / "pulsar-test-report.xml", "<skipped />", ""),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_real_log_verifies_until_one_score_is_changed(tmp_path, case):
    folder = without_recipe(case, tmp_path)
    assert underived(verified(folder))
    assert vac.verify(tmp_path / f"{case}-bundle")
    CHANGES[case](folder)
    assert_mismatch(bundled(folder))


def test_infinite_rows_are_refused_with_the_way_to_declare_them(tmp_path):
    folder = without_recipe("lmeval-polymer-infinity", tmp_path)
    (note,) = init(folder, **STATED).notes
    report = bundled(folder)
    assert codes(report) == {"row-invalid"}
    assert ['null = ["Infinity"]' in refusal.hint for refusal in report.refusals] == [True] * 17
    assert "17 of 24 rows" in note
