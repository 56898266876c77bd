"""The CSV reader gives the cells and the line numbers that Python's `csv` does, wherever the blocks are cut."""

import csv
import io
import os
import random
from collections import Counter

import pytest

from random_methods import source
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Dialect, Source
from vac_verifier.refusals import Findings
from vac_verifier.rows.csv_rows import read_csv
from vac_verifier.rows.reading import Input, Wanted

TIMES = int(os.environ.get("VAC_SEEDS", "1"))
PIECES = [
    "a",
    "b",
    "1",
    "é",
    "\U0001f600",
    " ",
    "\t",
    ",",
    ";",
    "|",
    '"',
    "\n",
    "\r",
    "\r\n",
    "\ufeff",
    "\x00",
    "\\",
    "#",
]


def read(data, names, rng, **dialect):
    """Each row with its line, the number of blank rows, and each refusal's site and place."""
    # The first block of a real file is never shorter than a byte-order mark.
    cuts = sorted(rng.sample(range(4, len(data) + 4), min(rng.choice([0, 2, 9, 999]), len(data))))
    blocks = (data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    file = Input("f", {}, "csv", Dialect(file="f", **dialect), filter(None, blocks), Meter(Budget()))
    wanted = Wanted(Source.model_validate(source("f", dict.fromkeys(names, "text"), [])))
    rows, blank, findings = [], 0, Findings(100)
    with findings.attempt():
        for task in read_csv(file, wanted):
            records = task(findings)
            blank += records.passed_over.get("blank_rows", 0)
            if len(records.documents):
                rows += zip(records.lines, records.documents.to_pylist(), strict=True)
    return rows, blank, [args[:2] for args in findings.refused]


def by_python(text, names, delimiter, title_rows):
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines[title_rows:], delimiter=delimiter, strict=True)
    header, rows, blank, refusals = next(reader), [], 0, []
    start = title_rows + reader.line_num
    for cells in reader:
        if not "".join(lines[start : title_rows + reader.line_num]).strip(" \t\r\n" + delimiter):
            blank += 1
        elif len(cells) != len(header):
            refusals.append(("csv-row-width", f"f:{start + 1}"))
        else:
            rows.append((start + 1, {name: cells[header.index(name)] or None for name in names}))
        start = title_rows + reader.line_num
    return rows, blank, refusals


def random_text(rng, header, delimiter):
    def cell(text):
        quoted = rng.random() < 0.2 or set(text) & {delimiter, '"', "\r", "\n"}
        return '"' + text.replace('"', '""') + '"' if quoted else text

    records = [delimiter.join(map(cell, header))]
    for _ in range(rng.randrange(8)):
        width = len(header) if rng.random() < 0.95 else rng.randint(1, 4)
        cells = ["".join(rng.choices(PIECES, k=rng.randrange(4))) for _ in range(width)]
        blank = rng.choice(["", " ", delimiter * rng.randrange(4), " " + delimiter + "\t"])
        records.append(blank if rng.random() < 0.15 else delimiter.join(map(cell, cells)))
    ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
    return "".join(record + rng.choice(ends) for record in records[:-1]) + records[-1] + rng.choice([*ends, ""])


def test_random_files_cut_anywhere():
    seen = Counter()
    for seed in range(1500 * TIMES):
        rng = random.Random(seed)
        delimiter, header = rng.choice(",;\t|"), ["a", *rng.sample(["b", "c", 'two\n"lines"'], rng.randrange(3))]
        rng.shuffle(header)
        names = rng.choice([["a"], [name for name in header if name.isalpha()]])
        titles = rng.choices(['An "odd title\n', "Title\r\n", "A, B\r"], k=rng.choice([0, 0, 1, 2]))
        text = "".join(titles) + random_text(rng, header, delimiter)
        encoding, mark = rng.choice([("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16", ""), ("utf-16-be", "\ufeff")])
        dialect = {"delimiter": delimiter, "title_rows": len(titles)}
        expected = by_python(text, names, **dialect)
        assert read((mark + text).encode(encoding), names, rng, encoding=encoding, **dialect) == expected, (seed, text)
        seen.update(index for index, part in enumerate(expected) if part)
    assert min(seen[index] for index in range(3)) > 100


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("cell", "site"),
    [
        *((cell, "csv-quoting") for cell in (b'x"y', b'"x"y', b'x"y"', b' "x"', b'"x" ', b'"x', b'"x""')),
        (b"\xff", "text-not-utf8"),
    ],
)
def test_a_bad_cell_is_refused_at_its_line(cell, site, end):
    def file(cell):
        return end.join([b"a,b", b'"one', b'two",1', b"2," + cell, b"3,4", b""])

    for seed in range(10):
        assert read(file(b'"x"'), ["a"], random.Random(seed))[2] == []
        assert read(file(cell), ["a"], random.Random(seed))[2] == [(site, "f:4")]
