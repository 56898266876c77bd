"""The headers of Parquet's pages. Arrow allocates what they declare, whatever the footer says, and hides them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from vac_verifier.budget import Meter

_DICTIONARY = 2
# By the page's type, the field that describes it, and where that has the encoding.
_DESCRIPTIONS = {0: (5, 2), _DICTIONARY: (7, 2), 3: (8, 4)}
# Encodings: the two delta encodings of text, and those in which one text can serve many values.
_DELTA, _REPEATING = {6, 7}, {2, 7, 8}
_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT = 1, 2, 5, 6, 8, 12


class Layout(NamedTuple):
    """One column of one row group."""

    values: int
    page_bytes: int
    """What its pages take once they are decompressed, and its dictionary once it is decoded."""
    is_delta: bool
    """Arrow cannot keep it as a dictionary."""
    longest_text: int
    """The most that one value can be, where it need not be spelled out."""


class _Page(NamedTuple):
    size: int
    values: int
    encoding: int
    is_dictionary: bool


def layout_of(data: bytes, chunk: Any, meter: Meter, where: str) -> Layout:
    """Charges for the pages before any is decompressed. Raises ValueError or LookupError on damage."""
    meter.charge("steps", 50, where)
    pages = list(_pages(data, chunk, meter, where))
    size, longest = sum(page.size for page in pages), max((page.size for page in pages), default=0)
    values, entries = (sum(page.values for page in pages if page.is_dictionary == kind) for kind in (False, True))
    meter.check("rows", values, where)
    meter.check("document_bytes", longest, where)
    meter.charge("bytes_read", size, where)
    encodings = {page.encoding for page in pages}
    return Layout(values, size + 16 * entries, bool(encodings & _DELTA), longest if encodings & _REPEATING else 0)


def _pages(data: bytes, chunk: Any, meter: Meter, where: str) -> Iterator[_Page]:
    """Those that Arrow would read."""
    start, left = chunk.data_page_offset, chunk.num_values
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < start:
        start = chunk.dictionary_page_offset
    thrift, end = _Thrift(data, start, meter, where), start + chunk.total_compressed_size
    # Arrow reads up to 100 bytes further, for the sake of one old writer.
    while left > 0 and thrift.at < end + 100:
        header = thrift.struct()
        try:
            field, encoding = _DESCRIPTIONS[header[1]]
            page = _Page(max(header[2], header[3]), header[field][1], header[field][encoding], header[1] == _DICTIONARY)
            if min(start, header[2], header[3], *page) < 0:
                raise ValueError("a page has a negative size")
        except (KeyError, TypeError) as error:
            raise ValueError("a page's header lacks its type or its sizes") from error
        yield page
        thrift.at += header[3]
        left -= page.values * (not page.is_dictionary)


class _Thrift:
    """As much of the compact protocol as a page's header uses. What another parser might read otherwise is damage."""

    def __init__(self, data: bytes, at: int, meter: Meter, where: str) -> None:
        self._data, self.at, self._meter, self._where = data, at, meter, where

    def struct(self, depth: int = 0) -> dict[int, Any]:
        """Its 32-bit integers and its structs, by their numbers."""
        fields, number = dict[int, Any](), 0
        while head := self._byte():
            self._meter.charge("steps", 10, self._where)
            kind, number = head & 15, number + (head >> 4)
            if head < 16 or number > 64 or depth > 4 or kind not in (_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT):
                raise ValueError("a page's header is damaged")
            if kind == _STRUCT:
                fields[number] = self.struct(depth + 1)
            elif kind not in (_TRUE, _FALSE):
                value = self._varint(64 if kind == _I64 else 32)
                self.at += value * (kind == _BINARY)
                if kind == _I32:
                    fields[number] = (value >> 1) ^ -(value & 1)
        return fields

    def _varint(self, bits: int) -> int:
        value = 0
        for shift in range(0, bits, 7):
            value |= ((byte := self._byte()) & 127) << shift
            if byte < 128 and not value >> bits:
                return value
        raise ValueError("a page's header has too large a number")

    def _byte(self) -> int:
        self.at += 1
        return self._data[self.at - 1]
