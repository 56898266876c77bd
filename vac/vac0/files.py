"""The files that a 0.x manifest lists. The bytes that are parsed are bytes that have the pinned hash."""

import hashlib
from collections.abc import Iterator
from typing import Any

from vac.vac0.parsing import parse
from vac.vac0.sites import Reason
from vac_verifier.bundle.container import Container
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.refusals import Findings, OverBudget, Refused
from vac_verifier.report import Artifact
from vac_verifier.strict_json import TooDeep
from vac_verifier.values import shorten


class Files:
    def __init__(self, container: Container, listed: dict[str, str | None]) -> None:
        self._container = container
        self.meter = container.meter
        self.listed = listed
        self.trusted: dict[str, Artifact] = {}

    def check_pins(self, findings: Findings) -> None:
        present = self._container.files
        for path in self.listed:
            if path not in present and path not in self._container.refused:
                findings.record(Reason("vac0-file-missing", shorten(path, 1024), "The bundle lacks this file."))
        # The container's own order is the fastest.
        for path, entry in present.items():
            if pinned := self.listed.get(path):
                with findings.attempt():
                    for _ in self._blocks(path, pinned):
                        pass
                    self.trusted[path] = Artifact(path=path, size=entry.size, sha256=pinned)
        for path in sorted(present.keys() - self.listed.keys() - {MANIFEST}):
            findings.record(Reason("vac0-file-unlisted", path, "The manifest does not list this file."))

    def _blocks(self, path: str, pinned: str) -> Iterator[bytes]:
        digest = hashlib.sha256()
        try:
            for block in self._container.blocks(path):
                digest.update(block)
                yield block
        except OverBudget:
            raise
        except Refused as refused:
            raise Reason("vac0-file-changed", path, refused.refusal.message) from refused
        if digest.hexdigest() != pinned:
            raise Reason("vac0-digest", path, f"It is pinned with SHA-256 {pinned}, but has {digest.hexdigest()}.")

    def read(self, path: str) -> bytes:
        """Each reading costs a step a byte, which pays for all the linear work that a profile does on it."""
        artifact = self.trusted[path]
        self.meter.check("document_bytes", artifact.size, path)
        self.meter.charge("steps", artifact.size, path)
        return b"".join(self._blocks(path, artifact.sha256))

    def text(self, path: str) -> str:
        try:
            return self.read(path).decode()
        except UnicodeDecodeError as error:
            raise Reason("vac0-artifact-text", path, f"It is not UTF-8, at byte {error.start:,}.") from error

    def json(self, path: str) -> Any:
        return _parsed(self.read(path), path)

    def json_lines(self, path: str) -> dict[int, Any]:
        """By line number."""
        lines = enumerate(self.text(path).splitlines(), 1)
        return {number: _parsed(line.encode(), f"{path}:{number}") for number, line in lines if line.strip()}


def _parsed(data: bytes, where: str) -> Any:
    try:
        return parse(data)
    except TooDeep as error:
        raise Reason("vac0-artifact-depth", where, f"It has {error}.") from error
    except ValueError as error:
        raise Reason("vac0-artifact-json", where, f"It is not valid JSON: {shorten(str(error), 300)}.") from error
