"""The copies that become a bundle's evidence. Everything later reads these, never the originals."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from vac_verifier.budget import Meter
from vac_verifier.bundle.paths import ATTRIBUTES, ATTRIBUTES_TEXT, EVIDENCE, check_distinct, check_path
from vac_verifier.bundle.zips import BLOCK
from vac_verifier.refusals import Findings
from vac_verifier.report import Artifact


def read_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, BLOCK), b"")


class Stage:
    def __init__(self, folder: Path, root: Path, meter: Meter) -> None:
        self.folder, self._root, self._meter = folder, root, meter
        self._artifacts: dict[str, Artifact] = {}
        folder.mkdir()
        (folder / ATTRIBUTES).write_bytes(ATTRIBUTES_TEXT)

    @property
    def artifacts(self) -> list[Artifact]:
        return [self._artifacts[path] for path in sorted(self._artifacts)]

    def blocks(self, path: str) -> Iterator[bytes]:
        return read_blocks(self.folder / EVIDENCE / path)

    def copy(self, paths: Iterable[str], findings: Findings) -> None:
        new = sorted(set(paths) - self._artifacts.keys())
        for path in new:
            check_path(path)
            self._meter.charge("files", 1, path)
            self._meter.charge("bytes_read", (self._root / path).stat().st_size, path)
        check_distinct(sorted([*self._artifacts, *new]), findings)
        for path in new:
            self._artifacts[path] = self._copy(path)

    def _copy(self, path: str) -> Artifact:
        source, target, digest = self._root / path, self.folder / EVIDENCE / path, hashlib.sha256()
        target.parent.mkdir(parents=True, exist_ok=True)
        label, size = f"copying {path}", source.stat().st_size
        with target.open("wb") as copy:
            for block in read_blocks(source):
                digest.update(block)
                copy.write(block)
                self._meter.progress(label, copy.tell(), size)
            return Artifact(path=EVIDENCE + path, size=copy.tell(), sha256=digest.hexdigest())
