"""Every pinned file has a stated use, and the reader is told of those that are not read."""

from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.method import TextSurface
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.refusals import Findings


def check_artifacts_used(manifest: Manifest, evidence: Evidence, findings: Findings) -> None:
    claim, surfaces = manifest.claim, manifest.method.surfaces
    opaque = {*claim.attachments, *claim.protected}
    shown = {file.path for surface in surfaces if isinstance(surface, TextSurface) for file in surface.files}
    for path in sorted(opaque - evidence.artifacts.keys()):
        with findings.attempt():
            evidence.pinned(path)
    for path in sorted(evidence.artifacts.keys() - evidence.opened - shown - opaque):
        findings.add("artifact-unused", EVIDENCE + path, "The file is pinned, but nothing reads or declares it.")
    if unread := sorted(opaque.difference(evidence.opened)):
        more = f" and {len(unread) - 5:,} more" if unread[5:] else ""
        findings.not_verified.append(f"Pinned, but not read: {', '.join(unread[:5])}{more}.")
