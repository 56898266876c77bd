"""A private copy of a submission. Only the copy is verified, so its sender can change nothing meanwhile."""

from dataclasses import dataclass, field
from pathlib import Path

from vac.errors import VacError
from vac.registry.store import Files, digest_of, write_hashed
from vac.vac0.manifest import recognise
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.manifest import FORMAT, read_manifest
from vac_verifier.bundle.paths import ATTRIBUTES, ATTRIBUTES_TEXT, MANIFEST, SIGNATURES
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Report
from vac_verifier.verify import conclude


@dataclass(frozen=True)
class Copy:
    folder: Path
    files: Files = field(default_factory=dict)
    refused: Report | None = None
    """What the container's listing refused, which no copy could show."""

    def is_as_signed(self, report: Report) -> bool:
        """A signature covers vac.json alone. Any other difference could be anyone's work."""
        pinned = {artifact.path: artifact.sha256 for artifact in report.artifacts}
        rest = {path: digest for path, digest in self.files.items() if path not in (MANIFEST, SIGNATURES)}
        return report.format == FORMAT and rest == pinned | {ATTRIBUTES: digest_of(ATTRIBUTES_TEXT)}


def take_copy(bundle: Path, folder: Path, budget: Budget) -> Copy:
    if bundle.exists() and not (bundle.is_dir() or bundle.is_file()):
        raise VacError(f"{bundle} is neither a folder nor a regular file.")
    findings, files = Findings(budget.refusals), Files()
    folder.mkdir()
    try:
        with open_container(bundle, Meter(budget), findings, legacy=_is_older_tar(bundle, budget)) as container:
            for path in () if findings else container.files:
                files[path] = write_hashed(folder / path, container.blocks(path))
    except Refused as refused:
        findings.record(refused)
    if not findings:
        return Copy(folder, files)
    findings.not_run("every later step")
    return Copy(folder, refused=conclude({}, findings))


def _is_older_tar(bundle: Path, budget: Budget) -> bool:
    """Only the 0.x formats may come as a plain tar."""
    if bundle.is_dir():
        return False
    with bundle.open("rb") as file:
        if not file.read(262).endswith(b"ustar"):
            return False
    try:
        with open_container(bundle, Meter(budget), Findings(1), legacy=True) as container:
            return recognise(read_manifest(container)) is not None
    except Refused:
        return False
