"""What `vac.diff` gives back."""

from collections.abc import Iterator, Mapping
from typing import Literal, TypeVar

from pydantic import Field

from vac_verifier.report import Model, Refusal, Row, Scalar

K = TypeVar("K")
V = TypeVar("V")
MethodKind = Literal["threshold", "exclusion", "value", "formula", "table", "source", "surface", "assumption", "other"]


class Side(Model):
    """The verdict on one of the two bundles."""

    verdict: Literal["verified", "refused"]
    bundle: str | None
    method: str | None
    refusals: list[Refusal]
    unlisted_refusals: int


class Change(Model):
    """Something that a manifest declares. It is None on the side that lacks it."""

    where: str
    old: str | None
    new: str | None


class MethodChange(Change):
    """A `threshold` is a pinned value that an exclusion reads, such as a floor."""

    kind: MethodKind


class CountChange(Model):
    """A count of the ledger, for a source, a table or one of its groups. `latest qualifies` is a boolean."""

    where: str
    key: Row
    count: str
    old: Scalar
    new: Scalar


class RowChanges(Model):
    """Rows to which the same thing happened, matched by their key."""

    where: str
    change: Literal["added", "removed", "changed", "newly excluded", "newly counted"]
    rows: int
    examples: list[str]


class Population(Model):
    """Which rows there are, and which of them count."""

    rows: list[RowChanges] = []
    counts: list[CountChange] = []
    files: list[Change] = []
    not_compared: list[str] = Field(default=[], description="Sources and tables whose keys differ between the two.")


class NumberChange(Model):
    """A derived value that is published, claimed or shown."""

    table: str
    key: Row
    column: str
    change: Literal["added", "removed", "changed"]
    old: Scalar
    new: Scalar
    difference: Scalar = Field(description="New less old, if both are numbers.")


class Diff(Model):
    """True only if both bundles are verified, whether or not they differ. A part that was not compared is None."""

    old: Side
    new: Side
    method: list[MethodChange] | None
    population: Population | None
    numbers: list[NumberChange] | None
    prose: list[Change] | None

    def __bool__(self) -> bool:
        return self.old.verdict == self.new.verdict == "verified"


def differing(old: Mapping[K, V], new: Mapping[K, V]) -> Iterator[tuple[K, V | None, V | None]]:
    for key in {**new, **old}:
        if key not in old or key not in new or old[key] != new[key]:
            yield key, old.get(key), new.get(key)
