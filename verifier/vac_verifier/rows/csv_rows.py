"""CSV. Arrow splits the cells, all as text, once the quoting is known to be sound."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from vac_verifier.arrays import TRUE
from vac_verifier.budget import STEPS_PER_FAULT
from vac_verifier.refusals import Findings, Refused, did_you_mean
from vac_verifier.rows.reading import (
    LONG_CHUNK,
    Input,
    LargeTask,
    Records,
    Task,
    Wanted,
    as_utf8,
    check_longest,
    check_utf8,
    line_feeds,
    whole_lines,
)
from vac_verifier.values import quote

_RECORD = re.compile(rb'(?!\Z)(?:[^"\r\n]++|"[^"]*+")*+(?:\r\n?|\n|\Z)')
_QUOTED = re.compile(rb'"[^"]*+"')


def folded(header: str) -> str:
    """A header without its case, and with `_` for each run of spaces and hyphens."""
    return "_".join(re.split(r"[\s_-]+", unicodedata.normalize("NFC", header).strip().casefold()))


def read_csv(file: Input, wanted: Wanted) -> Iterator[Task]:
    line = file.dialect.title_rows + 1
    chunks = (_weighed(chunk, file) for chunk in whole_lines(_below_title(file), file, quoted=True))
    if not (first := next(chunks, b"")):
        return
    header = match[0] if (match := _RECORD.match(first)) else first
    check_longest(header, _RECORD.findall, file)
    reader = _Reader(file, wanted, header, line)
    yield lambda _: Records([], passed_over={"title_rows": file.dialect.title_rows})
    line += _count_lines(header)
    for chunk in filter(None, chain([first[len(header) :]], chunks)):
        check_longest(chunk, _RECORD.findall, file)
        lines = range(line, line + _count_lines(chunk))
        yield (LargeTask if len(chunk) > LONG_CHUNK else partial)(reader.records, chunk, lines)
        line = lines.stop


def _weighed(chunk: bytes, file: Input) -> bytes:
    if len(chunk) > LONG_CHUNK:
        # One character beyond ASCII can make Python's copies of a cell four times as large.
        wide = 0 if chunk.isascii() else len(chunk) // 4
        file.meter.hold(wide + sum(map(chunk.count, (file.dialect.delimiter.encode(), b'"', b"\r"))), file.name)
    return chunk


def _below_title(file: Input) -> Iterator[bytes]:
    left = file.dialect.title_rows
    for chunk in whole_lines(as_utf8(file), file) if left else as_utf8(file):
        if left:
            file.meter.hold(_count_lines(chunk), file.name)
            lines = chunk.splitlines(keepends=True)
            yield b"".join(lines[left:])
            left = max(left - len(lines), 0)
        else:
            yield chunk


def _count_lines(data: bytes) -> int:
    lone_returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return line_feeds(data) + lone_returns + (not data.endswith((b"\n", b"\r")))


class _Reader:
    def __init__(self, file: Input, wanted: Wanted, header: bytes, line: int) -> None:
        self._name, self._delimiter, self._meter = file.name, file.dialect.delimiter.encode(), file.meter
        inside = rb"[^%s\r\n]" % self._delimiter
        self._sound = re.compile(rb'(?:[^"]*+(?<!%s)"[^"]*+(?:""[^"]*+)*+"(?!%s))*+[^"]*+' % (inside, inside))
        self._check(header, line)
        self._width = self._count_cells(header)
        file.meter.charge("steps", 60 * self._width, file.name)
        # Arrow takes kilobytes for a column, however short.
        file.meter.hold(300 * self._width, file.name)
        self._read = {str(index): str(index) for index in range(self._width)}
        headers = [column[0].as_py() or "" for column in self._split(header).columns]
        spell = folded if file.dialect.headers == "folded" else str
        places = {spell(text): str(index) for index, text in enumerate(headers)}
        where = f"{file.name}:{line}"
        for text, times in Counter(map(spell, headers)).items():
            if text and times > 1:
                raise Refused("csv-repeated-header", where, f"The header has {quote(text)} {times} times.")
        for name in wanted.required:
            if spell(name) not in places:
                raise Refused(
                    "csv-column-missing", where, f"The header lacks {quote(name)}.", did_you_mean(name, headers)
                )
        self._read = {name: places[spell(name)] for name in wanted.names if spell(name) in places}
        if wanted.everything or not self._read:
            self._read |= {
                text: places[spell(text)] for text in headers if places[spell(text)] not in self._read.values()
            }

    def _check(self, chunk: bytes, line: int) -> None:
        check_utf8(chunk, self._name, line, cr_ends_line=True)
        if b'"' in chunk and (sound := self._sound.match(chunk)) and sound.end() < len(chunk):
            where = f"{self._name}:{line + _count_lines(chunk[: sound.end() + 1]) - 1}"
            raise Refused("csv-quoting", where, "A double quote is not closed, or does not enclose a whole cell.")

    def _count_cells(self, record: bytes) -> int:
        return _QUOTED.sub(b"", record).count(self._delimiter) + 1

    def _split(self, chunk: bytes) -> pa.Table:
        # The line in front keeps Arrow from dropping a byte-order mark that belongs to a cell.
        data = b"\n" + chunk + (b"" if chunk.endswith((b"\r", b"\n")) else b"\n")
        places = list(dict.fromkeys(self._read.values()))
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=len(data),
                skip_rows=1,
                column_names=list(map(str, range(self._width))),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter.decode(), newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                include_columns=places,
                column_types=dict.fromkeys(places, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        return pa.table({name: table[place] for name, place in self._read.items()})

    def records(self, chunk: bytes, lines: range, findings: Findings) -> Records:
        self._check(chunk, lines.start)
        # Arrow would give each empty line a cell in every column.
        if len(lines) * self._width > len(chunk):
            return self._one_by_one(chunk, lines.start, findings)
        try:
            table = self._split(chunk)
        except pa.ArrowInvalid:
            return self._one_by_one(chunk, lines.start, findings)
        if table.num_rows == len(lines) and not _may_have_blank_row(table):
            return Records(table, lines)
        return self._one_by_one(chunk, lines.start, findings)

    def _one_by_one(self, chunk: bytes, line: int, findings: Findings) -> Records:
        kept, numbers, blank = [], [], 0
        for record in (match[0] for match in _RECORD.finditer(chunk)):
            if not record.strip(b" \t\r\n" + self._delimiter):
                self._meter.charge("steps", 10, self._name)
                blank += 1
            elif (cells := self._count_cells(record)) != self._width:
                self._meter.charge("steps", STEPS_PER_FAULT, self._name)
                message = f"The row has {cells} cells, and the header {self._width}."
                findings.add("csv-row-width", f"{self._name}:{line}", message)
            else:
                kept.append(record)
                numbers.append(line)
            line += _count_lines(record)
        return Records(self._split(b"".join(kept)) if kept else [], numbers, {"blank_rows": blank})


def _may_have_blank_row(table: pa.Table) -> bool:
    blank = TRUE
    for column in table.columns:
        blank = pc.and_(blank, pc.ascii_is_space(column).fill_null(TRUE))
        if not pc.any(blank).as_py():
            return False
    return True
