"""A gzip stream gives the same bytes from any position, and the work of that is charged."""

import hashlib
import io
import zlib

import pytest

from refusals.archives import gzipped
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.seekable_gzip import SeekableGzip

MIB = 1024**2


def opened(packed):
    """The stream, and what it has spent."""
    meter = Meter(Budget())
    return SeekableGzip(io.BytesIO(packed), meter, "archive"), meter.spent


def take(stream, position, size):
    assert stream.seek(position) == position
    return stream.take(size)


def test_any_part_is_read_in_any_order():
    # Each repeat refers back almost as far as deflate can.
    data = hashlib.shake_128(b"").digest(32_000) * 200
    stream, _ = opened(zlib.compress(data, wbits=31))
    for position in (5 * MIB, 0, 4 * MIB - 1, 2 * MIB, 2 * MIB - 500, len(data) - 1):
        assert take(stream, position, 1000) == data[position : position + 1000]
    assert take(stream, 0, 7 * MIB) == data


def test_nothing_lies_past_the_end_or_before_the_start():
    for position in (4, *range(MIB, 12 * MIB, MIB)):
        assert take(opened(gzipped(b"rows"))[0], position, 1) == b""
    with pytest.raises(ValueError, match="negative"):
        opened(gzipped(b"rows"))[0].seek(-1)


def test_a_zlib_stream_is_not_taken_for_gzip():
    assert opened(gzipped(b"rows"))[0].take(4) == b"rows"
    with pytest.raises(zlib.error, match="header"):
        opened(zlib.compress(b"rows"))[0].take(4)


def test_a_header_is_read_only_at_a_size_from_nothing_to_64_kib():
    stream, _ = opened(gzipped(bytes(MIB)))
    assert [len(stream.read(size)) for size in (0, 64 * 1024)] == [0, 64 * 1024]
    for arguments in ((), (-1,), (64 * 1024 + 1,)):
        with pytest.raises(ValueError, match="too large"):
            stream.read(*arguments)


def test_a_header_costs_the_square_of_its_size_and_more_for_each_line():
    stream, spent = opened(gzipped(b"." * 6401 + b"\n" * 10))
    stream.take(1)
    spent.clear()
    stream.read(6400)
    assert spent.pop("steps") == 100 * 100
    stream.read(10)
    assert spent.pop("steps") == 10 * 64


def test_a_step_is_charged_for_each_kib_of_a_block_and_of_the_zeros_after_the_stream():
    stream, spent = opened(gzipped(b"rows") + bytes(2000 * 1024))
    assert stream.take(4) == b"rows"
    assert spent["steps"] == 2048 + 2000


def test_the_last_32_mib_are_read_again_for_nothing_and_no_more_is_kept():
    stream, spent = opened(gzipped(bytes(33 * MIB)))
    for position in range(0, 33 * MIB, MIB):
        take(stream, position, 1)
    spent.clear()
    take(stream, 2 * MIB, 1)
    assert spent["steps"] == 0
    take(stream, 2 * MIB - 1, 1)
    assert spent["steps"] == 2048
