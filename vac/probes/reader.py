"""`vac probe --against`: a reader runs a bundle's probes again, having seen them and agreed."""

from collections.abc import Callable
from pathlib import Path

from vac.bundler.output import staging
from vac.bundler.unpack import unpack
from vac.errors import VacError
from vac.probes.session import ProbeReport, Session, digest_of, probe_report
from vac_verifier.budget import Budget
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.refusals import Findings
from vac_verifier.verify import Demands, examine

Consent = Callable[[list[list[str]], Path], bool]
"""Is shown the commands, and the folder that they would run in."""


def probe_bundle(bundle: Path, folder: Path | None, consent: Consent, budget: Budget) -> ProbeReport:
    """A bundle that has only expired may be probed: that is when a reader most wants to."""
    examined, findings = examine(bundle, Demands(now=None), budget), Findings(budget.refusals)
    report, manifest = examined.report, examined.manifest
    if not (report and manifest):
        return ProbeReport(verdict="refused", assumptions=report.assumptions, refusals=report.refusals)
    assumptions, protected = manifest.method.assumptions, manifest.claim.protected
    probes = [assumption.probe for _, assumption in sorted(assumptions.items()) if assumption.probe]
    if not probes:
        raise VacError(f"{bundle} has no probes.")
    pinned = {artifact.path.removeprefix(EVIDENCE): artifact.sha256 for artifact in manifest.artifacts}

    def differing(root: Path) -> list[str]:
        return [path for path in protected if not (root / path).is_file() or digest_of(root / path) != pinned[path]]

    if folder is None and Path("vac.toml").is_file() and not differing(Path.cwd()):
        folder = Path.cwd()
    with staging(None) as scratch:
        if folder is None:
            unpack(bundle, scratch / "bundle", budget)
            folder = scratch / "bundle" / EVIDENCE
            for path in protected:
                (folder / path).chmod(0o700)
        if changed := differing(folder):
            findings.add(
                "protected-differs", changed[0], f"In {folder}, this is not the file that the bundle protects."
            )
            return probe_report([], findings)
        if not consent([command for probe in probes for command in (probe.run, probe.control)], folder):
            raise VacError("Nothing was run.")
        watched = [folder / path for path in protected]
        return probe_report(Session(folder, protected, lambda: watched, findings).run(assumptions), findings)
