"""Zip access, for bundles and for sources alike."""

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

BLOCK = 2 * MIB
DAMAGE = (zipfile.BadZipFile, zlib.error, ZstdError, struct.error, EOFError, ValueError, RuntimeError, OverflowError)
"""What the archive libraries raise on bad bytes."""

ZipInfo = zipfile.ZipInfo


class Zip:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        self.members: list[ZipInfo] = self._archive.infolist()
        if any(member.header_offset < 0 for member in self.members):
            raise ValueError("a member lies outside the archive")
        if len({member.header_offset for member in self.members}) < len(self.members):
            raise ValueError("two members share their bytes")

    def blocks(self, member: ZipInfo) -> Iterator[bytes]:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD):
            raise ValueError("a member is not stored, or compressed with deflate or Zstandard")
        if member.filename != member.orig_filename:
            raise ValueError("a member has two names")
        with self._archive.open(member) as stream:
            yield from iter(lambda: stream.read(BLOCK), b"")
