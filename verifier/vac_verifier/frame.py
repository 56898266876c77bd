"""The rows of one source or table."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import TRUE
from vac_verifier.column import Array, Column, Distinct, distinct, sorted_rows, true_rows
from vac_verifier.report import Row
from vac_verifier.values import describe

FILE, POSITION = "@file", "@row"
"""The columns that name the rows of a source with no key."""


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None
    position: int | None = None

    def __str__(self) -> str:
        if self.line is not None:
            return f"{self.file}:{self.line}"
        return self.file if self.position is None else f"{self.file}, row {self.position}"


@dataclass(frozen=True, eq=False)
class Frame:
    size: int
    columns: dict[str, Column]
    key: list[str]
    place: Callable[[int], Place]
    marks: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def counted(self) -> Array:
        """True of each row that no rule marks."""
        return pc.invert(reduce(pc.or_, self.marks.values())) if self.marks else pa.repeat(TRUE, self.size)

    def unmarked(self, names: Iterable[str]) -> "Frame":
        """The rows that no rule marks, with their key and these columns."""
        if not self.counted.false_count:
            return self
        rows = true_rows(self.counted)
        columns = {name: self.columns[name].filter(self.counted) for name in {*self.key, *names}}
        return Frame(len(rows), columns, self.key, lambda row: self.place(rows[row].as_py()))

    def pick(self, names: Sequence[str], rows: Array | None = None) -> list[Column]:
        return [self.columns[name] if rows is None else self.columns[name].take(rows) for name in names]

    def in_key_order(self, keep: Array) -> Array:
        rows = true_rows(keep)
        return rows.take(sorted_rows(self.pick(self.key, rows), len(rows)))

    def written(self, names: Sequence[str], rows: Array) -> list[Row]:
        written: list[Row] = [{} for _ in range(len(rows))]
        for name, column in zip(names, self.pick(names, rows), strict=True):
            for row, value in zip(written, column.written(), strict=True):
                row[name] = value
        return written

    def named(self, rows: Array) -> list[str]:
        """Rows as a message names them: where each is, and its key."""
        if not len(rows):
            return []
        keys = self.written([name for name in self.key if name not in (FILE, POSITION)], rows)
        places = map(self.place, rows.to_pylist())
        return [f"{place} ({describe(key)})" if key else str(place) for place, key in zip(places, keys, strict=True)]


def shared_ids(left: Frame, right: Frame, names: Sequence[str]) -> tuple[Array, Array, int]:
    """Ids for the rows of both frames, equal just where these columns are, and a bound on them."""
    both = [Column.concat(pair) for pair in zip(left.pick(names), right.pick(names), strict=True)]
    found: Distinct = distinct(both, left.size + right.size)
    return found.ids[: left.size], found.ids[left.size :], len(found.examples)
