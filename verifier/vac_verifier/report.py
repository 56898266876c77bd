"""What a verification gives back."""

from operator import not_
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["contradicted", "incomplete", "stale", "malformed", "untrusted"]
Scalar = bool | int | str | None
"""A value as results write it. A number that is no small integer is a decimal string."""
Row = dict[str, Scalar]

_UNLESS_EMPTY = Field(exclude_if=not_)


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Refusal(Model):
    """One reason why a bundle is not verified."""

    code: str
    kind: Kind
    obligation: str = Field(description="The rule of SPEC.md that is broken.")
    site: str = Field(description="The permanent id of the check that refused.")
    where: str
    message: str
    hint: str = Field(description="What to do next.")


class Artifact(Model):
    """A pinned file."""

    model_config = ConfigDict(strict=True)

    path: str
    size: int = Field(ge=0)
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class SourceLedger(Model):
    """What was read for one source, and what was not there to read."""

    rows: int
    absent: int
    nulls: dict[str, int]
    absent_reason: Annotated[str | None, _UNLESS_EMPTY] = None
    absent_members: Annotated[list[Row], _UNLESS_EMPTY] = []
    passed_over: Annotated[dict[str, int], _UNLESS_EMPTY] = {}


class Counts(Model):
    """A denominator: `observed = included + excluded`."""

    observed: int
    included: int
    excluded: int


class Latest(Model):
    """The latest observed row of a group, counted or not."""

    row: Row
    qualifies: bool


class GroupLedger(Counts):
    """The rows behind one row of a published table."""

    key: Row
    # pydantic would deep-copy a plain default for each group.
    rules: Annotated[dict[str, int], _UNLESS_EMPTY] = Field(default_factory=dict, json_schema_extra={"default": {}})
    latest: Annotated[Latest | None, _UNLESS_EMPTY] = None


class ExcludedRow(Model):
    """A marked row, and every rule that is true of it."""

    key: Row
    rules: list[str]


class TableLedger(Counts):
    """What became of the rows that one table read."""

    rules: dict[str, int]
    excluded_rows: Annotated[list[ExcludedRow], _UNLESS_EMPTY] = []
    excluded_digest: Annotated[str | None, _UNLESS_EMPTY] = None
    lookup_unmatched: Annotated[int, _UNLESS_EMPTY] = 0
    outages: Annotated[int, _UNLESS_EMPTY] = 0
    groups: Annotated[list[GroupLedger], _UNLESS_EMPTY] = []


class Ledger(Model):
    """Every denominator."""

    sources: dict[str, SourceLedger] = {}
    tables: dict[str, TableLedger] = {}


class Results(Model):
    """Everything that a verifier derives again."""

    values: dict[str, Scalar | list[Scalar]] = {}
    tables: dict[str, list[Row]] = {}
    ledger: Ledger = Field(default_factory=Ledger)


class LineageStep(Model):
    """One thing that stands between a column and the files."""

    kind: Literal[
        "formula", "input", "lookup", "exclusion", "requirement", "group", "order", "value", "column", "source"
    ]
    owner: str = Field(description="The table or source that it belongs to; empty for a pinned value.")
    name: str
    text: str
    reason: Annotated[str | None, _UNLESS_EMPTY] = None


class Cell(Model):
    """One place where a value is shown."""

    file: str
    line: int | None
    table: str | None
    key: Row
    column: str
    shown: Scalar
    exact: Scalar
    agrees: bool


class StatedClaim(Model):
    """The claim, with derived values in place. All but those is the publisher's word."""

    title: str
    statement: str
    scope: str
    limitations: list[str]
    publisher: str | None
    subject: dict[str, str]
    replay: list[str]


class Assumption(Model):
    """A premise, and what binds it. A probe's record is the publisher's word, so none is ever verified."""

    name: str
    statement: str
    status: Literal["attested", "unbound", "refused"]
    command: list[str] | None = None
    expect: str | None = None
    control: list[str] | None = None
    unbound: str | None = None
    probed: str | None = None
    expires: str | None = None


class SourceHistory(Model):
    """One source against an earlier bundle. `backdated` rows are not counted in `added`."""

    kept: int
    added: int
    backdated: int


class History(Model):
    """What was added since an earlier bundle."""

    since: str
    sources: dict[str, SourceHistory]


class _Verdict(Model):
    """A base of its own, so that these come first in the JSON."""

    verdict: Literal["verified", "refused"]
    format: str | None = None
    bundle: str | None = None
    method: str | None = None
    signer: str | None = Field(default=None, description="Whom the reader's own list of signers names.")


class Report(Results, _Verdict):
    """The verdict on one bundle. True only if it is verified.

    `tables` and `ledger` hold what the rows give, never what the manifest says.
    """

    signatures: list[str] = Field(default=[], description="The keys whose signatures are intact, trusted or not.")
    assumptions: list[Assumption] = []
    history: History | None = None
    claim: StatedClaim | None = None
    lineage: dict[str, dict[str, list[LineageStep]]] = {}
    cells: list[Cell] = []
    artifacts: list[Artifact] = []
    source_files: dict[str, list[str]] = Field(default={}, description="The patterns of the files of each source.")
    keyless_sources: list[str] = Field(default=[], description="The sources of rows that declare no key.")
    not_verified: list[str] = []
    refusals: list[Refusal] = []
    unlisted_refusals: int = 0

    def __bool__(self) -> bool:
        return self.verdict == "verified"
