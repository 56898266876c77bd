"""Parquet's page headers, written here byte by byte from parquet.thrift and Thrift's compact protocol."""

from types import SimpleNamespace

import pyarrow as pa
import pytest
from snapshots import needs

from vac_verifier.budget import Budget, Meter
from vac_verifier.rows.parquet_pages import Layout, layout_of

PLAIN, PLAIN_DICTIONARY, RLE, BIT_PACKED, DELTA_LENGTHS, DELTA_PREFIXES, RLE_DICTIONARY = 0, 2, 3, 4, 6, 7, 8
I32, I64, BINARY, STRUCT = 5, 6, 8, 12
JUNK = b"\xff"
"""No number or header can be read from a run of these."""
TOO_LARGE, CUT_SHORT, TOO_MANY = "too large a number", "^a page is cut short", "more lengths than values"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def struct(fields):
    """A pair is a field's type and its bytes."""
    data, before = b"", 0
    for number, value in sorted(fields.items()):
        if isinstance(value, bool):
            kind, spelled = 1 if value else 2, b""
        elif isinstance(value, int):
            kind, spelled = I32, varint(2 * value if value >= 0 else -2 * value - 1)
        else:
            kind, spelled = (STRUCT, struct(value)) if isinstance(value, dict) else value
        data, before = data + bytes([16 * (number - before) + kind]) + spelled, number
    return data + b"\0"


def page(type_, description, body, size=None, more=None):
    return struct({1: type_, 2: len(body) if size is None else size, 3: len(body)} | description | (more or {})) + body


def data_page(values=10, encoding=PLAIN, body=b"", *, levels=(RLE, RLE), **options):
    return page(0, {5: {1: values, 2: encoding, 3: levels[0], 4: levels[1]}}, body, **options)


def v2_page(values=10, encoding=PLAIN, body=b"", *, levels=(0, 0), compressed=None, **options):
    own = {1: values, 2: 1, 3: 9, 4: encoding, 5: levels[0], 6: levels[1]}
    return page(3, {8: own if compressed is None else own | {7: compressed}}, body, **options)


def dictionary_page(values, body, encoding=PLAIN):
    return page(2, {7: {1: values, 2: encoding}}, body)


def layout(data, values=10, *, start=0, dictionary=None, codec="UNCOMPRESSED", levels=(0, 0)):
    column = SimpleNamespace(max_definition_level=levels[0], max_repetition_level=levels[1])
    offsets = {"data_page_offset": start, "dictionary_page_offset": dictionary}
    chunk = SimpleNamespace(**offsets, has_dictionary_page=dictionary is not None, num_values=values, compression=codec)
    return layout_of(data, column, chunk, Meter(Budget()), "f")


def lengths(count, block=128, parts=4, first=0):
    """The header of a delta-encoded list."""
    return b"".join(map(varint, (block, parts, count, first)))


def deltas(widths, used, each=32, least=0):
    """One block of such a list. Only the miniblocks that are used have bytes."""
    return varint(least) + bytes(widths) + JUNK * (sum(widths[:used]) * each // 8)


@pytest.mark.parametrize("kind", [data_page, v2_page])
@pytest.mark.parametrize("encoding", range(10))
def test_what_each_encoding_may_repeat(kind, encoding):
    is_delta = encoding in (DELTA_LENGTHS, DELTA_PREFIXES)
    longest = 70 if encoding in (PLAIN_DICTIONARY, RLE_DICTIONARY, DELTA_PREFIXES) else 0
    assert layout(kind(4, encoding, size=70) + kind(6, encoding, size=30)) == Layout(10, 100, is_delta, longest)


def test_pages_of_no_bytes_hold_no_text():
    assert layout(data_page(10, RLE_DICTIONARY)) == Layout(10, 0, False, 0)


@pytest.mark.parametrize(("declared", "size"), [(0, 50), (49, 50), (51, 51), (127, 127), (64, 64), (2**14, 2**14)])
def test_a_page_takes_the_more_of_what_it_declares_and_what_it_stores(declared, size):
    assert layout(data_page(body=JUNK * 50, size=declared)).page_bytes == size


def test_a_dictionary_takes_room_and_adds_no_values():
    data = dictionary_page(100, JUNK * 500) + data_page(10, RLE_DICTIONARY, JUNK * 7)
    assert layout(data) == Layout(10, 500 + 16 * 100 + 7, False, 500)


def test_the_size_of_a_dictionary_is_not_its_encoding():
    assert not layout(dictionary_page(DELTA_LENGTHS, JUNK * 9) + data_page()).is_delta


def test_a_dictionary_that_claims_a_delta_encoding_has_no_lengths_to_check():
    assert layout(dictionary_page(1, JUNK * 9, DELTA_LENGTHS) + data_page()).values == 10


@pytest.mark.parametrize(("in_footer", "read"), [(0, 0), (1, 10), (10, 10), (11, 20), (20, 20)])
def test_pages_are_read_until_they_hold_what_the_footer_says(in_footer, read):
    assert layout(data_page() + data_page(0) + data_page() + JUNK * 9, in_footer).values == read


def test_a_column_starts_at_its_dictionary_only_if_that_comes_first():
    dictionary = dictionary_page(1, JUNK * 4)
    data, start = JUNK + dictionary + data_page() + JUNK * 9, 1 + len(dictionary)
    found = {place: layout(data, start=start, dictionary=place).page_bytes for place in (None, 0, 1, start, start + 1)}
    assert found == {None: 0, 0: 0, 1: 20, start: 0, start + 1: 0}


def test_what_pages_are_charged():
    with needs() as budget:
        layout(
            dictionary_page(5, JUNK * 40) + data_page(32_000, DELTA_LENGTHS, size=900) + data_page(7, size=3), 32_007
        )
    assert budget == {"steps": 50 + 3 * 100 + 1000, "rows": 32_007, "document_bytes": 900, "bytes_read": 943}


def extra(kind, spelled):
    return data_page(more={9: (kind, spelled)})


def with_fields(count):
    """A header has eight of its own."""
    return data_page(more={9: dict.fromkeys(range(1, count - 8), True)})


@pytest.mark.parametrize(
    ("good", "bad", "problem"),
    [
        (data_page(size=0), data_page(size=-1), "negative size"),
        (data_page(0) + data_page(), data_page(-1) + data_page(), "negative size"),
        (data_page(encoding=0), data_page(encoding=-1), "negative size"),
        (data_page(body=b"ab"), data_page(body=b"ab")[:-1], CUT_SHORT),
        (data_page(more={3: 0}), data_page(more={3: -1}), CUT_SHORT),
        (data_page(more={3: 0}), data_page(more={3: {}}), CUT_SHORT),
        (data_page(), data_page()[:-1], CUT_SHORT),
        (data_page(more={1: 0}), data_page(more={1: 1}), "lacks its type"),
        (data_page(), data_page(more={5: 1}), "lacks its type"),
        (with_fields(64), with_fields(65), "header is damaged"),
        (extra(I32, varint(2**32 - 1)), extra(I32, varint(2**32)), TOO_LARGE),
        (extra(I64, varint(2**64 - 1)), extra(I64, varint(2**64)), TOO_LARGE),
        (extra(I32, b"\x80" * 4 + b"\0"), extra(I32, b"\x80" * 5 + b"\0"), TOO_LARGE),
        (extra(I64, b"\x80" * 9 + b"\0"), extra(I64, b"\x80" * 10 + b"\0"), TOO_LARGE),
        (extra(BINARY, varint(127) + JUNK * 127), extra(BINARY, varint(2**32 - 1)), CUT_SHORT),
        (extra(BINARY, varint(0)), extra(BINARY, varint(2**32)), TOO_LARGE),
        (extra(STRUCT, b"\x1c\0\0"), extra(STRUCT, b"\x0c\0\0"), "header is damaged"),
        *((extra(2, b""), extra(kind, b"\0"), "header is damaged") for kind in (0, 3, 4, 7, 9, 10, 11, 13, 14, 15)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_header_is_refused(good, bad, problem):
    assert layout(good).values == 10
    with pytest.raises(ValueError, match=problem):
        layout(bad)


@pytest.mark.parametrize(
    ("good", "bad", "problem"),
    [
        (lengths(10), lengths(11), TOO_MANY),
        (lengths(10, 32, 1), lengths(10, 32, 0), TOO_MANY),
        (lengths(10, 32, 1), lengths(10, 31, 1), TOO_MANY),
        (lengths(10, 128, 4), lengths(10, 127, 4), TOO_MANY),
        (lengths(10, first=2**32 - 1), lengths(10, first=2**32), TOO_LARGE),
    ],
    ids=["count", "no miniblock", "short block", "short miniblocks", "first"],
)
def test_a_damaged_list_of_lengths_is_refused(good, bad, problem):
    assert layout(data_page(10, DELTA_LENGTHS, good)).is_delta
    with pytest.raises(ValueError, match=problem):
        layout(data_page(10, DELTA_LENGTHS, bad))


def check_that_the_lengths_are_found(page_with, count=10, **options):
    assert layout(page_with(lengths(count)), count, **options).values == count
    with pytest.raises(ValueError, match=TOO_MANY):
        layout(page_with(lengths(count + 1)), count, **options)


@pytest.mark.parametrize(
    ("count", "prefixes"),
    [
        (1, lengths(1)),
        (2, lengths(2) + deltas([3, 5, 7, 9], 1, least=2**32 - 1)),
        (33, lengths(33) + deltas([3, 5, 7, 9], 1)),
        (34, lengths(34) + deltas([3, 5, 7, 9], 2)),
        (129, lengths(129) + deltas([3, 5, 7, 9], 4)),
        (130, lengths(130) + deltas([3, 5, 7, 9], 4) + deltas([2, 4, 6, 8], 1)),
        (200, lengths(200, 128, 2) + deltas([3, 5], 2, 64) + deltas([2, 4], 2, 64)),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_the_lengths_of_suffixes_are_found_behind_those_of_prefixes(count, prefixes):
    check_that_the_lengths_are_found(lambda body: data_page(count, DELTA_PREFIXES, prefixes + body), count)


def test_a_delta_of_prefixes_has_at_most_32_bits():
    with pytest.raises(ValueError, match=TOO_LARGE):
        layout(data_page(10, DELTA_PREFIXES, lengths(2) + deltas([0] * 4, 1, least=2**32) + lengths(2)))


@pytest.mark.parametrize("levels", [(0, 0), (1, 0), (2, 1)])
def test_the_lengths_are_found_behind_the_levels(levels):
    before = ((3).to_bytes(4, "little") + JUNK * 3) * sum(map(bool, levels))
    check_that_the_lengths_are_found(lambda body: data_page(10, DELTA_LENGTHS, before + body), levels=levels)
    check_that_the_lengths_are_found(
        lambda body: v2_page(10, DELTA_LENGTHS, JUNK * 8 + body, levels=(3, 5)), levels=levels
    )


@pytest.mark.parametrize(("levels", "encodings"), [((1, 0), (BIT_PACKED, RLE)), ((0, 1), (RLE, BIT_PACKED))])
def test_only_levels_that_are_there_must_be_run_length_encoded(levels, encodings):
    body = bytes(4) + lengths(10)
    assert layout(data_page(10, DELTA_LENGTHS, body, levels=encodings[::-1]), levels=levels).values == 10
    with pytest.raises(ValueError, match="not run-length encoded"):
        layout(data_page(10, DELTA_LENGTHS, body, levels=encodings), levels=levels)


def snappy(data):
    return pa.compress(data, "snappy", asbytes=True)


@pytest.mark.parametrize(
    "page_with",
    [
        lambda body: data_page(10, DELTA_LENGTHS, snappy(body), size=5),
        lambda body: page(0, {5: {1: 10, 2: DELTA_LENGTHS, 7: False}}, snappy(body), size=5),
        lambda body: v2_page(10, DELTA_LENGTHS, JUNK * 8 + snappy(body), levels=(3, 5), size=13),
        lambda body: v2_page(10, DELTA_LENGTHS, snappy(body), compressed=True, size=5),
        lambda body: v2_page(10, DELTA_LENGTHS, body, compressed=False),
    ],
    ids=["v1", "v1 has no flag", "v2", "v2 compressed", "v2 stored"],
)
def test_the_lengths_are_found_in_a_compressed_column(page_with):
    check_that_the_lengths_are_found(page_with, codec="SNAPPY")


def test_a_page_of_nulls_has_nothing_to_decompress():
    assert layout(v2_page(10, DELTA_PREFIXES, JUNK * 8, levels=(3, 5)), codec="SNAPPY").values == 10
    with pytest.raises(OSError, match="snappy"):
        layout(v2_page(10, DELTA_PREFIXES, JUNK * 8, levels=(3, 5), size=9), codec="SNAPPY")
