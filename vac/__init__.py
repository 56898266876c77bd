"""Evidence bundles for evaluation numbers: `vac.bundle` makes one, and `vac.verify` checks one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vac.api import bundle, probe, sign, verify
    from vac.errors import VacError
    from vac.importers import init
    from vac.probes.session import ProbeReport
    from vac_verifier.budget import Budget
    from vac_verifier.report import Refusal, Report

__all__ = ["Budget", "ProbeReport", "Refusal", "Report", "VacError", "bundle", "init", "probe", "sign", "verify"]

_HOMES = {
    "Budget": "vac_verifier.budget",
    "ProbeReport": "vac.probes.session",
    "Refusal": "vac_verifier.report",
    "Report": "vac_verifier.report",
    "VacError": "vac.errors",
    "init": "vac.importers",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `vac --help` does not wait for Arrow.
        if name not in __all__:
            raise AttributeError(f"module 'vac' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "vac.api")), name)

    def __dir__() -> list[str]:
        return __all__
