"""Wherever Arrow reads a chunk of JSON Lines, jiter would have accepted it and read the same values."""

import json
import os
import random
from collections import Counter

import pyarrow as pa
import pytest

from random_methods import source
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Source
from vac_verifier.refusals import Findings
from vac_verifier.rows import json_rows
from vac_verifier.rows.reading import Wanted

TIMES = int(os.environ.get("VAC_SEEDS", "1"))
READ = {"n": "int", "x": "number", "s": "text", "ok": "bool", "in": "present"}
WANTED = Wanted(Source.model_validate(source("runs.jsonl", READ, [])))
LINE = (
    b'{"n":%d,"x":0.25,"s":"text","ok":true,"in":{"x":1.5,"s":"deep"},'
    b'"unread":{"x":2,"s":"other","none":null,"list":[{"x":3}],"empty":[]},"none":null,"last":"end"}'
)
NUMBERS = [
    *b"NaN -NaN nan Inf -Inf Infinity -Infinity +1 01 1. .5 - -0 -0.0 1e 1E+2 0x1 1e400 -1e400 1e-400 0e999".split(),
    *b"9007199254740993 9007199254740991 18446744073709551616 0.30000000000000004".split(),
    *b"5e-324 2.4703282292062328e-324".split(),
    *(b"9" * 400, b"9" * 4400, b"9" * 4400 + b"e-4399", b"0." + b"0" * 400 + b"1e401", b"1." + b"0" * 900 + b"1"),
    b"1.00000000000000011102230246251565404236316680908203126",
]
TEXTS = [
    *(b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82", b"\xf0\x9f\x98\x80", b"\xef\xbb\xbf"),
    *(rb"\ud800", rb"\udc00", rb"\ud83d\ude00", rb"\ud83dx", rb"\ud83d\u0041", rb"\ude00\ud83d", rb"\u0000", rb"\u12"),
    *(b"\x00", b"\t", b"\r", b"\x7f", b"}\n{", rb"\x", rb"\/", b"2024-01-01", b"", b"NaN"),
]
OTHERS = [
    *b'null true false True nul truex [] {} [1] [null] [[]] {"x":1} {"x":null,"x":1}'.split(),
    *b'[{"x":1,"x":1}] [1,] {"x":1,}'.split(),
    b"[" * 300 + b"]" * 300,
]
VALUES = [*NUMBERS, *(b'"%s"' % text for text in TEXTS), *OTHERS]
PLACES = [b"0.25", b'"text"', b"true", b"1.5", b'"deep"', b":2", b'"other"', b"null", b":3", b"[]", b'"end"']
KEYS = [b'"x":0.25', b'"x":1.5', b'"x":2', b'"x":3', b'"none":null', b'"empty":[]', b'"last":"end"']
EDGES = [
    b" ",
    b"\r",
    b"\n",
    b"\x00",
    b"\x0c",
    b"\xef\xbb\xbf",
    b",",
    b"null",
    b"{}",
    b" {}",
    b"{",
    b'{"n":',
    b"}",
    b'"',
]
EDGES += [b"1", b"[", b"]", b"//", b"\xe2\x82", b"\n{", b'\n{"s":"']


@pytest.fixture(autouse=True, params=[0, 10**9], ids=["long lines", "short lines"])
def either_way_to_find_line_ends(request, monkeypatch):
    monkeypatch.setattr(json_rows, "_LONG_LINE", request.param)


def edits(line):
    for place in PLACES:
        yield from (line.replace(place, b":" * place.startswith(b":") + value, 1) for value in VALUES)
    for member in KEYS:
        key = member.partition(b":")[0]
        for other in (member, key + b":null", b'"\\u%04x' % key[1] + member[2:], b'"new":1', b'"new":1,"new":1'):
            yield line.replace(member, member + b"," + other, 1)
            yield line.replace(member, other + b"," + member, 1)
        yield from (line.replace(key, key[:-1] + text + b'"', 1) for text in TEXTS)
    for edge in EDGES:
        yield from (edge + line, line + edge, edge, line + edge + line)
    yield from (b"", line.replace(b",", b",\n", 1), line.replace(b'{"x":3}', b'{"x":3}\n{"x":3}'), line[:-1])


def comparable(value):
    """A missing member is null to a column, and 1 is 1.0; but true is not 1."""
    if isinstance(value, dict):
        return {key: comparable(member) for key, member in value.items() if member is not None}
    if isinstance(value, list):
        return "an array"
    return value if isinstance(value, int | float) and not isinstance(value, bool) else json.dumps(value)


def compare_roads(chunk):
    """Which road the chunk took, or `refused`."""
    lines, findings = range(chunk.count(b"\n") + (not chunk.endswith(b"\n"))), Findings(10)
    assert len(chunk) < json_rows.ARROW_FROM_BYTES
    slow = json_rows._records(chunk, lines, "runs.jsonl", WANTED, Meter(Budget()), findings)  # noqa: SLF001
    table = json_rows._by_arrow(chunk, len(lines), WANTED, lambda _: None)  # noqa: SLF001
    if table is None:
        return "refused" if findings else "jiter"
    assert not findings, chunk
    assert slow.lines == lines, chunk
    expected = [{name: document.get(name) for name in READ} for document in slow.documents]
    assert list(map(comparable, table.to_pylist())) == list(map(comparable, expected)), chunk
    return "arrow"


@pytest.mark.parametrize(
    ("row", "joint", "end"), [(0, b"\n", b"\n"), (9, b"\n", b"\n"), (10, b"\n", b""), (10, b"\r\n", b"\r\n")]
)
def test_one_edit_within_or_beyond_the_sampled_lines(row, joint, end):
    lines = [LINE % n for n in range(11)]
    assert compare_roads(joint.join(lines) + end) == "arrow"
    chunks = (joint.join([*lines[:row], edit, *lines[row + 1 :]]) + end for edit in edits(lines[row]))
    roads = Counter(map(compare_roads, chunks))
    assert min(roads[road] for road in ("arrow", "jiter", "refused")) > 50


def test_edits_that_could_hide_each_other():
    rng, choices, roads = random.Random(0), list(edits(LINE % 0)), Counter()
    for _ in range(1500 * TIMES):
        lines = [LINE % n for n in range(11)]
        for row in rng.sample(range(6, 11), rng.choice([0, 1, 2])):
            lines[row] = rng.choice(choices[-90:] if rng.random() < 0.6 else choices)
        chunk = bytearray(b"\n".join(lines) + rng.choice([b"", b"\n"]))
        for _ in range(rng.choice([0, 1, 1, 2])):
            at = rng.randrange(len(chunk) - 400, len(chunk))
            chunk[at : at + rng.randrange(3)] = rng.choices(b'{}[]",:\\\n\r 019.e-\x00\xff', k=rng.randrange(2))
        roads[compare_roads(bytes(chunk))] += 1
    assert min(roads[road] for road in ("arrow", "jiter", "refused")) > 50


def test_floats_are_read_alike():
    rng = random.Random(0)
    for _ in range(20 * TIMES):
        numerals = [b"%d.%de%d" % (rng.randint(-9, 9), rng.getrandbits(99), rng.randint(-330, 14)) for _ in range(500)]
        assert compare_roads(b"".join(b'{"x":%s}\n' % numeral for numeral in numerals)) == "arrow"


def test_a_large_ordinary_chunk_takes_the_arrow_road():
    chunk = b"".join(LINE % n + b"\n" for n in range(500))
    records = json_rows._records(chunk, range(500), "runs.jsonl", WANTED, Meter(Budget()), Findings(10))  # noqa: SLF001
    assert isinstance(records.documents, pa.Table)
    assert records.documents["n"].to_pylist() == list(range(500))


@pytest.mark.parametrize("odd", [b'"none":null,"error":{"code":429}', b'"none":"text"'])
def test_one_line_with_a_field_of_its_own_does_not_slow_its_chunk(odd, monkeypatch):
    monkeypatch.undo()
    lines = [LINE % n for n in range(300)]
    lines[250] = lines[250].replace(b'"none":null,"last"', odd + b',"last"')
    assert compare_roads(b"\n".join(lines)) == "arrow"
    lines[299] = lines[250].replace(odd, odd + b"," + odd)
    assert compare_roads(b"\n".join(lines)) == "refused"
