"""Zip access, for bundles and for sources alike."""

import io
import struct
import sys
import zlib
from collections.abc import Iterator
from typing import IO

from vac_verifier.budget import MIB

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

BLOCK = 4 * MIB
DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, struct.error, EOFError, ValueError, RuntimeError, OverflowError)
"""What the archive libraries raise on bad bytes."""

_DESCRIPTOR_SIZES = [12, 16, 20, 24]

ZipInfo = zipfile.ZipInfo


def directory_size(file: IO[bytes]) -> int:
    """How many bytes list the members. `Zip` parses them all before its members can be counted."""
    end = zipfile._EndRecData(file)  # type: ignore[attr-defined]  # noqa: SLF001 - no other reader is sure to agree
    return int(end[zipfile._ECD_SIZE]) if end else 0  # type: ignore[attr-defined]  # noqa: SLF001


class Zip:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        self.members: list[ZipInfo] = self._archive.infolist()
        if any(member.header_offset < 0 for member in self.members):
            raise ValueError("a member lies outside the archive")
        if len({member.header_offset for member in self.members}) < len(self.members):
            raise ValueError("two members share their bytes")

    def check_nothing_else(self, file: IO[bytes]) -> None:
        """A program that reads a zip from its start would unpack what lies before or between the members."""
        end, gaps = 0, [0]
        for member in sorted(self.members, key=lambda member: member.header_offset):
            file.seek(member.header_offset + 26)
            if member.header_offset - end not in gaps:
                raise ValueError("there is data before or between the members")
            end = member.header_offset + 30 + sum(struct.unpack("<HH", file.read(4))) + member.compress_size
            gaps = _DESCRIPTOR_SIZES if member.flag_bits & 8 else [0]
        file.seek(-22 - len(self._archive.comment), io.SEEK_END)
        if self._archive.start_dir - end not in gaps or file.read(4) != b"PK\5\6":
            raise ValueError("data follows the members, or the zip's directory")

    def blocks(self, member: ZipInfo) -> Iterator[bytes]:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD):
            raise ValueError("a member is not stored, or compressed with deflate or Zstandard")
        if member.filename != member.orig_filename:
            raise ValueError("a member has two names")
        with self._archive.open(member) as stream:
            yield from iter(lambda: stream.read(BLOCK), b"")
