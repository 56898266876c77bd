"""Evidence bundles for evaluation numbers: `vac.bundle` makes one, and `vac.verify` checks one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vac.api import bundle, verify
    from vac.errors import VacError
    from vac_verifier.budget import Budget
    from vac_verifier.report import Refusal, Report

__all__ = ["Budget", "Refusal", "Report", "VacError", "bundle", "verify"]

_HOMES = {
    "Budget": "vac_verifier.budget",
    "Refusal": "vac_verifier.report",
    "Report": "vac_verifier.report",
    "VacError": "vac.errors",
    "bundle": "vac.api",
    "verify": "vac.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `vac --help` does not wait for Arrow.
        if name not in _HOMES:
            raise AttributeError(f"module 'vac' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
