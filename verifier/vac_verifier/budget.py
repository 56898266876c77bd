"""Every ceiling on a bundle, and the meter that charges work against them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Literal

from vac_verifier.refusals import OverBudget

MIB = 1 << 20
GIB = 1 << 30
_VALUE_BYTES = 64
STEPS_PER_FAULT = 20
"""What a refused row or cell costs. Only so many are listed, but each is found and described."""

Progress = Callable[[str, int, int], None]
"""Called with what is being worked on, how much of it is done, and its size (0 if unknown)."""

Limit = Literal[
    "manifest_bytes",
    "files",
    "bytes_read",
    "document_bytes",
    "seekable_bytes",
    "column_bytes",
    "rows",
    "published_rows",
    "expression_nodes",
    "digits",
    "comb",
    "exp",
    "steps",
]


@dataclass(frozen=True, kw_only=True)
class Budget:
    """The most that one bundle may cost its reader. Nothing in a bundle can raise it."""

    manifest_bytes: int = 64 * MIB
    files: int = 200_000
    bytes_read: int = 16 * GIB
    document_bytes: int = 512 * MIB
    seekable_bytes: int = 4 * GIB
    column_bytes: int = 4 * GIB
    rows: int = 50_000_000
    published_rows: int = 100_000
    expression_nodes: int = 10_000
    digits: int = 4_000
    comb: int = 10_000
    exp: int = 1_000
    steps: int = 200_000_000
    refusals: int = 1_000


class Meter:
    """What one run has spent of its budget."""

    def __init__(self, budget: Budget, progress: Progress | None = None) -> None:
        self.budget = budget
        self.progress: Progress = progress or (lambda *_: None)
        self.too_long: int = 10**budget.digits
        self.spent: Counter[Limit] = Counter()
        self._lock = Lock()

    def charge(self, limit: Limit, amount: int, where: str) -> None:
        """Add to a running total."""
        with self._lock:
            self.spent[limit] += amount
            total = self.spent[limit]
        self.check(limit, total, where)

    def hold(self, values: int, where: str) -> None:
        """Before this many Python objects are made at once. The smallest takes many times the bytes that spell it."""
        self.check("column_bytes", _VALUE_BYTES * values, where)
        self.charge("steps", values // 8, where)

    def check(self, limit: Limit, amount: int, where: str) -> None:
        """Judge one size on its own."""
        ceiling = getattr(self.budget, limit)
        if amount > ceiling:
            raise OverBudget(
                f"limit-{limit.replace('_', '-')}",
                where,
                f"This passes the limit `{limit}`, which is {ceiling:,}.",
                f"If you trust the bundle, raise the limit with `--limit {limit}=N` or `vac.Budget({limit}=N)`.",
            )
