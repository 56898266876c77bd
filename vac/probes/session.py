"""Running a set of probes in one folder, and judging what they print as a verifier would."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from vac.clock import nanoseconds
from vac.probes.command import run_command
from vac_verifier.bundle import method
from vac_verifier.bundle.manifest import digest_id
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.checks.assumptions import Attestation, judge, probe_id
from vac_verifier.refusals import Findings
from vac_verifier.report import Assumption, Model, Refusal
from vac_verifier.values import NANOSECONDS, plain, write


class ProbeReport(Model):
    """What the probes said. True only if every one held."""

    verdict: Literal["held", "refused", "retry"] = Field(description="`retry`: none said no, but one could not run.")
    assumptions: list[Assumption]
    refusals: list[Refusal]

    def __bool__(self) -> bool:
        return self.verdict == "held"


def probe_report(assumptions: list[Assumption], findings: Findings) -> ProbeReport:
    refusals = [refused.refusal for refused in findings.refused.values()]
    codes = {refusal.code for refusal in refusals}
    verdict: Literal["held", "refused", "retry"] = (
        "held" if not codes else "retry" if codes == {"probe-unavailable"} else "refused"
    )
    return ProbeReport(verdict=verdict, assumptions=assumptions, refusals=refusals)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass
class Session:
    folder: Path
    protected: list[str]
    watched: Callable[[], list[Path]]
    """The files that no probe may touch. Asked again after each, since a glob may match more by then."""
    findings: Findings
    records: dict[str, Attestation] = field(default_factory=dict)
    """Earlier records. One stays if its probe could not run, since an outage falsifies nothing."""

    def run(self, assumptions: dict[str, method.Assumption]) -> list[Assumption]:
        before = self._state()
        digests = [[EVIDENCE + path, digest_of(self.folder / path)] for path in self.protected]
        judged, altered = [], False
        for name, assumption in sorted(assumptions.items()):
            where, attestation = f"assumptions.{name}", None
            if assumption.probe and not altered:
                attestation = self._attest(assumption.probe, digests, where)
                after = self._state()
                if altered := after != before:
                    touched = sorted({path.name for path, _ in before.items() ^ after.items()})
                    self.findings.add(
                        "probe-altered-file", where, f"Its probe or control altered {', '.join(touched)}."
                    )
                    self.records.pop(name, None)
                    attestation = None
            if attestation:
                self.records[name] = attestation
            # Where a probe gave no answer, why has been said already.
            findings = self.findings if attestation or not assumption.probe else self.findings.fresh()
            judged.append(judge(name, assumption, attestation, digests, nanoseconds(None), findings))
        return judged

    def _attest(self, probe: method.Probe, digests: list[list[str]], where: str) -> Attestation | None:
        at = plain(write(nanoseconds(None) // NANOSECONDS * NANOSECONDS, "time"))
        answer = run_command(probe.run, self.folder, probe.timeout)
        if answer.output is None:
            self.findings.add("probe-not-run", where, f"Its probe {answer.failure}, so it said neither yes nor no.")
            return None
        control = run_command(probe.control, self.folder, probe.timeout)
        return Attestation(
            probe=probe_id(probe, digests),
            at=at,
            output=answer.output,
            control=digest_id(control.output.encode()) if control.output and not control.overflowed else None,
        )

    def _state(self) -> dict[Path, tuple[object, ...]]:
        """With the time of the last change, so that a file that was altered and put back is found too."""
        found = [(path, path.stat()) for path in self.watched() if path.is_file()]
        return {
            path: (digest_of(path), status.st_ino, status.st_ctime_ns, status.st_mtime_ns) for path, status in found
        }
