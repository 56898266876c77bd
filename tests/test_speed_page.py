"""docs/speed.md shows what the runs under docs/speed/ give."""

import csv
import re
import shutil

import pytest

import vac
from support import ROOT, codes


@pytest.fixture
def docs(tmp_path):
    return shutil.copytree(ROOT / "docs", tmp_path / "docs")


@pytest.fixture
def figures(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return __import__("figures")


def runs(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def retime(figures, path, name, seconds):
    """Replace one measurement's runs, as the benchmark does."""
    rows = runs(path)
    new = [row | {"seconds": seconds(row), "scale": 1} for row in rows if row["name"] == name]
    figures.replace_rows(path, new, [row["name"] for row in rows])


def test_the_page_agrees_with_the_runs():
    report = vac.bundle(ROOT / "docs/speed.toml", check=True)
    assert report, report.refusals


def test_the_readme_repeats_the_headline_figures():
    ratios = vac.bundle(ROOT / "docs/speed.toml", check=True).tables["ratios"]
    rows = {row["name"]: row for row in ratios if row["against"] == "baseline.py"}
    headline = (rows[f"{name}/targets"] for name in ("narrow", "csv", "wide", "irregular"))
    expected = [
        f"| {float(r['ms']) / 1000:.1f} s | {float(r['ratio']):.1f} | {float(r['peak']):.0f} MB |" for r in headline
    ]
    assert re.findall(r"\| \S+ s \|.*", (ROOT / "README.md").read_text(encoding="utf-8")) == expected


@pytest.mark.parametrize(("file", "name"), [("compared.csv", "narrow/targets"), ("sized.csv", "groups/verify")])
def test_new_runs_are_refused_until_the_page_is_rewritten(docs, figures, file, name):
    path = docs / "speed" / file
    others = [row for row in runs(path) if row["name"] != name]
    retime(figures, path, name, lambda row: 3 * float(row["seconds"]))
    assert [row for row in runs(path) if row["name"] != name] == others
    assert codes(vac.bundle(docs / "speed.toml", check=True)) == {"surface-mismatch"}
    figures.rewrite_page(docs)
    assert vac.bundle(docs / "speed.toml", check=True)


@pytest.mark.parametrize(("verify", "verdicts"), [(1, ("met", "missed")), (2, ("met", "met")), (3, ("missed", "met"))])
def test_targets_are_judged_in_their_own_direction(docs, figures, verify, verdicts):
    times = {"baseline.py": 9, "vac verify bundle": verify}
    retime(figures, docs / "speed/compared.csv", "narrow/targets", lambda row: times.get(row["program"], 4))
    figures.rewrite_page(docs)
    ratios = vac.bundle(docs / "speed.toml", check=True).tables["ratios"]
    found = {row["against"]: row["verdict"] for row in ratios if row["name"] == "narrow/targets"}
    assert (found["baseline.py"], found["vac verify bundle"]) == verdicts
