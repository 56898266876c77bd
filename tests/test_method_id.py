"""The method id stays the same for new data and new prose, and for nothing else."""

import hashlib

import pytest
from canonicaljson import encode_canonical_json

import vac
from refusals.case import BOARD, RUNS, manifest_of, put
from support import jsonl, sites

PROJECT = BOARD.but("publish =", 'protected = "grader.py"\npublish =').but(
    "A claim.",
    "It scores {board[a].score}.",
    add='[[surfaces]]\nfiles = "*.md"\ntext = "Floor: {floor:.0f}"\n',
    files={"grader.py": "strict = True\n", "a.md": "Floor: 1 or Floor: 1\n"},
)
PROJECT = PROJECT.but("floor = 0.5", "floor = 0.6")
SAME = {
    "new rows": PROJECT.but(files={"runs.jsonl": jsonl([*RUNS, RUNS[0] | {"t": 3}])}),
    "new file name": PROJECT.but("runs.jsonl", "new.jsonl", files={"new.jsonl": jsonl(RUNS)}),
    "new dialect": PROJECT.but(files={"models.csv": "model;size\na;7\n"}),
    "new copy": PROJECT.but(files={"b.md": "Floor: 1"}),
    "title": PROJECT.but('"Test"', '"Another"'),
    "statement": PROJECT.but("It scores", "{board[a].score} is"),
    "reason": PROJECT.but("Rate limits.", "Outages."),
    "attachment": PROJECT.but("publish =", 'attachments = "log"\npublish =', files={"log": ""}),
    "spelling": PROJECT.but("rel < floor", "(rel<floor)").but("floor = 0.6", "floor = 6e-1 # a comment"),
}
CHANGED = {
    "floor": PROJECT.but("floor = 0.6", "floor = 0.7"),
    "rule": PROJECT.but("rel < floor", "rel <= floor"),
    "path": PROJECT.but('acc = "number"', 'acc = { type = "number", at = "row.rel" }'),
    "key": PROJECT.but('key = ["model", "t"]', "key = []"),
    "absent": PROJECT.but('key = ["model"]', 'key = ["model"]\nabsent = "Lost."'),
    "formula": PROJECT.but("mean(acc)", "max(acc)"),
    "order": PROJECT.but('order = "t"', 'order = "acc"'),
    "surface": PROJECT.but("Floor: {floor", "or Floor: {floor"),
    "placeholder": PROJECT.but("board[a]", "board[b]"),
    "format": PROJECT.but(".score}", ".score:.0f}"),
    "protected file": PROJECT.but(files={"grader.py": "strict = False\n"}),
    "protection": PROJECT.but("protected =", "attachments ="),
}


@pytest.fixture
def original(tmp_path):
    return vac.verify(PROJECT.bundle(tmp_path / "original"))


@pytest.mark.parametrize("change", SAME)
def test_what_keeps_the_id(change, original, tmp_path):
    report = vac.verify(SAME[change].bundle(tmp_path / "new"), method=original.method)
    assert report
    assert report.method == original.method
    assert (report.bundle == original.bundle) == (change == "spelling")


@pytest.mark.parametrize("change", CHANGED)
def test_what_changes_the_id(change, original, tmp_path):
    report = vac.verify(CHANGED[change].bundle(tmp_path / "new"), method=original.method)
    assert sites(report) == {"method-differs"}
    assert report.method in report.refusals[0].message


@pytest.mark.parametrize("demand", ["", "sha256:"])
def test_a_demand_is_never_met_by_a_prefix(demand, tmp_path):
    assert sites(vac.verify(PROJECT.bundle(tmp_path), method=demand)) == {"method-differs"}


def test_a_demand_that_cannot_be_evaluated_is_not_met(original, tmp_path):
    put("format", "other")(tmp_path / "original")
    assert sites(vac.verify(tmp_path / "original", method=original.method)) == {"manifest-format", "method-differs"}


def test_the_ids_are_those_of_the_specification(original, tmp_path):
    def digest(data):
        return hashlib.sha256(data).hexdigest()

    method = manifest_of(tmp_path / "original")["method"]
    for part in [*method["sources"].values(), *method["surfaces"]]:
        del part["files"]
    method["tables"]["board"]["exclude"]["outage"]["reason"] = True
    covered = {
        "format": "vac-bundle/1",
        "method": method,
        "placeholders": ["{board[a].score}"],
        "protected": [["evidence/grader.py", digest(b"strict = True\n")]],
    }
    assert original.method == "sha256:" + digest(encode_canonical_json(covered))
    assert original.bundle == "sha256:" + digest((tmp_path / "original/vac.json").read_bytes())
