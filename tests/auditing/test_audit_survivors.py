"""No edit that survives makes a number wrong, and none survives a signature. VAC_SEEDS=N searches N times as far."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from audit_support import judged_audit, make_key

import vac
from support import ROOT, shared
from vac_verifier import verify
from vac_verifier.checks import comparator

TIMES = int(os.environ.get("VAC_SEEDS", "1"))
CASES = ROOT.parent / "shared" / "cases"


def is_honest(recipe):
    answers = recipe.with_name("expected.json" if recipe.stem == "vac" else f"{recipe.stem}.expected.json")
    return json.loads(answers.read_bytes())["verdict"] == "verified"


RECIPES = [
    *sorted(ROOT.glob("bundles/*/vac.toml")),
    ROOT / "assurance.toml",
    *(sorted(filter(is_honest, CASES.glob("*/*.toml"))) or [CASES / "missing/vac.toml"]),
]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda path: "/".join(path.parts[-3:]))
def test_survivors_leave_every_number_true_and_a_signature_leaves_none(recipe, tmp_path, monkeypatch):
    if recipe.is_relative_to(CASES):
        shared("cases", recipe.relative_to(CASES))
    if any("probe" in each for each in tomllib.loads(recipe.read_text("utf-8")).get("assumptions", {}).values()):
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        recipe = shutil.copytree(recipe.parent, tmp_path / "project") / recipe.name
        assert vac.probe(recipe)
    key, signers = make_key(tmp_path)
    assert vac.bundle(recipe, tmp_path / "out", key=key)

    for seed in range(TIMES):
        report, objections = judged_audit(tmp_path / "out", seed=seed, edits=18)
        assert (objections, report.tried, report.signature_removed) == ([], 18, True)
        signed = vac.audit(tmp_path / "out", seed=seed, edits=6, signers=signers)
        assert (signed.survivors, signed.crashes, signed.refused) == ([], [], 6)


@pytest.mark.parametrize(
    ("module", "check", "stand_in", "objection"),
    [
        (verify, "check_results", None, "the manifest differs"),
        (comparator, "agrees", True, "the shown value differs"),
    ],
)
def test_the_search_finds_a_check_that_is_missing(module, check, stand_in, objection, tmp_path, monkeypatch):
    assert vac.bundle(ROOT / "bundles/drift-board", tmp_path / "out")
    monkeypatch.setattr(module, check, lambda *_: stand_in)
    _, objections = judged_audit(tmp_path / "out", edits=40)
    assert any(each.startswith(objection) for each in objections)
