"""Small files that stand for large ones, made without ever holding the large one."""

import io
import re
import struct
import tarfile
import zlib

import pyarrow as pa
import pyarrow.parquet as pq

from refusals.archives import as_file, tarred, zipfile
from refusals.case import parquet

MIB = 2**20


def repeated(unit, times, head=b"", tail=b""):
    """The pieces of `head + unit * times + tail`."""
    each = max(MIB // len(unit), 1)
    return [head, *[unit * each] * (times // each), unit * (times % each), tail]


def zip_of(members):
    """`members` maps each name to its pieces."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_ZSTANDARD) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w") as member:
                member.writelines(pieces)
    return stream.getvalue()


def declaring(data, size):
    """The same zip file, whose directory gives its last member another size."""
    changed = bytearray(data)
    struct.pack_into("<I", changed, data.rindex(b"PK\1\2") + 24, size)
    return bytes(changed)


def as_zip(change=lambda data: data):
    return as_file("zip", lambda entries: change(zip_of({entry.name: [entry.data] for entry in entries})))


def as_tar_with(header, pieces):
    """A .tar.gz whose first member has this header, followed by these bytes whatever the header says."""

    def encode(entries):
        gzip = zlib.compressobj(1, wbits=31)
        return b"".join([*map(gzip.compress, [header.tobuf(), *pieces, tarred(entries)]), gzip.flush()])

    return as_file("tar.gz", encode)


def tar_header(size, **extended):
    header = tarfile.TarInfo("evidence/more")
    header.size, header.pax_headers = size, extended
    return header


def row_groups(array, times, **options):
    table = pa.table({"x": array})
    with pq.ParquetWriter(stream := io.BytesIO(), table.schema, compression="zstd", **options) as writer:
        for _ in range(times):
            writer.write_table(table, row_group_size=len(table))
    return stream.getvalue()


def one_row_of(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


def same_text(size, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), times), ["t" * size])


def plain_parquet(array, **options):
    return parquet(pa.table({"x": array}), compression="zstd", store_schema=False, write_statistics=False, **options)


def delta_parquet(array, leaf="x"):
    return plain_parquet(array, use_dictionary=False, column_encoding={leaf: "DELTA_BYTE_ARRAY"})


def varint(number, length=1):
    """A Thrift integer, padded to at least `length` bytes."""
    number *= 2
    length = max(length, -(-number.bit_length() // 7))
    return bytes((number >> 7 * at) & 127 | 128 * (at < length - 1) for at in range(length))


def in_footer(data, true, false):
    """The same Parquet file, with another number in its footer wherever it had this one."""
    start, old = len(data) - 8 - int.from_bytes(data[-8:-4], "little"), varint(true)
    assert old in data[start:]
    return data[:start] + data[start:].replace(old, varint(false, len(old)))


def understated(data, fact):
    """The same Parquet file, whose footer gives 1 for this fact about its column."""
    return in_footer(data, getattr(pq.read_metadata(pa.BufferReader(data)).row_group(0).column(0), fact), 1)


def with_lengths(encoding, place, count):
    """A Parquet file of one text, in which the first or second list of lengths declares `count` of them."""
    options = {"use_dictionary": False, "column_encoding": encoding, "write_statistics": False}
    data = parquet(pa.table({"x": ["t" * 40]}), compression="none", **options)
    at = [found.start() for found in re.finditer(rb"\x80\x01\x04\x01", data)][place]
    # One block of that many, with no bits for each.
    header = varint(count // 2) + b"\1" + varint(count // 2) + bytes(3)
    return data[:at] + header + data[at + len(header) :]


def listing(entries):
    """A zip file whose directory has this many entries."""
    data = zip_of({"a": []})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    before, after = data[start : start + 42], data[start + 46 : end]
    directory = b"".join(before + offset.to_bytes(4, "little") + after for offset in range(entries))
    return data[:start] + directory + data[end : end + 12] + len(directory).to_bytes(4, "little") + data[end + 16 :]
