"""The copies that become a bundle's evidence. Everything later reads these, never the originals."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

from vac.bundler.tokens import PACKED, overlapping, with_a_token
from vac_verifier.budget import Meter
from vac_verifier.bundle.container import Container, Entry
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.paths import ATTRIBUTES, ATTRIBUTES_TEXT, EVIDENCE, check_distinct, check_path
from vac_verifier.bundle.zips import BLOCK
from vac_verifier.refusals import Findings
from vac_verifier.report import Artifact

# To make a `Path` costs as much as to read a small file.
# ruff: noqa: PTH123, PTH202


def read_blocks(path: Path | str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        room = min(os.fstat(file.fileno()).st_size + io.DEFAULT_BUFFER_SIZE, BLOCK)
        yield from iter(partial(file.read, room), b"")


class Stage:
    def __init__(self, folder: Path, root: Path, meter: Meter) -> None:
        self.folder, self._root, self._meter = folder, root, meter
        self._artifacts: dict[str, Artifact] = {}
        self.suspects: set[str] = set()
        """The copies that may hold a credential. The others were ruled out as they were written."""
        folder.mkdir()
        (folder / ATTRIBUTES).write_bytes(ATTRIBUTES_TEXT)

    @property
    def artifacts(self) -> list[Artifact]:
        return [self._artifacts[path] for path in sorted(self._artifacts)]

    def blocks(self, path: str) -> Iterator[bytes]:
        return read_blocks(f"{self.folder}/{EVIDENCE}{path}")

    def evidence(self, meter: Meter) -> Evidence:
        files = {a.path: Entry(a.path, "file", a.size, partial(self.blocks, p)) for p, a in self._artifacts.items()}
        return Evidence(Container(meter, files), self.artifacts)

    def copy(self, paths: Iterable[str], findings: Findings) -> None:
        sizes = dict.fromkeys(sorted(set(paths) - self._artifacts.keys()), 0)
        if not sizes:
            return
        for path in sizes:
            check_path(path)
            self._meter.charge("files", 1, path)
            sizes[path] = os.path.getsize(f"{self._root}/{path}")
            self._meter.charge("bytes_read", sizes[path], path)
        check_distinct(sorted([*self._artifacts, *sizes]), findings)
        for parent in {path.rpartition("/")[0] for path in sizes}:
            (self.folder / EVIDENCE / parent).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(1) as hasher:
            texts = chain.from_iterable(self._texts(path, self._copy(path, sizes[path], hasher)) for path in sizes)
            self.suspects.update(path for path, _ in with_a_token(texts))

    def _texts(self, path: str, blocks: Iterator[bytes]) -> Iterator[tuple[str, bytes]]:
        head = next(blocks, b"")
        if head.startswith(PACKED):
            self.suspects.add(path)
        for text in overlapping(chain([head], blocks)):
            yield path, text

    def _copy(self, path: str, size: int, hasher: Executor) -> Iterator[bytes]:
        """Gives each block that it has written."""
        digest, done = hashlib.sha256(), 0
        with open(f"{self.folder}/{EVIDENCE}{path}", "wb") as copy:
            for block in read_blocks(f"{self._root}/{path}"):
                # A thread would slow a small file down.
                hashing = hasher.submit(digest.update, block) if size > BLOCK else None
                done += copy.write(block)
                self._meter.progress(f"copying {path}", done, size)
                yield block
                if hashing:
                    hashing.result()
                else:
                    digest.update(block)
        self._artifacts[path] = Artifact(path=EVIDENCE + path, size=done, sha256=digest.hexdigest())
