"""Random access to a gzip stream, so that a .tar.gz in any order is read in place."""

import io
import zlib
from functools import lru_cache
from typing import IO

from vac_verifier.budget import MIB, Meter

_BLOCK = 2 * MIB
_LONGEST_HEADER = 65_536


class SeekableGzip(io.RawIOBase):
    """Keeps the decompressor's state at the start of every block, and the last few blocks."""

    def __init__(self, file: IO[bytes], meter: Meter, where: str) -> None:
        self._file, self._meter, self._where = file, meter, where
        self._starts = [(0, zlib.decompressobj(wbits=31))]
        self._position = 0
        self._block = lru_cache(maxsize=16)(self._inflate)

    def _inflate(self, index: int) -> bytes:
        self._meter.check("bytes_read", index * _BLOCK, self._where)
        self._meter.charge("steps", _BLOCK // 1024, self._where)
        offset, state = self._starts[index]
        state, block = state.copy(), bytearray()
        while len(block) < _BLOCK and not state.eof:
            self._file.seek(offset)
            if not (data := self._file.read(16384)):
                raise EOFError("the gzip stream is cut short")
            block += state.decompress(data, _BLOCK - len(block))
            offset += len(data) - len(state.unused_data if state.eof else state.unconsumed_tail)
        self._file.seek(offset)
        while state.eof and (data := self._file.read(_BLOCK)):
            self._meter.charge("steps", len(data) // 1024, self._where)
            if data.strip(b"\0"):
                raise ValueError("data follows the gzip stream")
        if index + 1 == len(self._starts):
            self._starts.append((offset, state))
        return bytes(block)

    def read(self, size: int = -1, /) -> bytes:
        """For tarfile, which asks for a header at whatever size it claims, and may parse it in quadratic time."""
        if not 0 <= size <= _LONGEST_HEADER:
            raise ValueError("a tar header is too large")
        self._meter.charge("steps", (size // 64) ** 2, self._where)
        data = self.take(size)
        # The map of a sparse file has a number on each line, and no end.
        self._meter.charge("steps", 64 * data.count(b"\n"), self._where)
        return data

    def take(self, size: int) -> bytes:
        parts = []
        while size:
            index, start = divmod(self._position, _BLOCK)
            while index >= len(self._starts) and self._block(len(self._starts) - 1):
                pass
            if index >= len(self._starts) or not (part := self._block(index)[start : start + size]):
                break
            parts.append(part)
            self._position += len(part)
            size -= len(part)
        return b"".join(parts)

    def seek(self, position: int, whence: int = io.SEEK_SET, /) -> int:
        if whence != io.SEEK_SET or position < 0:
            raise ValueError("a tar header gives a negative size")
        self._meter.check("bytes_read", position, self._where)
        self._position = position
        return position

    def tell(self) -> int:
        return self._position
