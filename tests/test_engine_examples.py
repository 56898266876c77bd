"""Answers worked out by other means, so that the engine and the oracle cannot be wrong together."""

import hashlib
import json
import math
import statistics

import pytest

import naive
from support import CLAIM, build, jsonl

XS = [2.5, -1.25, 0.1, 0.2, 7.0, 0.1, 3.3]


def derive(folder, recipe, rows):
    report = build(folder, f'{CLAIM}publish = ["out"]\n{recipe}', {"runs.jsonl": jsonl(rows)})
    assert report, report.refusals
    manifest = json.loads((folder / "out/vac.json").read_bytes())
    assert naive.canonical(naive.derive(manifest["method"], {"runs": rows})) == naive.canonical(manifest["results"])
    return manifest["results"]


def of_column(folder, formulas, xs):
    recipe = '[sources.runs]\nfiles = "runs.jsonl"\nkey = ["n"]\ncolumns = { n = "int", x = "number" }\n'
    recipe += '[tables.out]\nfrom = "runs"\nby = []\norder = "n"\n'
    recipe += "".join(f'columns.c{index} = "{formula}"\n' for index, formula in enumerate(formulas))
    (row,) = derive(folder, recipe, [{"n": n, "x": x} for n, x in enumerate(xs)])["tables"]["out"]
    return {formula: row[f"c{index}"] for index, formula in enumerate(formulas)}


def test_statistics_agree_with_pythons(tmp_path):
    expected = {
        "mean(x)": statistics.fmean(XS),
        "median(x)": statistics.median(XS),
        "stdev(x)": statistics.stdev(XS),
        "pstdev(x)": statistics.pstdev(XS),
        "stderr(x)": statistics.stdev(XS) / math.sqrt(len(XS)),
        "quantile(x, 0.9)": statistics.quantiles(XS, n=10, method="inclusive")[8],
        "quantile(x, 0.1)": statistics.quantiles(XS, n=10, method="inclusive")[0],
        "exp(mean(ln(abs(x))))": statistics.geometric_mean(map(abs, XS)),
    }
    found = of_column(tmp_path, expected, XS)
    assert {formula: float(value) for formula, value in found.items()} == pytest.approx(expected, rel=1e-14)


def test_exact_answers(tmp_path):
    expected = {
        "sum(x)": "0.3",
        "sum(x) == 0.3": True,
        "sum(x) / 0.45": "0.66666666666666667",
        "last(x) - first(x)": "0.1",
        "last(x, 3)": None,
        "floor(-sum(x))": -1,
        "count() / (count() - 2)": None,
        "sqrt(-sum(x))": None,
        "comb(30 * count(), 30)": "118264581564861424",
        "sum(x) * 1e30": "3" + "0" * 29,
        "1 + count() * 2.5e-17": "1",
        "1 + count() * 7.5e-17": "1.0000000000000002",
        "floor(sqrt(count()) * 1e49)": "14142135623730950488016887242096980785696718753769",
        "floor(exp(count() - 1) * 1e49)": "27182818284590452353602874713526624977572470937000",
        "floor(ln(count()) * 1e50)": "69314718055994530941723212145817656807550013436026",
    }
    assert of_column(tmp_path, expected, [0.1, 0.2]) == expected


def test_a_board_with_its_ledger(tmp_path):
    recipe = """
[values]
least = 0.5
[sources.runs]
files = "runs.jsonl"
key = ["model", "t"]
columns = { model = "text", t = "time", up = "number", score = "int" }
[tables.out]
from = "runs"
exclude.outage = { when = "up < least", reason = "Down." }
by = ["model"]
order = "t"
columns = { now = "last(score)", place = "rank(now)", spent = "observed(sum(score))" }
"""
    runs = [
        ("\U0001f600", "2024-01-01", 0.1, 9),
        ("\uff5e", "2024-01-01", 0.5, 1),
        ("b", "2024-01-02T01:00:00+02:00", 1, 3),
        ("b", "2024-01-01T23:30:00Z", 1, 5),
        ("a", "2024-01-01", 1, 5),
        ("a", "2024-01-02", 0.4, 8),
    ]
    results = derive(tmp_path, recipe, [dict(zip(["model", "t", "up", "score"], run, strict=True)) for run in runs])
    assert results["tables"]["out"] == [
        {"model": "a", "now": 5, "place": 1, "spent": 13},
        {"model": "b", "now": 5, "place": 1, "spent": 8},
        {"model": "\uff5e", "now": 1, "place": 3, "spent": 1},
        {"model": "\U0001f600", "now": None, "place": None, "spent": 9},
    ]
    ledger = results["ledger"]["tables"]["out"]
    lines = '["a","2024-01-02T00:00:00Z","outage"]\n["\U0001f600","2024-01-01T00:00:00Z","outage"]\n'
    assert ledger["excluded_digest"] == "sha256:" + hashlib.sha256(lines.encode()).hexdigest()
    assert ledger["groups"][0] == {
        "key": {"model": "a"},
        "observed": 2,
        "included": 1,
        "excluded": 1,
        "rules": {"outage": 1},
        "latest": {"row": {"t": "2024-01-02T00:00:00Z", "score": 8, "up": "0.4"}, "qualifies": False},
    }
