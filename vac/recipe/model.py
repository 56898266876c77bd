"""What `vac.toml` may hold."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from vac_verifier.bundle.method import (
    LONGEST_TTL,
    DecimalMark,
    Delimiter,
    Encoding,
    Format,
    Name,
    Places,
    Prose,
    Thousands,
    TimeFormat,
    Title,
)
from vac_verifier.refusals import did_you_mean

ColumnType = Literal["bool", "int", "number", "text", "time", "present", "bool?", "int?", "number?", "text?", "time?"]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Globs = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
SomeGlobs = Annotated[list[str], Field(min_length=1), BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Labelled = Annotated[
    dict[Name, Annotated[dict[str, SomeGlobs], Field(min_length=1)]], Field(min_length=1, max_length=1)
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, data: object) -> object:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(data, dict) and (unknown := {k: did_you_mean(k, known) for k in data if k not in known}):
            raise PydanticCustomError("unknown_keys", "unknown keys", {"hints": unknown})
        return data


class Claim(Section):
    """What you say, and which tables say it."""

    title: Prose
    statement: Prose
    scope: Prose
    limitations: list[Prose] = Field(min_length=1)
    publish: list[Title] = Field(min_length=1)
    publisher: Prose | None = None
    subject: dict[str, str] = {}
    replay: Globs = []
    attachments: Globs = []
    protected: Globs = []
    not_secret: Globs = []


class Column(Section):
    """Where a column is in each row, and what it may hold."""

    type: ColumnType
    at: str | None = None
    min: Any = None
    max: Any = None
    one_of: list[Any] | None = Field(default=None, min_length=1)
    map: dict[str, Any] | None = None
    null: Globs = []


def _long_form(column: object) -> object:
    return {"type": column} if isinstance(column, str) else column


class Roster(Section):
    """The rows of another source, all of which must occur."""

    of: Title
    on: list[Name] = Field(min_length=1)
    per: list[Name] = []


class Source(Section):
    """Rows, read from files."""

    files: SomeGlobs | Labelled
    members: SomeGlobs | Labelled | None = None
    format: Format | None = None
    rows: str = "doc"
    columns: dict[Name, Annotated[Column, BeforeValidator(_long_form, json_schema_input_type=ColumnType | Column)]] = {}
    key: list[Name]
    count: int | None = Field(default=None, ge=1, lt=2**53)
    roster: Roster | None = None
    absent: Prose | None = None
    encoding: Encoding | None = None
    delimiter: Delimiter | None = None
    title_rows: int | None = Field(default=None, ge=0, lt=2**53)
    trim: bool | None = None
    decimal: DecimalMark | None = None
    thousands: Thousands | None = None
    time_format: TimeFormat | None = None

    @model_validator(mode="after")
    def _has_two_marks(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("`decimal` and `thousands` must differ")
        return self


class Lookup(Section):
    """Adds the columns of the one row that matches."""

    input: Title = Field(alias="from")
    on: list[Name]


class Exclusion(Section):
    """Marks rows, and says why."""

    when: str
    reason: Prose


class Table(Section):
    """Rows derived from one source or table."""

    input: Title = Field(alias="from")
    lookup: Lookup | None = None
    exclude: dict[Title, Exclusion] = {}
    require: dict[Title, str] = {}
    by: list[Name] | None = None
    order: Name | None = None
    columns: dict[Name, str] = {}


class Surface(Section):
    """A place where numbers are shown: `files` and `text`, or `from` and `table`."""

    files: Globs = []
    text: str | None = None
    null: str | None = None
    encoding: Encoding | None = None
    input: Title | None = Field(default=None, alias="from")
    places: dict[Name, Places] = {}
    table: Title | None = None
    partial: Prose | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = self.model_fields_set
        is_text = self.files and self.text and not given & {"input", "places"}
        is_summary = self.input and self.table and not given & {"files", "text", "null", "encoding"}
        if not (is_text or is_summary) or (self.partial and not self.table):
            raise ValueError(
                "a surface has `files` and `text` (and may have `table`, `null`, `encoding`), "
                "or `from` and `table` (and may have `places`); `partial` needs `table`"
            )
        return self


def _seconds(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9})([smhdw])", text)
    seconds = int(match[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}[match[2]] if match else 0
    if not 0 < seconds <= LONGEST_TTL:
        raise ValueError('give a time of up to ten years, such as "90s", "30m", "12h", "7d" or "2w"')
    return seconds


Seconds = Annotated[int, BeforeValidator(lambda given: _seconds(str(given)), json_schema_input_type=str)]


class Probe(Section):
    """A command that would falsify an assumption, and a known positive that shows it could."""

    run: list[str] = Field(min_length=1)
    expect: str
    control: list[str] = Field(min_length=1)
    ttl: Seconds
    timeout: Seconds = Field(default_factory=lambda: 60)


class Assumption(Section):
    """A premise, with its probe or the reason why it has none."""

    statement: Prose
    probe: Probe | None = None
    unbound: Prose | None = None

    @model_validator(mode="after")
    def _is_not_both(self) -> Self:
        if self.probe and self.unbound:
            raise ValueError("an assumption has `probe` or `unbound`, not both")
        return self


class Recipe(Section):
    """`vac.toml`."""

    claim: Claim
    values: dict[Name, Any] = {}
    sources: dict[Title, Source] = Field(min_length=1)
    tables: dict[Title, Table] = Field(min_length=1)
    surfaces: list[Surface] = []
    assumptions: dict[Title, Assumption] = {}
