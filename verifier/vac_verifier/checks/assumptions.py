"""Assumptions, and the record of their probes. Nothing here runs one."""

from typing import Annotated, Literal

from canonicaljson import encode_canonical_json
from pydantic import Field, ValidationError

from vac_verifier import strict_json
from vac_verifier.bundle import method
from vac_verifier.bundle.evidence import Evidence, joined
from vac_verifier.bundle.manifest import Manifest, digest_id, protected_digests
from vac_verifier.bundle.paths import PROBE_RECORD
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Assumption
from vac_verifier.values import NANOSECONDS, plain, quote, read_time, write


class Attestation(method.Part):
    """What one probe and its control printed, and when."""

    probe: str = Field(description="The id of the probe and the protected files that this is about.")
    at: Annotated[str, Field(pattern=r"^[2-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$")]
    output: str
    control: Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")] | None
    """The id of its output, which is nobody else's business. Null if it failed, or printed nothing."""


class Record(method.Part):
    """`vac.probes.json`."""

    format: Literal["vac-probes/1"]
    probes: dict[method.Title, Attestation]


def probe_id(probe: method.Probe, protected: list[list[str]]) -> str:
    return digest_id(encode_canonical_json([probe.model_dump(exclude_defaults=True), protected]))


def parse_record(data: bytes) -> Record:
    try:
        record = Record.model_validate(strict_json.parse(data, allow_nan=False))
        if any(read_time(attestation.at) is None for attestation in record.probes.values()):
            raise ValueError("it has a date that does not exist")
    except ValueError as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise Refused("record-malformed", PROBE_RECORD, f"The probe record cannot be read: {cause}.") from error
    return record


def check_assumptions(manifest: Manifest, evidence: Evidence, now: int | None, findings: Findings) -> list[Assumption]:
    """The binding map. With no `now`, the records' dates are not judged."""
    assumptions, probes = manifest.method.assumptions, dict[str, Attestation]()
    if PROBE_RECORD in evidence.artifacts and any(assumption.probe for assumption in assumptions.values()):
        with evidence.open(PROBE_RECORD) as blocks:
            data = joined(blocks, evidence.meter, "manifest_bytes", PROBE_RECORD)
        probes = parse_record(data).probes
    protected = protected_digests(manifest)
    evidence.meter.charge("expression_nodes", len(assumptions), "assumptions")
    evidence.meter.charge("steps", len(assumptions) * len(protected), "assumptions")
    return [judge(name, each, probes.get(name), protected, now, findings) for name, each in sorted(assumptions.items())]


def judge(
    name: str,
    assumption: method.Assumption,
    attestation: Attestation | None,
    protected: list[list[str]],
    now: int | None,
    findings: Findings,
) -> Assumption:
    where, probe, own = f"assumptions.{name}", assumption.probe, findings.fresh()
    probed = expires = None
    if probe is None:
        if assumption.unbound is None:
            own.add("assumption-bare", where, "It has neither a probe nor a reason why there can be none.")
    elif attestation is None:
        own.add("record-absent", where, "Its probe has no record.")
    elif attestation.probe != probe_id(probe, protected):
        own.add("record-void", where, "The probe or a protected file has changed since the probe was run.")
    else:
        probed, moment = attestation.at, read_time(attestation.at) or 0
        expires = plain(write(moment + probe.ttl * NANOSECONDS, "time"))
        _check_outputs(probe, attestation, where, own)
        if now is not None and moment > now:
            own.add("record-in-future", where, f"Its probe is dated {probed}, after {write(now, 'time')}.")
        if now is not None and now > moment + probe.ttl * NANOSECONDS:
            own.add("record-expired", where, f"It was last probed at {probed}, which held until {expires}.")
    findings.merge(own)
    if not own:
        reason = assumption.unbound or f"the publisher attests that its probe held at {probed}."
        findings.not_verified.append(f"Assumption `{name}`{' is unbound' * (probe is None)}: {reason}")
    return Assumption(
        name=name,
        statement=assumption.statement,
        status="refused" if own else "attested" if probe else "unbound",
        command=probe.run if probe else None,
        expect=probe.expect if probe else None,
        control=probe.control if probe else None,
        unbound=assumption.unbound,
        probed=probed,
        expires=expires,
    )


def _check_outputs(probe: method.Probe, attestation: Attestation, where: str, findings: Findings) -> None:
    if attestation.output != probe.expect:
        message = f"Its probe printed {quote(attestation.output)}, not {quote(probe.expect)}."
        findings.add("probe-output-differs", where, message)
    if attestation.control in (None, digest_id(b"")):
        findings.add("control-failed", where, "Its control did not end with status 0, or printed nothing.")
    elif attestation.control == digest_id(probe.expect.strip().encode()):
        findings.add(
            "control-blind", where, "Its control printed what is expected, so the probe may be unable to fail."
        )
