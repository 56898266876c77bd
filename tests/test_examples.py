"""The worked examples under bundles/."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vac
from support import ROOT, codes

EXAMPLES = ROOT / "bundles"


def test_the_generator_gives_the_committed_files(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "generate.py", tmp_path], check=True)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) > 3
    for path in written:
        assert path.read_bytes() == (EXAMPLES / path.relative_to(tmp_path)).read_bytes()


@pytest.mark.parametrize("name", ["first", "drift-board", "agent-cost"])
def test_example_verifies_and_says_that_it_is_synthetic(name, tmp_path):
    report = vac.bundle(EXAMPLES / name, tmp_path / "out")
    assert report, report.refusals
    assert "synthetic" in report.claim.title


def test_the_drift_board_has_one_outage_and_two_copies_of_its_floor(tmp_path):
    report = vac.bundle(EXAMPLES / "drift-board", tmp_path / "out")
    groups = report.ledger.tables["standings"].groups
    assert [group.key["model"] for group in groups if not group.latest.qualifies] == ["birch-pro"]
    assert {cell.file for cell in report.cells if cell.column == "floor"} == {"board.py", "index.html", "vac.json"}


def test_a_third_cache_key_fails_the_probe_while_the_sentence_still_reads_true(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    project = shutil.copytree(EXAMPLES / "cache-premise", tmp_path / "project")
    assert vac.probe(project)
    assert [each.status for each in vac.bundle(project, tmp_path / "out").assumptions] == ["attested", "unbound"]
    cache = project / "cache.py"
    cache.write_text(cache.read_text().replace('"model"]', '"model", "locale"]'))
    assert codes(vac.probe(project)) == {"assumption-falsified"}
    assert codes(vac.bundle(project, tmp_path / "out")) == {"assumption-falsified"}


def test_agent_cost_includes_the_abandoned_runs(tmp_path):
    lines = (EXAMPLES / "agent-cost/runs/hasty.jsonl").read_text().splitlines()
    runs = [json.loads(line) for line in lines]
    accepted = sum(run["outcome"] == "accepted" for run in runs)
    report = vac.bundle(EXAMPLES / "agent-cost", tmp_path / "out")
    assert float(report.tables["agents"][1]["cost_per_task"]) == pytest.approx(sum(r["cost"] for r in runs) / accepted)
    assert report.ledger.tables["agents"].groups[1].excluded == sum(r["outcome"] == "abandoned" for r in runs) > 0
