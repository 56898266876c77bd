"""BOX-1 and BOX-2: the entries of a directory, a zip file or a tar file."""

import io
import os
import stat
import struct
import sys
import tarfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from naive import Refusal
from second_checker import budget
from second_checker.findings import demand, refusing

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, ValueError, RuntimeError, struct.error)


class Entry(NamedTuple):
    name: str
    kind: int
    read: Callable[[], bytes]


def directory_entries(root):
    for folder, folders, files in os.walk(root):
        for path in sorted(Path(folder, name) for name in folders + files):
            yield Entry(path.relative_to(root).as_posix(), stat.S_IFMT(path.lstat().st_mode), path.read_bytes)


def check_adjacent(data, archive):
    position = 0
    for member in sorted(archive.infolist(), key=lambda member: member.header_offset):
        demand(member.header_offset == position, "BOX-2")
        position += 30 + sum(struct.unpack_from("<HH", data, position + 26)) + member.compress_size
        if member.flag_bits & 8:
            position += 4 * data.startswith(b"PK\7\b", position)
            narrow = data.startswith((b"PK\3\4", b"PK\1\2"), position + 12)
            position += 12 if narrow else 20
    demand(position == archive.start_dir, "BOX-2")
    end = len(data) - len(archive.comment) - 22
    demand(
        data.startswith(b"PK\5\6", end) and data[end + 20 : end + 22] == struct.pack("<H", len(archive.comment)),
        "BOX-2",
    )


def zip_entries(data, obligation, whole):
    def read(member):
        budget.hold(member.file_size)
        with refusing(obligation, *ZIP_ERRORS):
            content = archive.read(member)
        demand(len(content) == member.file_size, "BOX-11" if whole else obligation)
        return content

    with refusing(obligation, *ZIP_ERRORS):
        archive = zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8")
        budget.charge("files", len(archive.infolist()))
        if whole:
            check_adjacent(data, archive)
    for member in archive.infolist():
        demand(member.compress_type in {0, 8, 93} and not member.flag_bits & 1, obligation)
        name, kind = member.orig_filename, stat.S_IFMT(member.external_attr >> 16)
        demand(member.filename == name.partition("\0")[0], obligation)
        if kind in {0, stat.S_IFREG, stat.S_IFDIR}:
            kind = stat.S_IFDIR if name.endswith("/") else stat.S_IFREG
        yield Entry(name.removesuffix("/"), kind, partial(read, member))


class BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, archive):
        demand(self.type not in b"xgXLK" or self.size <= 64 << 10, "BOX-2")
        return super()._proc_member(archive)


def tar_entries(data):
    stream = zlib.decompressobj(31)
    with refusing("BOX-2", zlib.error, tarfile.TarError, ValueError, RecursionError):
        plain = stream.decompress(data, budget.MOST_HELD + 1)
        budget.hold(len(plain))
        demand(stream.eof and not any(stream.unused_data), "BOX-2")
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:", tarinfo=BoundedHeader, encoding="utf-8") as archive:
            members = archive.getmembers()
    demand(not plain[archive.offset :].strip(b"\0") and len(archive.pax_headers) <= 16, "BOX-2")
    for member in members:
        kind = stat.S_IFDIR if member.isdir() else stat.S_IFREG if member.isreg() and not member.issparse() else 0
        span = slice(member.offset_data, member.offset_data + member.size)
        yield Entry(member.name, kind, partial(plain.__getitem__, span))


def archive_entries(data):
    if data.startswith(b"\x1f\x8b"):
        return list(tar_entries(data))
    if data.startswith(b"PK"):
        return list(zip_entries(data, "BOX-2", whole=True))
    raise Refusal("BOX-1")
