"""Evidence bundles for evaluation numbers: `vac.bundle` makes one, and `vac.verify` checks one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vac.api import bundle, probe, sign, verify
    from vac.auditing import AuditReport, audit
    from vac.batch import NotRun, verify_many
    from vac.diffing import Diff, diff
    from vac.errors import VacError
    from vac.explaining import Explanation, explain
    from vac.importers import init
    from vac.probes.session import ProbeReport
    from vac.registry.audit import Audit
    from vac.registry.entries import Challenge, Entry, Record
    from vac.registry.events import Decision
    from vac.registry.policy import Policy
    from vac.registry.registry import Registry
    from vac.registry.rulings import Ruling
    from vac.syncing import SyncReport, sync
    from vac_verifier.budget import Budget
    from vac_verifier.report import Refusal, Report

__all__ = [
    "Audit",
    "AuditReport",
    "Budget",
    "Challenge",
    "Decision",
    "Diff",
    "Entry",
    "Explanation",
    "NotRun",
    "Policy",
    "ProbeReport",
    "Record",
    "Refusal",
    "Registry",
    "Report",
    "Ruling",
    "SyncReport",
    "VacError",
    "audit",
    "bundle",
    "diff",
    "explain",
    "init",
    "probe",
    "sign",
    "sync",
    "verify",
    "verify_many",
]

_HOMES = {
    "Audit": "vac.registry.audit",
    "AuditReport": "vac.auditing",
    "Budget": "vac_verifier.budget",
    "Challenge": "vac.registry.entries",
    "Decision": "vac.registry.events",
    "Diff": "vac.diffing",
    "Entry": "vac.registry.entries",
    "Explanation": "vac.explaining",
    "NotRun": "vac.batch",
    "Policy": "vac.registry.policy",
    "ProbeReport": "vac.probes.session",
    "Record": "vac.registry.entries",
    "Refusal": "vac_verifier.report",
    "Registry": "vac.registry.registry",
    "Report": "vac_verifier.report",
    "Ruling": "vac.registry.rulings",
    "SyncReport": "vac.syncing",
    "VacError": "vac.errors",
    "audit": "vac.auditing",
    "diff": "vac.diffing",
    "explain": "vac.explaining",
    "init": "vac.importers",
    "sync": "vac.syncing",
    "verify_many": "vac.batch",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `vac --help` does not wait for Arrow.
        if name not in __all__:
            raise AttributeError(f"module 'vac' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "vac.api")), name)

    def __dir__() -> list[str]:
        return __all__
