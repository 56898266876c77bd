"""A staged bundle, on which edits are tried before any of the publisher's files is touched."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from vac.atomic import real_path
from vac.tracing.files import in_bundle
from vac.tracing.occurrences import Occurrence, occurrences
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.method import Encoding, TextSurface
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST
from vac_verifier.checks.text_surface import TextCheck
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame
from vac_verifier.report import Artifact


class Trial:
    def __init__(
        self,
        folder: Path,
        root: Path,
        manifest: Manifest,
        surfaces: dict[int, TextSurface],
        *,
        plan: Plan,
        frames: dict[str, Frame],
        budget: Budget,
    ) -> None:
        self._folder, self._manifest, self._plan, self._frames, self._budget = folder, manifest, plan, frames, budget
        self.surfaces = surfaces
        self.checks = {at: TextCheck(each, plan, Meter(budget), f"surfaces[{at}]") for at, each in surfaces.items()}
        self._encodings = {(at, file.path): file.encoding for at, each in surfaces.items() for file in each.files}
        self.real = {path: real_path(root / path) for _, path in self._encodings}
        self.originals = {real: (folder / EVIDENCE / path).read_bytes() for path, real in self.real.items()}

    def encoding(self, occurrence: Occurrence) -> Encoding:
        return self._encodings[occurrence.surface, occurrence.place.file]

    def occurrences(self) -> list[Occurrence]:
        with in_bundle(self._folder, self._manifest, Meter(self._budget)) as evidence:
            return occurrences(self.checks, self._plan, self._frames, evidence)

    def put(self, contents: Mapping[Path, bytes]) -> None:
        """Replace files, under every name that each has, and pin them again."""
        pinned = {artifact.path: artifact for artifact in self._manifest.artifacts}
        for name, real in self.real.items():
            if (data := contents.get(real)) is not None:
                path = EVIDENCE + name
                (self._folder / path).write_bytes(data)
                pinned[path] = Artifact(path=path, size=len(data), sha256=hashlib.sha256(data).hexdigest())
        self._manifest = self._manifest.model_copy(update={"artifacts": list(pinned.values())})
        (self._folder / MANIFEST).write_bytes(self._manifest.encode())
