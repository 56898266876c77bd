"""What every format's reader takes and gives."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pyarrow as pa

from vac_verifier.budget import MIB, Meter
from vac_verifier.bundle.globs import Labels
from vac_verifier.bundle.method import Dialect, Format, Source
from vac_verifier.refusals import Findings, Refused

LONG_CHUNK = 8 * MIB
"""Only a line that spans several blocks makes `whole_lines` give more than this at once."""


@dataclass(frozen=True)
class Input:
    """One file, or one member of a zip file."""

    name: str
    labels: Labels
    format: Format
    dialect: Dialect
    blocks: Iterator[bytes]
    meter: Meter


class Wanted:
    """What a source reads of each document."""

    def __init__(self, source: Source) -> None:
        paths = {
            name: column.at if column.root == "doc" else [*source.rows, *column.at]
            for name, column in source.columns.items()
        }
        self.flat = not source.rows and all(path and all(s.op == "key" for s in path) for path in paths.values())
        """Each document is one row, read by keys alone, so Arrow's columns serve as they are."""
        every = [*paths.values(), *([source.rows] if source.rows else [])]
        self.everything = not all(path and path[0].op == "key" for path in every)
        self.paths = {name: [str(step.arg) for step in path] for name, path in paths.items()}
        self.names = list(dict.fromkeys(str(path[0].arg) for path in every if path and path[0].op == "key"))
        self.required = [
            str(paths[name][0].arg)
            for name, column in source.columns.items()
            if self.flat and not column.nullable and column.type != "present"
        ]


@dataclass
class Records:
    """Some documents, as Python values or as the rows of an Arrow table, and the line of each."""

    documents: list[Any] | pa.Table
    lines: Sequence[int] | None = None
    passed_over: dict[str, int] = field(default_factory=dict)


Task = Callable[[Findings], Records]
"""The parsing of one piece of a file, which any thread may do."""


class LargeTask(partial[Records]):
    """One that is done before the next is made. The budget bounds each piece, and not a queue of them."""


def as_utf8(file: Input) -> Iterator[bytes]:
    """The file in UTF-8, less one byte-order mark. Whoever parses it checks that it is valid."""
    blocks, encoding = file.blocks, file.dialect.encoding
    try:
        if encoding != "utf-8":
            blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding))
        yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
        # Not `yield from`, which would close the hashed stream when this generator is dropped.
        for block in blocks:  # noqa: UP028
            yield block
    except UnicodeError as error:
        raise Refused("text-encoding", file.name, f"The file is not valid {encoding}.") from error


def line_feeds(data: bytes) -> int:
    # `replace` searches with memchr, which makes this several times faster than `count`.
    return len(data) - len(data.replace(b"\n", b""))


def check_utf8(data: bytes, name: str, first_line: int, *, cr_ends_line: bool = False) -> None:
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        before = data[: error.start + 1]
        line = first_line + (len(before.splitlines()) - 1 if cr_ends_line else before.count(b"\n"))
        message = f"The file is not UTF-8: it has the byte 0x{data[error.start]:02X}."
        raise Refused("text-not-utf8", f"{name}:{line}", message) from error


def check_longest(chunk: bytes, split: Callable[[bytes], Iterable[bytes]], file: Input) -> None:
    """`whole_lines` stops an endless line. This judges those that end, wherever the blocks were cut."""
    if len(chunk) > file.meter.budget.document_bytes:
        file.meter.check("document_bytes", max(len(line.rstrip(b"\r\n")) for line in split(chunk)), file.name)


def whole_lines(blocks: Iterable[bytes], file: Input, *, quoted: bool = False) -> Iterator[bytes]:
    """The same bytes, cut at line ends only, and if `quoted` not within double quotes."""
    held: list[bytes | memoryview] = []
    size, quotes_held = 0, 0
    for block in blocks:
        cut = block.rfind(b"\n") + 1
        quotes = quotes_held + (block.count(b'"', 0, cut) if quoted and b'"' in block else 0)
        while quotes % 2 and cut:
            file.meter.charge("steps", 4, file.name)
            earlier = block.rfind(b"\n", 0, max(block.rfind(b'"', 0, cut), 0)) + 1
            quotes, cut = quotes - block.count(b'"', earlier, cut), earlier
        if cut:
            yield b"".join([*held, memoryview(block)[:cut]])
            held, size, quotes_held = [], 0, 0
        held.append(block[cut:])
        size += len(block) - cut
        quotes_held += block.count(b'"', cut) if quoted else 0
        file.meter.check("document_bytes", size - block.endswith(b"\r"), file.name)
    if size:
        yield b"".join(held)
