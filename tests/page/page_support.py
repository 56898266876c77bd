"""Small bundles for the page's tests, and a reader of what a page shows."""

import html
import re
from xml.etree import ElementTree as ET

from support import CLAIM, build, jsonl
from vac.api import examine_bundle

HOSTILE = ["<script>alert(1)</script>", "=cmd()", "two\nlines", '"><img src=x onerror=alert(2)>', "$x^2$ {{7*7}}"]

RUNS = """
[values]
floor = 0.5

[sources.runs]
files = "runs.jsonl"
key = ["model", "t"]
columns = { model = "text", t = "int", acc = "number?", answered = "number" }
"""

BOARD = """
[tables.board]
from = "runs"
exclude.outage = { when = "answered < floor", reason = "Rate-limited." }
by = ["model"]
order = "t"
columns = { score = "mean(acc)", spread = "stderr(acc)" }
"""


def runs(*answered, model="m"):
    return [{"model": model, "t": t, "acc": (t % 4 + 1) / 8, "answered": share} for t, share in enumerate(answered)]


def examine(folder, rows, tables=BOARD, sources=RUNS, claim=CLAIM):
    """The bundle is `folder/out`, and publishes the table `board`."""
    report = build(folder, f'{claim}publish = ["board"]\n{sources}{tables}', {"runs.jsonl": jsonl(rows)})
    assert report, report.refusals
    return examine_bundle(folder / "out")


def hostile(folder):
    """Hostile text as names, as the claim, as a reason, and as the labels of an axis."""
    attack = "<script>alert(3)</script>"
    rows = [row | {"t": f"{attack}{row['t']}"} for name in [*HOSTILE, "w" * 300] for row in runs(1, 1, 0, model=name)]
    claim = CLAIM.replace("Test", "</title><script>alert()</script>").replace("Invented rows.", attack)
    return examine(folder, rows, BOARD.replace("Rate-limited.", attack), RUNS.replace('"int"', '"text"'), claim)


def words(page):
    body = re.sub(r"</(?:th|td|dt)>", " ", page.partition("<body>")[2])
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


def drawings(page):
    """By the quantity or the column that each shows."""
    found = {}
    for svg in map(ET.fromstring, re.findall(r"<svg.*?</svg>", page)):
        found.setdefault(re.split(" over |: ", svg.get("aria-label"))[0], []).append(svg)
    return found


def _reader(svg, axis):
    """From pixels to values, by the labels of the axis, as a person would read them."""
    ticks = [
        (float(tick.find("text").text), _vertices(tick.find("path"))[0][axis == "y"])
        for group in svg.iter("g")
        if group.get("class", "").startswith(f"axis {axis}")
        for tick in group
    ]
    (low, start), (high, end) = ticks[0], ticks[-1]
    return lambda pixel: round(low + (pixel - start) / (end - start) * (high - low), 2)


def _vertices(shape):
    if shape.tag == "circle":
        return [(float(shape.get("cx")), float(shape.get("cy")))]
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", shape.get("d"))]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def read_off(svg, kind, axis, tag="path"):
    """For each shape of this kind, the values of its vertices on one axis."""
    shapes = [shape for group in svg.iter("g") if group.get("class") == kind for shape in group.iter(tag)]
    return [[_reader(svg, axis)(vertex[axis == "y"]) for vertex in _vertices(shape)] for shape in shapes]
