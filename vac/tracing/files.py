"""A bundle's pinned files: which of them are evidence, and how to read them again."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from vac.bundler.stage import read_blocks
from vac_verifier.budget import Meter
from vac_verifier.bundle.container import Container, Entry, open_container
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.inputs import matches


def never_rewritten(manifest: Manifest, meter: Meter) -> dict[str, str]:
    """The files that are evidence, each with the reason."""
    reasons = dict.fromkeys(manifest.claim.protected, "it is protected")
    paths = {artifact.path.removeprefix(EVIDENCE) for artifact in manifest.artifacts}
    for name, source in manifest.method.sources.items():
        with suppress(Refused):
            reasons |= dict.fromkeys(matches(source.files, paths, meter, name), f"the source `{name}` reads it")
    return reasons


@contextmanager
def in_bundle(path: Path, manifest: Manifest, meter: Meter) -> Iterator[Evidence]:
    with open_container(path, meter, Findings(1)) as container:
        yield Evidence(container, manifest.artifacts)


@contextmanager
def in_project(root: Path, manifest: Manifest, meter: Meter) -> Iterator[Evidence]:
    """The originals, for a refused bundle that was never written. They are still held to their digests."""
    files = {
        each.path: Entry(each.path, "file", each.size, partial(read_blocks, root / each.path.removeprefix(EVIDENCE)))
        for each in manifest.artifacts
    }
    yield Evidence(Container(meter, files), manifest.artifacts)
