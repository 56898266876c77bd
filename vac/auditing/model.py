"""What `vac.audit` gives back."""

from typing import Literal

from pydantic import Field

from vac_verifier.report import Model, Refusal

Part = Literal["manifest", "rows", "surface"]
Operation = Literal["change", "retype", "delete", "repeat", "reorder", "re-case"]


class Target(Model):
    """Places that are alike, such as one field in all the rows of a source."""

    part: Part
    files: str = Field(description="A file, or the pattern by which a source reads it.")
    field: str
    read: bool = Field(description="False for a field of the rows that is on the path of no column.")


class Tally(Target):
    """How the edits of one target fared."""

    tried: dict[Operation, int]
    survived: dict[Operation, int]


class Attempt(Target):
    """One edit."""

    operation: Operation
    place: str
    before: str = Field(description="What stood there. If it is long, the part around the edit.")
    after: str
    size: int = Field(description="The bytes that differ, less those of the hashes that were pinned again.")
    number: bool = Field(description="Whether it puts another number in place of a number.")


class Survivor(Attempt):
    """An edit after which the bundle still verifies."""

    report_changed: bool = Field(description="Whether a reader sees another report, ids and digests aside.")
    changed: list[str] = Field(description="The members of the report that differ.")


class Crash(Attempt):
    """An edit on which the verifier gave no verdict. That is a fault in vac."""

    error: str


class AuditReport(Model):
    """True only if the bundle verifies, and every edit that was tried was refused."""

    verdict: Literal["verified", "refused"] = Field(description="On the bundle as it is. If refused, nothing is tried.")
    bundle: str | None
    refusals: list[Refusal] = []
    unlisted_refusals: int = 0
    seed: int
    signature_removed: bool = Field(default=False, description="No signer was demanded, so a forger could drop it.")
    edits: int = Field(default=0, description="How many there are to try.")
    estimated: bool = Field(default=False, description="Whether `edits` was scaled up from a sample of the rows.")
    tried: int = 0
    refused: int = 0
    survivors: list[Survivor] = Field(default=[], description="Cheapest first.")
    crashes: list[Crash] = []
    targets: list[Tally] = Field(default=[], description="Those in which an edit was tried.")
    untried_targets: list[Target] = []
    not_edited: list[str] = Field(default=[], description="Pinned files that were left alone, each with the reason.")

    def __bool__(self) -> bool:
        return self.verdict == "verified" and not self.survivors and not self.crashes
