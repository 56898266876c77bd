"""The method: the recipe as the manifest holds it, with nothing left to parse or to guess."""

import re
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, Strict, model_validator

from vac_verifier.report import Model, Scalar
from vac_verifier.values import Type, Value, exact, read_time, write


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this must not be blank")
    return text


LONGEST_TTL = 3660 * 86_400

Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=100)]
Title = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_-]*$", max_length=100)]
Prose = Annotated[str, AfterValidator(_not_blank)]
Places = Annotated[int, Field(ge=0, le=50)]
Format = Literal["jsonl", "json", "csv", "parquet", "xml"]
Delimiter = Literal[",", ";", "\t", "|"]
DecimalMark = Literal[".", ","]
Thousands = Literal[",", ".", " ", "'", "\u00a0", "\u202f"]
TimeFormat = Annotated[str, Field(pattern=r"^([^%]|%[YymdHIMSfpbBz])+$", max_length=100)]
Encoding = Literal[
    "utf-8",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "latin-1",
    "cp1250",
    "cp1251",
    "cp1252",
    "cp932",
    "cp949",
    "cp950",
    "gb18030",
    "mac-roman",
]


class Part(Model):
    model_config = ConfigDict(strict=True, serialize_by_alias=True)


class Constant(Part):
    """A typed value, or a list of them, written as results are."""

    type: Type
    value: Scalar | list[Scalar]

    @classmethod
    def of(cls, value: Value, type_: Type) -> Self:
        written = [write(item, type_) for item in value] if isinstance(value, list) else write(value, type_)
        return cls(type=type_, value=written)

    @cached_property
    def exact(self) -> Value:
        return tuple(map(self._read, self.value)) if isinstance(self.value, list) else self._read(self.value)

    def _read(self, written: Scalar) -> Value:
        value: Value = written
        if isinstance(written, str) and self.type == "time":
            value = read_time(written)
        elif isinstance(written, str) and self.type in ("int", "number"):
            value = exact(Decimal(written)) if re.fullmatch(r"-?[0-9]{1,4000}(\.[0-9]{1,400})?", written) else None
        kinds = {"bool": "bool", "text": "str", "null": "NoneType", "number": "int Fraction"}.get(self.type, "int")
        if type(value).__name__ not in kinds.split() or write(value, self.type) != written:
            raise ValueError(f"{written!r} is not how a value of type {self.type} is written")
        return value

    @model_validator(mode="after")
    def _has_one_spelling(self) -> Self:
        _ = self.exact
        return self


class Expression(Part):
    """A tree of operations. Its leaves are `name` and `literal`."""

    op: str
    args: list["Expression"] = []
    name: Name | None = None
    literal: Constant | None = None

    @model_validator(mode="after")
    def _is_leaf_or_operation(self) -> Self:
        leaves = (self.name is not None, self.literal is not None)
        if leaves != (self.op == "name", self.op == "literal") or (any(leaves) and self.args):
            raise ValueError("`name` and `literal` belong to the leaves of those names, which take no `args`")
        return self


class Step(Part):
    """`key` and `index` select, `map` and `array` walk, and `bound` follows an earlier walk."""

    op: Literal["key", "index", "map", "array", "bound"]
    arg: str | int

    @model_validator(mode="after")
    def _has_fitting_argument(self) -> Self:
        is_name = isinstance(self.arg, str) and self.arg.isascii() and self.arg.isidentifier()
        if not {"key": isinstance(self.arg, str), "index": isinstance(self.arg, int)}.get(self.op, is_name):
            raise ValueError(f"`{self.op}` cannot take {self.arg!r}")
        return self


class SourceColumn(Part):
    """Where a column is in each row, and what it may hold."""

    type: Literal["bool", "int", "number", "text", "time", "present"]
    nullable: bool = False
    root: Literal["row", "doc"] = "row"
    at: list[Step]
    min: Constant | None = None
    max: Constant | None = None
    one_of: Constant | None = None
    map: list[Annotated[tuple[str, Constant], Strict(False)]] | None = None
    null: list[str] = []

    @property
    def value_type(self) -> Type:
        return "bool" if self.type == "present" else self.type


class Pattern(Part):
    """A glob, and the labels that it gives by hand."""

    glob: str
    labels: dict[Name, str] = {}


class Dialect(Part):
    """How one text file, or one member of a zip file, is spelled."""

    file: str
    member: str | None = None
    encoding: Encoding = "utf-8"
    delimiter: Delimiter = ","
    title_rows: int = Field(default=0, ge=0)
    headers: Literal["exact", "folded"] = "exact"
    trim: bool | None = None
    decimal: DecimalMark = "."
    thousands: Thousands | None = None
    time_formats: dict[Name, TimeFormat] = {}


class Roster(Part):
    """The rows of another source, all of which must occur."""

    of: Title
    on: list[Name] = Field(min_length=1)
    per: list[Name] = []


class Source(Part):
    """Rows, read from pinned files."""

    files: list[Pattern] = Field(min_length=1)
    members: list[Pattern] = []
    format: Format | None = None
    dialects: list[Dialect] = []
    rows: list[Step] = []
    columns: dict[Name, SourceColumn]
    key: list[Name]
    count: int | None = Field(default=None, ge=1)
    roster: Roster | None = None
    absent: Prose | None = None


class Lookup(Part):
    """Adds the columns of the one row that matches."""

    input: Title = Field(alias="from")
    on: list[Name]


class Exclusion(Part):
    """Marks rows, and says why."""

    when: Expression
    reason: Prose


class TableColumn(Part):
    """A derived column. Only a draft, which no verifier accepts, lacks its type."""

    name: Name
    formula: Expression
    type: Type | None = None


class Table(Part):
    """Rows derived from one source or table."""

    input: Title = Field(alias="from")
    lookup: Lookup | None = None
    exclude: dict[Title, Exclusion] = {}
    require: dict[Title, Expression] = {}
    by: list[Name] | None = None
    order: Name | None = None
    columns: list[TableColumn] = []


class SurfaceFile(Part):
    """A pinned file in which a template occurs."""

    path: str
    encoding: Encoding = "utf-8"


class TextSurface(Part):
    """Numbers shown in text."""

    files: list[SurfaceFile]
    text: str
    table: Title | None = None
    null: str | None = None
    partial: Prose | None = None


class SummarySurface(Part):
    """Numbers shown in the publisher's own summary."""

    input: Title = Field(alias="from")
    table: Title
    places: dict[Name, Places] = {}
    partial: Prose | None = None


class Probe(Part):
    """A command that would falsify an assumption, and a known positive that shows it could. Times are in seconds."""

    run: list[str] = Field(min_length=1)
    expect: str
    control: list[str] = Field(min_length=1)
    ttl: int = Field(ge=1, le=LONGEST_TTL)
    timeout: int = Field(default=60, ge=1, le=LONGEST_TTL)


class Assumption(Part):
    """A premise, with its probe or the reason why it has none."""

    statement: Prose
    probe: Probe | None = None
    unbound: Prose | None = None

    @model_validator(mode="after")
    def _is_not_both(self) -> Self:
        if self.probe and self.unbound:
            raise ValueError("an assumption has `probe` or `unbound`, not both")
        return self


class Method(Part):
    """Everything that decides the results, other than the rows."""

    values: dict[Name, Constant] = {}
    sources: dict[Title, Source] = Field(min_length=1)
    tables: dict[Title, Table] = Field(min_length=1)
    publish: list[Title] = Field(min_length=1)
    surfaces: list[TextSurface | SummarySurface] = []
    assumptions: dict[Title, Assumption] = {}
