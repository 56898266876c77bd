"""Verification of a 0.x bundle, in the order of work of its format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vac.vac0.files import Files
from vac.vac0.manifest import Manifest, check_finished, check_members, read_listed, recognise
from vac.vac0.results import Results
from vac.vac0.sites import Reason
from vac.vac0.summary import check_summary
from vac.vac0.unbound import ALWAYS, numerals_in_prose, unread_members
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import Container, open_container
from vac_verifier.bundle.manifest import digest_id, read_manifest
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Report

_DEMANDS = {
    "signers": ("vac0-demand-signers", "A 0.x bundle has no signature, so no signer is known."),
    "method": ("vac0-demand-method", "A 0.x bundle has no method id, so nothing shows that its method is that one."),
    "since": ("vac0-demand-since", "A 0.x bundle has no keyed rows, so nothing shows that earlier ones were kept."),
}


def verify(path: Path, *, demands: Sequence[str], budget: Budget, progress: Progress | None) -> Report | None:
    """None unless the path holds a 0.x manifest. Raises OSError if the path cannot be read."""
    meter, findings, unsafe = Meter(budget, progress), Findings(budget.refusals), Findings(budget.refusals)
    report: dict[str, Any] = {}
    try:
        with open_container(path, meter, unsafe, legacy=True) as container:
            data = read_manifest(container)
            if (manifest := recognise(data)) is None:
                return None
            report["bundle"] = digest_id(data)
            if isinstance(manifest, Manifest):
                report.update(format=manifest.format, claim=manifest.stated())
            _check_entries(path, unsafe, findings)
            if isinstance(manifest, Reason):
                raise manifest
            _examine(manifest, container, report, findings)
    except Refused as refused:
        if not report:
            # No manifest was read, so nothing says which format this is.
            return None
        findings.record(refused)
        findings.not_run("every later step")
    for demand in demands:
        site, message = _DEMANDS[demand]
        findings.record(Reason(site, demand, message))
    notes = list(dict.fromkeys(findings.not_verified))
    if len(notes) > findings.most:
        notes[findings.most :] = [f"There are {len(notes) - findings.most:,} more notes like these."]
    return Report(
        verdict="refused" if findings else "verified",
        refusals=[refused.refusal for refused in findings.refused.values()],
        unlisted_refusals=findings.unlisted,
        not_verified=[ALWAYS[0], *notes, *ALWAYS[1:]],
        **report,
    )


def _check_entries(path: Path, unsafe: Findings, findings: Findings) -> None:
    """What the container would not admit. In an archive, the first such entry ends the work."""
    for refusal in (refused.refusal for refused in unsafe.refused.values()):
        if not path.is_dir():
            raise Reason("vac0-archive", refusal.where, refusal.message)
        findings.record(Reason("vac0-entry", refusal.where, refusal.message))
    findings.unlisted += unsafe.unlisted


def _examine(manifest: Manifest, container: Container, report: dict[str, Any], findings: Findings) -> None:
    meter = container.meter
    if not check_finished(manifest, meter, findings):
        findings.not_run("every later step")
        return
    check_members(manifest, findings)
    files = Files(container, read_listed(manifest, findings))
    files.check_pins(findings)
    report["artifacts"] = [files.trusted[path] for path in sorted(files.trusted)]
    results = Results(manifest, files, findings)
    results.run()
    report["tables"] = results.tables()
    unbound = []
    if results.complete and isinstance(manifest.get("results.summary"), dict):
        unbound = check_summary(manifest, results.outcomes, meter, findings)
    else:
        findings.not_run("the comparison of `results.summary`")
    # A screen shows only the first notes, so those about the claim's own numbers go first.
    findings.not_verified[:0] = unbound + numerals_in_prose(manifest)
    findings.not_verified += unread_members(manifest, results.stamps_read)
