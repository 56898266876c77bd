"""From the places that the matcher gives to the bytes of a file."""

import codecs
import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from vac_verifier.bundle.method import Encoding
from vac_verifier.checks.matching import CELL_END, LINE_END, SPACES, UNSEEN, decoded


class Line:
    """`text` is the line as the matcher sees it, and places are in that."""

    def __init__(self, raw: str, start: int) -> None:
        self.text, self._start = UNSEEN.sub("", raw), start
        gaps = list(UNSEEN.finditer(raw))
        self._dropped = [0, *accumulate(len(gap[0]) for gap in gaps)]
        self._gaps = [gap.start() - before for gap, before in zip(gaps, self._dropped, strict=False)]

    def in_document(self, start: int, end: int) -> tuple[int, int]:
        first = self._start + start + self._dropped[bisect_right(self._gaps, start)]
        return first, max(first, self._start + end + self._dropped[bisect_left(self._gaps, end)])

    @cached_property
    def _separators(self) -> list[int]:
        return [-1, *(found.start() for found in CELL_END.finditer(self.text)), len(self.text)]

    def cell_at(self, place: int) -> tuple[int, int]:
        """Less the spaces around it."""
        after = bisect_left(self._separators, place)
        start, end = self._separators[after - 1] + 1, self._separators[after]
        cell = self.text[start:end]
        start += len(cell) - len(cell.lstrip(SPACES))
        return start, start + len(cell.strip(SPACES))


class Document:
    def __init__(self, data: bytes, encoding: Encoding) -> None:
        self.data, self.codec = data, _with_byte_order(data, encoding)
        self.text = data.decode(self.codec, errors="replace")
        marks = len(self.text) - len(decoded(data, encoding))
        ends: list[re.Match[str]] = list(LINE_END.finditer(self.text))
        self._starts = [marks, *(end.end() for end in ends)]
        self._ends = [*(end.start() for end in ends), len(self.text)]
        self._lines: dict[int, Line] = {}

    def raw_line(self, number: int) -> str:
        return self.text[self._starts[number - 1] : self._ends[number - 1]]

    def line(self, number: int) -> Line:
        if number not in self._lines:
            self._lines[number] = Line(self.raw_line(number), self._starts[number - 1])
        return self._lines[number]

    def byte_offsets(self, places: Iterable[int]) -> dict[int, int]:
        """By decoding, since invalid bytes and some valid ones do not come back from encoding the text again."""
        decoder = codecs.getincrementaldecoder(self.codec)(errors="replace")
        offsets, read, count = {}, 0, 0
        for place in sorted(set(places)):
            while count < place and read < len(self.data):
                block = self.data[read : read + place - count]
                read += len(block)
                count += len(decoder.decode(block, final=read == len(self.data)))
            # An invalid byte comes out only with the character after it.
            beyond = self.text[place:count].encode(self.codec, errors="replace")
            offsets[place] = read - len(decoder.getstate()[0]) - len(beyond)
        return offsets


def _with_byte_order(data: bytes, encoding: Encoding) -> str:
    """A codec that neither drops a byte-order mark nor writes one."""
    if encoding not in ("utf-16", "utf-32"):
        return encoding
    marked = (codec for codec in (f"{encoding}-le", f"{encoding}-be") if data.startswith("\ufeff".encode(codec)))
    return next(marked, f"{encoding}-{sys.byteorder[0]}e")
