"""The pinned files. The bytes that are hashed are the bytes that are parsed."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from vac_verifier.budget import Limit, Meter
from vac_verifier.bundle.container import Container
from vac_verifier.bundle.paths import (
    ATTRIBUTES,
    ATTRIBUTES_TEXT,
    EVIDENCE,
    MANIFEST,
    PROBE_RECORD,
    SIGNATURES,
    litter_hint,
)
from vac_verifier.bundle.zips import BLOCK
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Findings, OverBudget, Refused
from vac_verifier.report import Artifact

_ATTRIBUTES = Artifact(path=ATTRIBUTES, size=len(ATTRIBUTES_TEXT), sha256=hashlib.sha256(ATTRIBUTES_TEXT).hexdigest())


def joined(blocks: Iterable[bytes], meter: Meter, limit: Limit, where: str) -> bytes:
    # `getvalue` hands over the buffer, where a join would hold everything twice.
    whole = io.BytesIO()
    for block in blocks:
        meter.check(limit, whole.tell() + len(block), where)
        whole.write(block)
    return whole.getvalue()


class Evidence:
    """The artifacts, by their paths in the publisher's project."""

    def __init__(self, container: Container, artifacts: list[Artifact]) -> None:
        self._container = container
        self.meter = container.meter
        self.artifacts = {artifact.path.removeprefix(EVIDENCE): artifact for artifact in artifacts}
        self.readable = self.artifacts.keys() - {PROBE_RECORD}
        self.opened: list[str] = []
        self._hashed: set[str] = set()

    def check_closure(self, findings: Findings) -> None:
        listed = {MANIFEST, ATTRIBUTES, SIGNATURES, *(artifact.path for artifact in self.artifacts.values())}
        for path in sorted(self._container.files.keys() - listed):
            findings.add("file-unlisted", path, "The manifest does not list this file.", litter_hint(path))

    def pinned(self, path: str) -> Artifact:
        if path not in self.artifacts:
            raise Refused("file-not-pinned", path, "The manifest names this file, but does not pin it.")
        return self.artifacts[path]

    @contextmanager
    def open(self, path: str) -> Iterator[Iterator[bytes]]:
        """The blocks of a file. Trust nothing made from them until the `with` has ended."""
        self.opened.append(path)
        artifact, faults = self.pinned(path), list[Refused]()

        def watched() -> Iterator[bytes]:
            try:
                yield from self._checked(artifact)
            except Refused as refused:
                faults.append(refused)
                raise

        blocks = watched()
        try:
            yield blocks
        except OverBudget:
            raise
        except Refused:
            # If the digest is wrong, that is the finding, and not what the wrong bytes say.
            _drain(blocks)
            raise
        _drain(blocks)
        # The reader may have caught this, and kept what it made of the wrong bytes.
        if faults:
            raise faults[0]

    def check_remaining(self, findings: Findings) -> None:
        """Hash what no reader has, in the container's own order, which is the fastest."""
        container = self._container
        remaining = {a.path: a for a in (_ATTRIBUTES, *self.artifacts.values()) if a.path not in self._hashed}
        present = {path: entry.size for path, entry in container.files.items() if path in remaining}
        # Threads slow small files down, and the members of an archive share one file handle.
        large = [path for path, size in present.items() if container.is_directory and size > BLOCK]
        digests = dict(zip(large, in_order(_digest_if_readable, map(container.blocks, large)), strict=True))
        for path in (*(path for path in remaining if path not in present), *present):
            with findings.attempt():
                self._judge(remaining[path], digests.get(path) or _digest(container.blocks(path)))

    def _checked(self, artifact: Artifact) -> Iterator[bytes]:
        size, digest = self._container.find(artifact.path).size, hashlib.sha256()
        for block in self._container.blocks(artifact.path):
            digest.update(block)
            if size == artifact.size:
                yield block
        self._judge(artifact, digest.hexdigest())

    def _judge(self, artifact: Artifact, digest: str) -> None:
        size = self._container.find(artifact.path).size
        if (size, digest) == (artifact.size, artifact.sha256):
            self._hashed.add(artifact.path)
        elif size != artifact.size and self._differs_by_line_ends(artifact):
            message = (
                "The line ends of this file were converted (LF, CRLF) after it was pinned, as a git checkout does."
            )
            raise Refused("digest-line-ends", artifact.path, message)
        else:
            raise Refused(
                "digest-differs",
                artifact.path,
                f"Pinned as {artifact.size:,} bytes with SHA-256 {artifact.sha256}, "
                f"but it is {size:,} bytes with SHA-256 {digest}.",
            )

    def _differs_by_line_ends(self, artifact: Artifact) -> bool:
        with_lf, with_crlf, held = hashlib.sha256(), hashlib.sha256(), b""
        for block in self._container.blocks(artifact.path):
            text = (held + block).replace(b"\r\n", b"\n")
            text, held = (text[:-1], b"\r") if text.endswith(b"\r") else (text, b"")
            with_lf.update(text)
            with_crlf.update(text.replace(b"\n", b"\r\n"))
        with_lf.update(held)
        with_crlf.update(held)
        return artifact.sha256 in (with_lf.hexdigest(), with_crlf.hexdigest())


def _digest(blocks: Iterator[bytes]) -> str:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


def _digest_if_readable(blocks: Iterator[bytes]) -> str | None:
    with suppress(Refused):
        return _digest(blocks)
    return None


def _drain(blocks: Iterator[bytes]) -> None:
    for _ in blocks:
        pass
