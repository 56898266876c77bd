"""What a verification leaves behind."""

from dataclasses import dataclass, field

from vac_verifier.bundle.manifest import Manifest
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame
from vac_verifier.report import Report


@dataclass(frozen=True)
class Examined:
    """A report, and what it was made from, as far as the steps got."""

    report: Report
    manifest: Manifest | None = None
    plan: Plan | None = None
    frames: dict[str, Frame] = field(default_factory=dict)
