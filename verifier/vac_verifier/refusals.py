"""How a check says no, and where the answers are collected."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, TypeVar

from vac_verifier.report import Refusal
from vac_verifier.sites import KINDS, SITES

T = TypeVar("T")


class Refused(Exception):
    """A step cannot go on. `site` is a permanent id from `sites.py`, raised in one place only."""

    def __init__(self, site: str, where: str, message: str, hint: str = "") -> None:
        super().__init__(site, where, message, hint)

    @property
    def refusal(self) -> Refusal:
        # A file name that is not UTF-8 arrives with lone surrogates, which no report can hold.
        site, where, message, hint = (t.encode(errors="backslashreplace").decode() for t in self.args)
        code, obligation, advice = SITES[site]
        return Refusal(
            code=code,
            kind=KINDS[code],
            obligation=obligation,
            site=site,
            where=where,
            message=message,
            hint=hint or advice,
        )


class OverBudget(Refused):
    """The whole run cannot go on."""


class Findings:
    """The refusals so far, and what was not verified."""

    def __init__(self, most: int) -> None:
        self.most = max(most, 1)
        self.refused: dict[tuple[Any, ...], Refused] = {}
        self.unlisted = 0
        self.not_verified: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.refused or self.unlisted)

    def fresh(self) -> "Findings":
        """For a step whose findings are judged, or held back, on their own."""
        return Findings(self.most)

    def add(self, site: str, where: str, message: str, hint: str = "") -> None:
        self.record(Refused(site, where, message, hint))

    def record(self, refused: Refused) -> None:
        if len(self.refused) < self.most or isinstance(refused, OverBudget):
            self.refused.setdefault(refused.args, refused.with_traceback(None))
        elif refused.args not in self.refused:
            self.unlisted += 1

    def merge(self, other: "Findings") -> None:
        for refused in other.refused.values():
            self.record(refused)
        self.unlisted += other.unlisted
        self.not_verified += other.not_verified

    def listed(self, offenders: Sequence[T]) -> Sequence[T]:
        """The offenders that there is room to list. The rest are counted."""
        self.unlisted += max(len(offenders) - self.most, 0)
        return offenders[: self.most]

    def not_run(self, step: str) -> None:
        self.not_verified.append(f"Not run, because its input was refused: {step}.")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Record a refusal, and go on with the next step."""
        try:
            yield
        except OverBudget:
            raise
        except Refused as refused:
            self.record(refused)


def did_you_mean(name: str, known: Sequence[str]) -> str:
    """A hint that gives the nearest known name, or else the first few."""
    known = [candidate for candidate in known[:200] if not candidate.startswith("@")]
    # difflib is cubic, so it sees only the names with the most alike sets of characters.
    characters = set(name[:100])
    alike = sorted((each[:200] for each in known), key=lambda each: len(characters.symmetric_difference(each)))[:5]
    if close := get_close_matches(name[:100], alike, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Known here: {', '.join(known[:20])}." if known else ""
