"""The headers of Parquet's pages. Arrow allocates what they declare, whatever the footer says, and hides them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from vac_verifier.budget import Meter

# The numbers are those of parquet.thrift, and of Thrift's compact protocol.
_DATA, _DICTIONARY, _DATA_V2 = 0, 2, 3
_FIELDS = {_DATA: (5, 2), _DICTIONARY: (7, 2), _DATA_V2: (8, 4)}
"""By the type of a page, the field that describes it, and where that has the encoding."""
_RUN_LENGTH, _DELTA_LENGTHS, _DELTA_PREFIXES = 3, 6, 7
_DELTA, _REPEATING = {_DELTA_LENGTHS, _DELTA_PREFIXES}, {2, 8, _DELTA_PREFIXES}
_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT = 1, 2, 5, 6, 8, 12


class Layout(NamedTuple):
    """One column of one row group."""

    values: int
    page_bytes: int
    """What its pages take once they are decompressed, and its dictionary once it is decoded."""
    is_delta: bool
    """Arrow cannot keep it as a dictionary."""
    longest_text: int
    """The most that one value can be, in the encodings that need not spell each one out."""


class _Page(NamedTuple):
    type: int
    size: int
    values: int
    encoding: int
    description: dict[int, Any]
    body: memoryview


def layout_of(data: bytes, column: Any, chunk: Any, meter: Meter, where: str) -> Layout:
    """Charges for each page before it is decompressed. Raises ValueError or LookupError on damage."""
    values = held = longest = 0
    encodings = set()
    meter.charge("steps", 50, where)
    for page in _pages(data, chunk, meter, where):
        size = max(page.size, len(page.body))
        values += page.values * (page.type != _DICTIONARY)
        held, longest = held + size + 16 * page.values * (page.type == _DICTIONARY), max(longest, size)
        encodings.add(page.encoding)
        meter.check("rows", values, where)
        meter.check("document_bytes", size, where)
        meter.charge("bytes_read", size, where)
        if page.encoding in _DELTA and page.type != _DICTIONARY:
            meter.charge("steps", page.values // 32, where)
            _check_lengths(page, _past_levels(page, column, chunk.compression))
    return Layout(values, held, bool(encodings & _DELTA), longest if encodings & _REPEATING else 0)


def _pages(data: bytes, chunk: Any, meter: Meter, where: str) -> Iterator[_Page]:
    """Those that Arrow would read."""
    start, left = chunk.data_page_offset, chunk.num_values
    if chunk.has_dictionary_page and 0 < chunk.dictionary_page_offset < start:
        start = chunk.dictionary_page_offset
    cursor = _Cursor(data)
    cursor.take(start)
    while left > 0:
        meter.charge("steps", 100, where)
        header = cursor.struct(iter(range(64)))
        try:
            field, encoding = _FIELDS[header[1]]
            own = header[field]
            page = _Page(header[1], header[2], own[1], own[encoding], own, cursor.take(header[3]))
            if min(page.size, page.values, page.encoding) < 0:
                raise ValueError("a page has a negative size")
        except (KeyError, TypeError) as error:
            raise ValueError("a page's header lacks its type or its sizes") from error
        yield page
        left -= page.values * (page.type != _DICTIONARY)


def _past_levels(page: _Page, column: Any, codec: str) -> "_Cursor":
    """The values of a page, which follow the levels that say where its nulls and lists are."""
    own, stored = page.description, _Cursor(page.body)
    size = page.size - (len(stored.take(own[5])) + len(stored.take(own[6])) if page.type == _DATA_V2 else 0)
    if size > 0 and codec != "UNCOMPRESSED" and not (page.type == _DATA_V2 and own.get(7) is False):
        stored = _Cursor(pa.decompress(stored.rest, size, {"LZ4": "lz4_raw"}.get(codec, codec), asbytes=True))
    for field, most in ((4, column.max_repetition_level), (3, column.max_definition_level)):
        if most and page.type == _DATA:
            if own[field] != _RUN_LENGTH:
                raise ValueError("a delta-encoded page has levels that are not run-length encoded")
            stored.take(int.from_bytes(stored.take(4), "little"))
    return stored


def _check_lengths(page: _Page, cursor: "_Cursor") -> None:
    """Delta-encoded text starts with one or two lists of lengths, and Arrow trusts each to say how long it is."""
    for another_follows in [True] * (page.encoding == _DELTA_PREFIXES) + [False] if cursor.rest else []:
        block, parts, count, _ = (cursor.varint(32) for _ in range(4))
        if count > page.values or not 0 < 32 * parts <= block:
            raise ValueError("a page has more lengths than values, or a damaged list of them")
        while another_follows and count > 1:
            cursor.varint(32)
            for bits in cursor.take(parts)[: -((1 - count) // (block // parts))]:
                cursor.take(block // parts * bits // 8)
            count -= block // parts * parts


class _Cursor:
    """What a page's header does not use of Thrift, or another parser might read otherwise, is damage."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.rest = memoryview(data)

    def take(self, size: int) -> memoryview:
        if not (isinstance(size, int) and 0 <= size <= len(self.rest)):
            raise ValueError("a page is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def varint(self, bits: int) -> int:
        value = 0
        for at, byte in enumerate(self.rest[: bits // 7 + 1]):
            value |= (byte & 127) << 7 * at
            if byte < 128 and not value >> bits:
                self.rest = self.rest[at + 1 :]
                return value
        raise ValueError("a page has too large a number, or is cut short")

    def struct(self, allowance: Iterator[int]) -> dict[int, Any]:
        """Its booleans, 32-bit integers and structs, by their numbers."""
        fields, number = dict[int, Any](), 0
        while head := self.take(1)[0]:
            step, kind = divmod(head, 16)
            number += step
            if not step or next(allowance, None) is None or kind not in (_TRUE, _FALSE, _I32, _I64, _BINARY, _STRUCT):
                raise ValueError("a page's header is damaged")
            if kind == _BINARY:
                self.take(self.varint(32))
            elif kind == _I64:
                self.varint(64)
            elif kind == _I32:
                fields[number] = ((zigzag := self.varint(32)) >> 1) ^ -(zigzag & 1)
            else:
                fields[number] = self.struct(allowance) if kind == _STRUCT else kind == _TRUE
        return fields
