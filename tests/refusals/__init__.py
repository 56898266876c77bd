"""Every refusal, as one flaw beside an honest twin.

Each module here that has `CASES`, a map from refusal code to a list of `Case`, is part of the table.
"""

from importlib import import_module
from pkgutil import iter_modules


def all_cases():
    """Pairs of a code and a case."""
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("test_")]
    tables = [getattr(import_module(f"{__name__}.{name}"), "CASES", {}) for name in names]
    return [(code, case) for table in tables for code, cases in table.items() for case in cases]
