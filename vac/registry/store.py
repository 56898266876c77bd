"""Files by their content. Each is written once, and checked against its digest whenever it is read."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from canonicaljson import encode_canonical_json

from vac.errors import VacError
from vac_verifier.bundle.zips import BLOCK

Files = dict[str, str]
"""The SHA-256 of each path of a bundle."""

_ABANDONED_SECONDS = 7 * 86_400


class Damaged(VacError):
    """The store no longer has what was put in it."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_hashed(target: Path, blocks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as file:
        for block in blocks:
            digest.update(block)
            file.write(block)
    return digest.hexdigest()


def flush(path: Path) -> None:
    """To the disk itself. Windows can do that for files only, and only if they are open for writing."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Store:
    def __init__(self, root: Path) -> None:
        self._objects, self._scratch = root / "objects", root / "scratch"

    def _path(self, digest: str) -> Path:
        return self._objects / digest[:2] / digest[2:]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder from which a rename reaches the store."""
        self._scratch.mkdir(exist_ok=True)
        for left in self._scratch.iterdir():
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(left)
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            yield Path(folder)

    def holds(self, digest: str) -> bool:
        try:
            with self._path(digest).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
        except FileNotFoundError:
            return False

    def _take(self, sources: dict[str, Path], scratch: Path) -> None:
        """When this returns, they are on the disk. A damaged copy is mended."""
        for digest, source in sources.items():
            if not self.holds(digest):
                self._path(digest).parent.mkdir(parents=True, exist_ok=True)
                twin = scratch / digest
                try:
                    twin.hardlink_to(source)
                except OSError:
                    shutil.copyfile(source, twin)
                flush(twin)
                twin.replace(self._path(digest))
        for folder in (*{self._path(digest).parent for digest in sources}, self._objects):
            flush(folder)

    def keep_bytes(self, data: bytes) -> str:
        if not self.holds(digest := digest_of(data)):
            with self.scratch() as folder:
                self._take({write_hashed(folder / "new", [data]): folder / "new"}, folder)
        return digest

    def keep(self, folder: Path, files: Files) -> str:
        """Take in a private copy's files, and give the digest of the list of them."""
        with self.scratch() as scratch:
            self._take({digest: folder / path for path, digest in files.items()}, scratch)
        return self.keep_bytes(encode_canonical_json(files))

    def _blocks(self, digest: str, what: str) -> Iterator[bytes]:
        found, place = hashlib.sha256(), self._path(digest)
        try:
            with place.open("rb") as file:
                for block in iter(partial(file.read, BLOCK), b""):
                    found.update(block)
                    yield block
        except FileNotFoundError as error:
            raise Damaged(f"The stored copy of {what} is missing: {place}.") from error
        if found.hexdigest() != digest:
            raise Damaged(f"The stored copy of {what} was altered: {place}.")

    def read_json(self, digest: str, what: str) -> dict[str, object]:
        return dict(json.loads(b"".join(self._blocks(digest, what))))

    def copy_out(self, listing: str, folder: Path) -> Files:
        """A copy, and never a link, so that nothing done to it reaches the store."""
        files = {path: str(digest) for path, digest in self.read_json(listing, "a list of files").items()}
        for path, digest in files.items():
            write_hashed(folder / path, self._blocks(digest, path))
        return files
