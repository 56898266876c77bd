"""What `vac.explain` gives back."""

from typing import Literal

from pydantic import Field

from vac_verifier.report import Counts, LineageStep, Model, Refusal, Row, Scalar, SourceLedger


class TableSummary(Counts):
    """One table, in the overview. The counts are of the rows that it reads."""

    published: bool
    inputs: list[str]
    key: list[str]
    columns: list[str]
    rules: dict[str, int]


class Group(Counts):
    """One row of a table with `by`, and the counts behind it."""

    values: Row


class Rule(Model):
    """An exclusion, and how many of the rows in question it marks."""

    table: str
    when: str
    reason: str
    rows: int


class ListedRow(Model):
    """A row that a table read."""

    file: str = Field(description="A pinned file, or `table NAME` for a row that a table made.")
    line: int | None
    position: int | None = Field(description="Its place among the rows of its file, from 1.")
    values: Row
    rules: list[str] = Field(description="Every rule that marks it. The reasons are in the stage's `rules`.")


class Stage(Counts):
    """What one table read on the way to the rows in question."""

    table: str
    input: str
    rules: dict[str, Rule]
    listed_under: str | None = Field(description="A later table that lists these same rows, so that this one does not.")
    counted_rows: list[ListedRow] = []
    excluded_rows: list[ListedRow] = []


class Explanation(Model):
    """True only if the bundle is verified. In a refused one, nothing here is."""

    verdict: Literal["verified", "refused"]
    bundle: str | None
    refusals: list[Refusal]
    unlisted_refusals: int
    values: dict[str, Scalar | list[Scalar]]
    sources: dict[str, SourceLedger]
    tables: dict[str, TableSummary]
    table: str | None = Field(default=None, description="None for the overview, or if the table was not derived.")
    key: Row = {}
    groups: list[Group] = []
    lineage: dict[str, list[LineageStep]] = {}
    stages: list[Stage] = Field(default=[], description="The table itself, and then each that it reads.")

    def __bool__(self) -> bool:
        return self.verdict == "verified"
