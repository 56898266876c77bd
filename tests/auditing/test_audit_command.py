"""`vac audit` and `vac.audit`: options, exit codes, and what is left alone."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import tempfile

import pytest
from audit_support import make_key, only
from click.testing import CliRunner

import vac
from support import CLAIM, ROOT, build, codes, forge, jsonl
from vac.auditing import run
from vac.cli import commands
from vac_verifier import verify

NASTY = "\x1b[2J\n::error::x ##[group]"
RECIPE = f"""{CLAIM}
publish = ["mean"]
attachments = ["notes.txt"]
[sources.runs]
files = "runs.jsonl"
key = ["id"]
columns = {{ id = "int", score = "number" }}
[tables.mean]
from = "runs"
by = []
columns.score = "mean(score)"
[[surfaces]]
files = "README.md"
text = "mean {{mean.score:.2f}}"
"""
FILES = {
    "runs.jsonl": jsonl([{"id": n, "score": n / 2, "cost": 7, NASTY: NASTY} for n in (0, 1)]),
    "README.md": "mean 0.25\nbest 90\n",
    "notes.txt": "Notes.",
}


@pytest.fixture
def bundle(tmp_path):
    assert build(tmp_path, RECIPE, FILES)
    return tmp_path / "out"


def command(*arguments):
    result = CliRunner().invoke(commands, ["audit", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.stdout


def test_the_seed_alone_decides_and_the_original_is_left_alone(bundle, tmp_path, monkeypatch):
    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in bundle.rglob("*") if path.is_file()}

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before, report = state(), vac.audit(bundle, edits=20)
    assert (state(), list(scratch.iterdir())) == (before, [])
    assert report.tried == report.refused + len(report.survivors) == 20 < report.edits
    assert [each.size for each in report.survivors] == sorted(each.size for each in report.survivors) != []
    assert report.not_edited == ["notes.txt: no source or surface reads it"]
    assert vac.audit(bundle, edits=20, seed=1).targets != report.targets
    for form in ("out.zip", "out.tar.gz"):
        vac.bundle(tmp_path / "project", tmp_path / form)
        assert vac.audit(tmp_path / form, edits=20) == report
    # Another process orders its sets in another way.
    other = subprocess.run(
        [sys.executable, "-m", "vac", "audit", bundle, "--edits", "20", "--json"], capture_output=True, check=False
    )
    assert (other.returncode, vac.AuditReport.model_validate_json(other.stdout)) == (3, report)


def test_the_view_names_what_nothing_binds(bundle):
    status, text = command(bundle, "--edits", 120, "--all")
    sections = {section.split("\n")[0]: section for section in text.split("\n\n")}
    numbers = sections["Numbers on a surface that nothing binds: every change that was tried survives"]
    assert (status, "line 2 number 1 (90 -> " in numbers, "line 1" in numbers) == (3, True, False)
    unread = sections["Fields that no source reads"]
    assert ("cost" in unread, "score" in unread) == (True, False)
    assert "Tried 120 of " in text
    assert "\\x1b" in text or "\\u001b" in text
    assert not re.search(r"\x1b|##\[|^\s*::", text, re.MULTILINE)


def test_what_a_reader_sees_and_what_a_method_id_binds(bundle, monkeypatch):
    only(monkeypatch, lambda edit: edit.field.name in {"claim.scope", "method.surfaces[i]", "doc.cost"})
    prose, unread = ("claim.scope", True, "claim"), ("doc.cost", False)
    for method, more in ((vac.verify(bundle).method, set()), (None, {("method.surfaces[i]", True, "cells")})):
        survivors = vac.audit(bundle, method=method).survivors
        assert {(each.field, each.report_changed, *each.changed) for each in survivors} == {prose, unread, *more}


def test_an_earlier_bundle_binds_the_keys(bundle, monkeypatch):
    only(monkeypatch, lambda edit: edit.field.name == "doc.id")
    assert any(each.number for each in vac.audit(bundle).survivors)
    assert not any(each.number for each in vac.audit(bundle, since=bundle).survivors)


def test_a_signature_binds_only_for_a_reader_who_demands_it(bundle, tmp_path):
    key, signers = make_key(tmp_path)
    status, text = command(bundle, "--signers", signers, "--json")
    assert (status, [each["code"] for each in json.loads(text)["refusals"]]) == (1, ["signer-unknown"])
    vac.sign(bundle, key)
    status, text = command(bundle, "--edits", 15, "--signers", signers)
    assert (status, "NONE SURVIVED of the 15 edits" in text) == (0, True)
    status, text = command(bundle, "--edits", 15)
    assert (status, "signature was removed" in text) == (3, True)


def test_the_search_finds_a_signature_that_is_about_anything(bundle, tmp_path, monkeypatch):
    key, signers = make_key(tmp_path)
    vac.sign(bundle, key)
    monkeypatch.setattr("vac_verifier.checks.signature._is_about", lambda *_: True)
    assert vac.audit(bundle, edits=15, signers=signers).survivors


def test_a_bundle_that_does_not_verify_is_refused_with_its_reasons(bundle):
    assert command(bundle, "--limit", "rows=1")[0] == 1
    forge(bundle, files={"README.md": "mean 0.99\n"})
    report = vac.audit(bundle)
    assert (bool(report), report.verdict, codes(report), report.tried) == (False, "refused", {"surface-mismatch"}, 0)
    status, text = command(bundle)
    assert (status, "surface-mismatch" in text) == (1, True)


def test_a_crash_is_a_finding_and_no_refusal(bundle, monkeypatch):
    check, honest = verify.check_results, json.loads((bundle / "vac.json").read_bytes())["results"]
    monkeypatch.setattr(verify, "check_results", lambda said, *rest: check(said, *rest) if said == honest else 1 / 0)
    report = vac.audit(bundle, edits=30)
    assert {each.error for each in report.crashes} == {"ZeroDivisionError('division by zero')"}
    assert report.refused == 30 - len(report.survivors) - len(report.crashes)
    status, text = command(bundle, "--edits", 30)
    assert (status, "ZeroDivisionError" in text) == (4, True)


def test_the_default_bound_shrinks_with_the_bundle(bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_WORK", 40_000_000)
    assert build(tmp_path, RECIPE, FILES | {"notes.txt": "x" * 3_000_000}, out="large")
    assert vac.audit(bundle).tried > vac.audit(tmp_path / "large").tried == 12


def test_what_cannot_be_audited(bundle, tmp_path):
    with pytest.raises(vac.VacError, match="missing"):
        vac.audit(tmp_path / "missing")
    with pytest.raises(vac.VacError, match="at least one"):
        vac.audit(bundle, edits=0)


def test_an_older_format_cannot_be_audited(tmp_path):
    old = runpy.run_path(ROOT / "tests/vac0/builders.py")["rows"]().write(tmp_path / "old")
    with pytest.raises(vac.VacError, match="no method to audit"):
        vac.audit(old)


def test_no_probe_is_run_and_its_id_is_pinned_again(tmp_path, monkeypatch):
    project = shutil.copytree(ROOT / "bundles/cache-premise", tmp_path / "project")
    recipe = project / "vac.toml"
    recipe.write_text(recipe.read_text().replace('"python"', json.dumps(sys.executable)))
    assert vac.probe(project)
    assert vac.bundle(project, tmp_path / "out")
    only(monkeypatch, lambda edit: edit.field.name.endswith(".probe.ttl"))
    monkeypatch.setattr(subprocess, "Popen", None)
    report = vac.audit(tmp_path / "out")
    assert (report.crashes, {each.changed[0] for each in report.survivors}) == ([], {"assumptions"})
    assert codes(vac.audit(tmp_path / "out", at="2999-01-01")) == {"assumption-expired"}
