"""Verification. The numbered steps are those of SPEC.md, section 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.manifest import Manifest, check_finished, digest_id, method_id, parse_manifest, read_manifest
from vac_verifier.checks.artifacts import check_artifacts_used
from vac_verifier.checks.assumptions import check_assumptions
from vac_verifier.checks.claim import ClaimCheck
from vac_verifier.checks.comparator import Comparator
from vac_verifier.checks.continuity import check_continuity, sources_of_rows
from vac_verifier.checks.results import check_column_types, check_results
from vac_verifier.checks.signature import Signer, check_signatures, name_signer
from vac_verifier.checks.surfaces import plan_surfaces
from vac_verifier.checks.templates import Values
from vac_verifier.derive.derivation import Rehearsal, derive
from vac_verifier.derive.lineage import Lineage
from vac_verifier.derive.plan import Plan, make_plan
from vac_verifier.examined import Examined
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Report


@dataclass(frozen=True, kw_only=True)
class Demands:
    """What the reader brings. With no `now`, the dates of probes are not judged."""

    now: int | None
    method: str | None = None
    signers: Sequence[Signer] | None = None
    since: Examined | None = None


def examine(
    path: Path, demands: Demands, budget: Budget, progress: Progress | None = None, rehearsal: Rehearsal | None = None
) -> Examined:
    """Raises OSError if the path cannot be read, which says nothing about a bundle. Only a bundler has a rehearsal."""
    meter, findings = Meter(budget, progress), Findings(budget.refusals)
    report: dict[str, Any] = {}
    manifest, plan, frames = None, None, dict[str, Frame]()
    try:
        # 1. List the container: safe paths, and regular files only.
        with open_container(path, meter, findings) as container:
            # 2. Read the manifest, in its one spelling, and check every signature on it.
            data = read_manifest(container)
            report["bundle"] = digest_id(data)
            manifest = parse_manifest(data, meter)
            report.update(format=manifest.format, artifacts=manifest.artifacts)
            check_finished(manifest.model_dump(include={"claim", "method"}, exclude_defaults=True), findings)
            with findings.attempt():
                report["signatures"] = check_signatures(container, report["bundle"])

            # 3. The container holds nothing that the manifest does not list.
            evidence = Evidence(container, manifest.artifacts)
            evidence.check_closure(findings)

            plan, frames = _derive_and_compare(manifest, evidence, report, findings, rehearsal)

            # 9. Every assumption is bound to a probe whose record holds, or says why it is not.
            with findings.attempt():
                report["assumptions"] = check_assumptions(manifest, evidence, demands.now, findings)

            # 10. Every artifact has a use. Hash those that no step has read.
            if frames.keys() >= manifest.method.sources.keys():
                check_artifacts_used(manifest, evidence, findings)
            else:
                findings.not_run("the search for pinned files that nothing reads")
            evidence.check_remaining(findings)
    except Refused as refused:
        findings.record(refused)
        findings.not_run("every later step")

    # 11. The reader's demands. One that cannot be evaluated is not met.
    if demands.method is not None and report.get("method") != demands.method:
        message = f"The method id is {report.get('method', 'unknown')}, not {demands.method}."
        findings.add("method-differs", "method", message)
    if demands.signers is not None:
        report["signer"] = name_signer(report.get("signatures", []), demands.signers, findings)
    if demands.since is not None:
        so_far = Examined(conclude(report, findings), manifest, plan, frames)
        try:
            report["history"] = check_continuity(so_far, demands.since, meter, findings)
        except Refused as refused:
            findings.record(refused)
    return Examined(conclude(report, findings), manifest, plan, frames)


def _derive_and_compare(
    manifest: Manifest, evidence: Evidence, report: dict[str, Any], findings: Findings, rehearsal: Rehearsal | None
) -> tuple[Plan | None, dict[str, Frame]]:
    # 4. Check the method, and bind the claim and the surfaces to it, before any row is read.
    meter, of_method = evidence.meter, findings.fresh()
    plan = make_plan(manifest.method, meter, of_method)
    findings.merge(of_method)
    if of_method:
        findings.not_run("all sources, tables and surfaces")
        return None, {}
    check_column_types(plan, findings)
    surfaces, claim = plan_surfaces(plan, meter, findings), None
    with findings.attempt():
        claim = ClaimCheck(manifest.claim, plan, meter, findings)
        report["method"] = method_id(manifest, [slot.text for slot in claim.slots])

    # 5. Read the sources, hashing the bytes that are parsed, and check their populations.
    # 6. Derive the tables and the ledger.
    derivation = (rehearsal and rehearsal.replay(plan, evidence, findings)) or derive(plan, evidence, findings)
    report.update(derivation.results)

    # 7. The manifest's results are the derived ones.
    check_results(manifest.results, derivation.results, plan, findings)

    # 8. Every surface, and the claim, shows the derived values.
    values, comparator = Values(plan, derivation.frames, meter), Comparator(meter, findings, [])
    report["cells"] = comparator.cells
    for surface in surfaces.values():
        with findings.attempt():
            surface.run(values, derivation.frames, evidence, comparator)
    comparator.list_lookalikes()
    with findings.attempt():
        report["claim"] = claim and claim.state(values, comparator.cells, findings)
    shown = [(cell.table, cell.column) for cell in comparator.cells if cell.table]
    report["lineage"] = Lineage(plan, meter).of_published(shown)
    sources = manifest.method.sources
    report["source_files"] = {name: [pattern.glob for pattern in sources[name].files] for name in sources}
    report["keyless_sources"] = [name for name in sources_of_rows(plan, [*report["lineage"]]) if not sources[name].key]
    return plan, derivation.frames


def conclude(report: dict[str, Any], findings: Findings) -> Report:
    """Verified only if nothing was refused. What no verifier can check is always said."""
    always = ["That the rows are true, that none were withheld, and that each formula deserves its name."]
    if values := report.get("values"):
        always.append(f"Pinned values are declared, not verified: {', '.join(values)}.")
    if (claim := report.get("claim")) and claim.replay:
        always.append("The replay commands were not run.")
    if report.get("signatures") and not report.get("signer"):
        always.append("Who signed it: a signature is intact, but no list of trusted signers names its key.")
    return Report(
        verdict="refused" if findings else "verified",
        refusals=[refused.refusal for refused in findings.refused.values()],
        unlisted_refusals=findings.unlisted,
        not_verified=[*dict.fromkeys(always + findings.not_verified)],
        **report,
    )
