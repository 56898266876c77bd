"""The files of a directory, .zip or .tar.gz, read in place and never extracted."""

import os
import stat
import tarfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Literal, NamedTuple

from vac_verifier.budget import Meter
from vac_verifier.bundle.paths import MANIFEST, check_distinct, check_path, litter_hint
from vac_verifier.bundle.seekable_gzip import SeekableGzip
from vac_verifier.bundle.zips import BLOCK, DAMAGE, Zip
from vac_verifier.refusals import Findings, Refused

Kind = Literal["file", "folder", "other"]
_SAFELY = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Entry(NamedTuple):
    path: str
    kind: Kind
    size: int
    blocks: Callable[[], Iterator[bytes]]

    def without(self, prefix: str) -> "Entry":
        return Entry(self.path.removeprefix(prefix), self.kind, self.size, self.blocks)


@dataclass
class Container:
    meter: Meter
    files: dict[str, Entry] = field(default_factory=dict)
    refused: dict[str, Refused] = field(default_factory=dict)
    is_directory: bool = False

    def find(self, path: str) -> Entry:
        if path in self.refused:
            raise self.refused[path]
        if path not in self.files:
            raise Refused("file-missing", path, "The bundle lacks this file.")
        return self.files[path]

    def blocks(self, path: str) -> Iterator[bytes]:
        """Charged at once, so that any thread may do the reading."""
        entry = self.find(path)
        self.meter.charge("bytes_read", entry.size, path)
        return self._read(entry, path)

    def _read(self, entry: Entry, path: str) -> Iterator[bytes]:
        done = 0
        for block in entry.blocks():
            done += len(block)
            if done > entry.size:
                break
            self.meter.progress(path, done, entry.size)
            yield block
        if done != entry.size:
            raise Refused("file-size-changed", path, "The file does not have the size that its container lists.")


class _Uncompressed(SeekableGzip):
    """A plain .tar, behind the same limits on its headers."""

    def take(self, size: int) -> bytes:
        start = min(self._position, self._file.seek(0, os.SEEK_END))
        self._meter.check("bytes_read", start, self._where)
        self._file.seek(start)
        data = self._file.read(size)
        self._position += len(data)
        return data


@contextmanager
def open_container(path: Path, meter: Meter, findings: Findings, *, legacy: bool = False) -> Iterator[Container]:
    """Raises OSError if there is nothing to judge: that says nothing about a bundle.

    `legacy` is for the 0.x formats. It admits a plain .tar, and goes on after refusing an entry beside the root.
    """
    if path.is_dir():
        yield replace(_admit(_counted(_directory(path), meter), meter, findings), is_directory=True)
        return
    with path.open("rb") as file:
        magic = file.read(2)
        is_plain = legacy and magic != b"\x1f\x8b" and (magic != b"PK" or file.read(260).endswith(b"ustar"))
        if magic not in (b"PK", b"\x1f\x8b") and not is_plain:
            raise Refused("container-unknown", path.name, "This is not a directory, a .zip or a .tar.gz.")
        with _damage(path.name):
            stream = (_Uncompressed if is_plain else SeekableGzip)(file, meter, path.name)
            entries = _counted(_zip(file) if magic == b"PK" and not is_plain else _tar(stream), meter)
        yield _admit(_unwrapped(entries, findings if legacy else None), meter, findings)


def _counted(entries: Iterable[Entry], meter: Meter) -> list[Entry]:
    listed = []
    for entry in entries:
        meter.charge("files", 1, entry.path)
        listed.append(entry)
    return listed


def _admit(entries: list[Entry], meter: Meter, findings: Findings) -> Container:
    container, paths = Container(meter), []
    for entry in entries:
        try:
            check_path(entry.path)
            if entry.kind == "other":
                raise Refused("entry-not-regular", entry.path, "This is a link or a special file.")
        except Refused as refused:
            container.refused[entry.path] = refused
            findings.record(refused)
            continue
        if entry.kind == "file":
            container.files[entry.path] = entry
            paths.append(entry.path)
    check_distinct(sorted(paths), findings)
    return container


def _unwrapped(entries: list[Entry], strays: Findings | None) -> list[Entry]:
    """Archivers put `./`, or the name of the bundle's folder, in front of every path."""
    entries = [e.without("./") for e in entries if (e.path, e.kind) != (".", "folder")]
    roots = [root for e in entries if (root := e.path.removesuffix("/" + MANIFEST)) != e.path and "/" not in root]
    if not roots or any(entry.path == MANIFEST for entry in entries):
        return entries
    root = roots[0]
    check_path(root)
    entries = [entry for entry in entries if (entry.path, entry.kind) != (root, "folder")]
    for entry in entries:
        if not entry.path.startswith(root + "/"):
            message = f"The archive holds this beside the bundle `{root}/`."
            refused = Refused("entry-beside-root", entry.path, message, litter_hint(entry.path))
            if strays is None:
                raise refused
            strays.record(refused)
    return [e.without(root + "/") for e in entries if e.path.startswith(root + "/")]


def _kind(mode: int) -> Kind:
    return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"


def _directory(root: Path) -> Iterator[Entry]:
    def blocks(path: str, size: int) -> Iterator[bytes]:
        # A file object, or room for a whole block, costs more than a small file. One byte more shows that it grew.
        descriptor = os.open(path, _SAFELY)
        try:
            while block := os.read(descriptor, min(size + 1, BLOCK)):
                yield block
        finally:
            os.close(descriptor)

    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as listing:
            found = sorted(listing, key=lambda item: item.name)
        for item in found:
            status = item.stat(follow_symlinks=False)
            # A Windows junction is a link that reports itself as a folder.
            kind = "other" if getattr(status, "st_reparse_tag", 0) & 0x20000000 else _kind(status.st_mode)
            yield Entry(folder + item.name, kind, status.st_size, partial(blocks, item.path, status.st_size))
            if kind == "folder" and item.name != ".git" and len(folder) < 1024:
                folders.append(f"{folder}{item.name}/")


def _zip(file: IO[bytes]) -> Iterator[Entry]:
    archive = Zip(file)
    archive.check_nothing_else(file)
    for member in archive.members:
        name, mode = member.orig_filename, member.external_attr >> 16
        kind: Kind = "folder" if name.endswith("/") else "file"
        if (stat.S_IFMT(mode) and _kind(mode) != kind) or (kind == "folder" and member.file_size):
            kind = "other"
        blocks = partial(_guarded, name, partial(archive.blocks, member))
        yield Entry(name.removesuffix("/"), kind, member.file_size, blocks)


def _tar(stream: SeekableGzip) -> Iterator[Entry]:
    def blocks(member: tarfile.TarInfo) -> Iterator[bytes]:
        for start in range(0, member.size, BLOCK):
            stream.seek(member.offset_data + start)
            yield stream.take(min(BLOCK, member.size - start))

    archive = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    for member in archive:
        if member.size < 0:
            raise ValueError("a tar header gives a negative size")
        # tarfile copies these into every member.
        if len(archive.pax_headers) > 16:
            raise ValueError("a global tar header has too many fields")
        kind: Kind = "folder" if member.isdir() else "file" if member.isfile() and not member.issparse() else "other"
        yield Entry(member.name, kind, member.size, partial(_guarded, member.name, partial(blocks, member)))
    # tarfile stops quietly at the first header that it cannot read, where other programs go on.
    stream.seek(archive.offset)
    if any(block.strip(b"\0") for block in iter(partial(stream.take, BLOCK), b"")):
        raise ValueError("data follows the last tar member")


def _guarded(where: str, blocks: Callable[[], Iterator[bytes]]) -> Iterator[bytes]:
    with _damage(where):
        yield from blocks()


@contextmanager
def _damage(where: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, tarfile.TarError, IndexError) as error:
        raise Refused("archive-damaged", where, f"The archive cannot be read: {error}.") from error
