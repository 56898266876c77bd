"""A small board with an outage, for every test of the daily commands."""

from support import CLAIM, build, jsonl

NASTY = "<script>alert(1)</script>\n::error::x \x1b[2J=cmd() ##[group]"

BOARD = f"""{CLAIM}
publish = ["standings"]
[values]
floor = 0.5
[sources.runs]
files = "runs.jsonl"
key = ["model", "day"]
columns = {{ model = "text", day = "int", acc = "number", reliability = "number" }}
[tables.usable]
from = "runs"
exclude.outage = {{ when = "reliability < floor", reason = "Absent, not wrong." }}
[tables.standings]
from = "usable"
by = ["model"]
order = "day"
columns.accuracy = "last(acc)"
columns.points = "100 * (last(acc) - last(acc, 2))"
columns.verdict = "'new' if points is None else 'down' if points < 0 else 'up'"
"""
RUNS = [
    {"model": "a", "day": 1, "acc": 0.5, "reliability": 1},
    {"model": "a", "day": 2, "acc": 0.75, "reliability": 0.6},
    {"model": "b", "day": 1, "acc": 0.875, "reliability": 1},
    {"model": "b", "day": 2, "acc": 0.025, "reliability": 0.1},
]


def board(folder, recipe=BOARD, runs=RUNS, files=None):
    report = build(folder, recipe, {"runs.jsonl": jsonl(runs), **(files or {})})
    assert report, report.refusals
    return folder / "out"


def assert_stays_text(output):
    assert "<script>alert(1)</script>" in output
    assert "\x1b" not in output
    assert "##[" not in output
    assert not any(line.lstrip().startswith("::") for line in output.splitlines())
