"""All that a registry remembers. These are stored as JSON, so a member is only ever added, with a default."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from vac.registry.rulings import Ruling
from vac_verifier.report import Model

Outcome = Literal["confirmed", "narrowed", "superseded", "invalidated"]


class Happening(Model):
    name: str
    at: str


class RowChanges(Model):
    """One source of the earlier bundle. `lost` rows were dropped or changed, or cannot be compared."""

    kept: int
    added: int
    backdated: int
    lost: int


class Succession(Model):
    """A bundle against the one that stood before it."""

    since: str
    earlier_method: str | None
    method_changed: bool
    sources: dict[str, RowChanges] = {}
    incomparable: list[str] = Field(default=[], description="Why some rows could not be compared.")
    excluded_before: int = 0
    excluded_after: int = 0
    consent: Literal["policy", "operator"] | None = None

    @property
    def keeps_every_row(self) -> bool:
        return not self.incomparable and not any(rows.lost for rows in self.sources.values())

    def described(self) -> list[str]:
        lines = [f"The method changed from {self.earlier_method or 'none'}."] * self.method_changed
        for name, rows in self.sources.items():
            backdated = f", {rows.backdated:,} more added with an earlier date" * bool(rows.backdated)
            lost = f", {rows.lost:,} dropped or changed" * bool(rows.lost)
            lines.append(f"Rows of {name}: {rows.kept:,} kept{lost}, {rows.added:,} added{backdated}.")
        if self.method_changed and self.excluded_before != self.excluded_after:
            lines.append(f"Excluded rows went from {self.excluded_before:,} to {self.excluded_after:,}.")
        return [*lines, *self.incomparable, *[f"The {self.consent} consented."] * bool(self.consent)]


class Decision(Happening, Ruling):
    """The answer to one submission. True only if it is accepted."""

    kind: Literal["submission"] = "submission"
    bundle: str | None = None
    method: str | None = None
    owner: str | None = Field(default=None, description="The name's key, after this decision.")
    expires: str | None = Field(default=None, description="When the first of its probes expires.")
    on_record: bool = Field(default=False, description="Whether it is part of the entry's public record.")
    succession: Succession | None = None
    files: str | None = Field(default=None, description="The stored list of its files, if they were kept.")
    policy: str = Field(description="The stored policy under which it was decided.")
    verifier: str
    cached: bool = Field(default=False, description="Whether an earlier derivation of the same bytes was used.")


class HandOver(Happening):
    """The operator gave the name to a key."""

    kind: Literal["hand-over"] = "hand-over"
    key: str
    reason: str


class Consent(Happening):
    """The operator lets one bundle supersede the one that stands now."""

    kind: Literal["consent"] = "consent"
    bundle: str
    reason: str


class Filing(Happening):
    """Someone challenged the bundle that stood."""

    kind: Literal["challenge"] = "challenge"
    bundle: str
    text: str
    by: str | None = None


class Resolution(Happening):
    """The operator's answer to a challenge."""

    kind: Literal["resolution"] = "resolution"
    challenge: int
    outcome: Outcome
    reason: str


Event = Decision | HandOver | Consent | Filing | Resolution
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
