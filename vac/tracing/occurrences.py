"""What the surfaces show and where, recorded while the core's own checks run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from vac_verifier.bundle.evidence import Evidence
from vac_verifier.checks.comparator import Comparator, Shown, agrees
from vac_verifier.checks.surfaces import SurfaceCheck
from vac_verifier.checks.templates import Values
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame, Place
from vac_verifier.refusals import Findings
from vac_verifier.report import Row
from vac_verifier.values import Value

Pair = tuple[Shown, Row, Value]
"""What is shown, the key of its row, and the exact value."""


class Occurrence(NamedTuple):
    surface: int
    place: Place
    pairs: list[Pair]
    wrong: list[Pair]
    normal: Callable[[Value], Value]


@dataclass
class _Recorder(Comparator):
    surface: int = 0
    occurrences: list[Occurrence] = field(default_factory=list)

    def compare(self, place: Place, pairs: list[Pair], normal: Callable[[Value], Value]) -> None:
        wrong = [pair for pair in pairs if not agrees(pair[0], normal(pair[2]))]
        self.occurrences.append(Occurrence(self.surface, place, pairs, wrong, normal))


def occurrences(
    checks: Mapping[int, SurfaceCheck], plan: Plan, frames: dict[str, Frame], evidence: Evidence
) -> list[Occurrence]:
    values, recorder = Values(plan, frames, evidence.meter), _Recorder(evidence.meter, Findings(1), [])
    for index, check in checks.items():
        recorder.surface = index
        with recorder.findings.attempt():
            check.run(values, frames, evidence, recorder)
    return recorder.occurrences
