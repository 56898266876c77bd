"""The command line, and the code of docs/registry.md."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from registry_support import OTHER_METHOD, id_of, objects

import vac
from support import ROOT, run_vac
from vac.cli import commands


@pytest.fixture
def run(registry):
    def run(command, *arguments):
        words = ["registry", command, registry.path, *arguments]
        result = CliRunner().invoke(commands, [*map(str, words)], catch_exceptions=False)
        return result.exit_code, result.stdout

    return run


def test_submit_exits_0_only_on_acceptance(run, owner, keyless):
    bundle = owner.bundle(1)
    submissions = {
        "accepted": bundle,
        "pending": owner.without(bundle, "evidence/runs.jsonl"),
        "refused": keyless.bundle(1),
    }
    for status, path in submissions.items():
        code, output = run("submit", path, "--name", status, "--json")
        printed, is_accepted = json.loads(output), status == "accepted"
        assert (code, printed["status"], printed["refusals"] == []) == (1 - is_accepted, status, is_accepted)
        assert run("submit", path, "--name", status)[1].startswith(f"{status.upper()} {status}\n")
    listed = [
        (each["name"], each["status"], each["bundle"])
        for each in map(json.loads, run("list", "--json")[1].splitlines())
    ]
    assert listed == [
        ("accepted", "accepted", id_of(bundle)),
        ("pending", "pending", None),
        ("refused", "refused", None),
    ]
    assert "evidence/runs.jsonl" in run("show", "pending")[1]


def test_the_operators_commands(run, registry, owner, stranger, tmp_path):
    assert run("submit", owner.bundle(1), "--name", "acme")[0] == 0
    (public := tmp_path / "key.pub").write_text(f"{stranger.public} a comment\n")
    assert stranger.fingerprint in run("hand-over", "acme", "--key", public, "--reason", "Sold.")[1]
    changed = stranger.bundle(2, OTHER_METHOD)
    assert run("submit", changed, "--name", "acme")[0] == 1
    assert "latest submission refused" in run("list")[1]
    assert "Latest submission" in run("show", "acme")[1]
    assert run("consent", "acme", id_of(changed), "--reason", "Fairer.")[0] == 0
    assert "The operator consented." in run("submit", changed, "--name", "acme")[1]
    number = json.loads(run("challenge", "acme", "--reason", "\x1b[2J\nACCEPTED forged", "--json")[1])["id"]
    assert run("resolve", number, "invalidated", "--reason", "Invented.")[0] == 0
    for output in (run("show", "acme")[1], run("log")[1]):
        assert r"\x1b[2J\nACCEPTED forged" in output
    assert json.loads(run("show", "acme", "--json")[1])["entry"]["status"] == "refused"
    assert run("export", "acme", "-o", tmp_path / "out.zip")[0] == 0
    assert id_of(tmp_path / "out.zip") == id_of(changed)
    assert (run("check")[0], run("site", "-o", tmp_path / "site")[0]) == (0, 0)
    for path in objects(registry):
        path.write_bytes(b"rot")
    assert (run("check")[0], run("site", "-o", tmp_path / "site")[0]) == (1, 2)


def test_what_cannot_run_exits_2(registry):
    result = run_vac("registry", "submit", registry.path, "nowhere", "--name", "acme", "--json")
    assert (result.returncode, result.stdout, result.stderr) == (2, "", "vac: nowhere: No such file or directory.\n")


@pytest.mark.skipif(not (shutil.which("ssh-keygen") and shutil.which("sh")), reason="the page uses both")
def test_the_docs_lead_from_nothing_to_a_published_board(tmp_path):
    docs = (ROOT / "docs/registry.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "bundles/drift-board", tmp_path / "bundles/drift-board")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    programs, outputs = {"sh": ["sh", "-e", "-c"], "python": [sys.executable, "-c"]}, ""
    for language, code in re.findall(r"^```(sh|python|toml)\n(.*?)^```", docs, re.DOTALL | re.MULTILINE):
        if language == "toml":
            vac.Policy.parse(code.encode())
        elif "distributed" in code and not (os.environ.get("CI") or importlib.util.find_spec("distributed")):
            continue
        else:
            done = subprocess.run(
                [*programs[language], code], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, done.stdout + done.stderr
            outputs += done.stdout
    assert "ACCEPTED example-lab" in outputs
    assert json.loads((tmp_path / "public/entries/example-lab/badge.json").read_text())["message"] == "accepted"
    assert len([*(tmp_path / "public/boards").iterdir()]) == 1
