"""How a file spells dates, and in CSV its decimal mark. Its cells must settle them, or else the recipe."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from vac.recipe import model as recipe
from vac_verifier.arrays import TEXT, array
from vac_verifier.bundle.method import Dialect, Source, SourceColumn
from vac_verifier.column import Array
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.batch import field_of
from vac_verifier.rows.cells import PADDING, is_text, read_spelled_time
from vac_verifier.rows.inputs import READERS
from vac_verifier.rows.reading import Input, Wanted
from vac_verifier.rows.walk import walk
from vac_verifier.values import quote, read_time

_DAYS = [
    *("%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S%z", "%I:%M %p", "%I:%M:%S %p"]
_TIME_FORMATS = [*_DAYS, *map("".join, product(_DAYS, (" ", ", "), _CLOCKS))]


def settle_spelling(given: recipe.Source, source: Source, file: Input) -> Dialect:
    numbers = [name for name, column in source.columns.items() if column.type in ("int", "number")]
    mark = (
        _DecimalMark(file.dialect.delimiter)
        if file.format == "csv" and numbers and not given.decimal and given.thousands not in (",", ".")
        else None
    )
    times = {
        name: _TimeFormat()
        for name, column in source.columns.items()
        if column.type == "time" and not given.time_format
    }
    for columns in _texts(source, file) if mark or times else ():
        for name, texts in columns.items():
            if name in times:
                times[name].see(texts)
            elif mark and not mark.found and name in numbers:
                mark.see(texts)
        # Only CSV is typed by hand, so in other formats the first piece shows whether there is anything to settle.
        if (not mark or mark.found) and not any(file.format == "csv" or time.is_spelled for time in times.values()):
            break
    formats = {name: found for name, time in times.items() if (found := time.settle(name, file.name))}
    decimal = mark.settle(file.name) if mark else file.dialect.decimal
    return file.dialect.model_copy(update={"decimal": decimal, "time_formats": file.dialect.time_formats | formats})


def _texts(source: Source, file: Input) -> Iterator[dict[str, Array]]:
    """Piece by piece, the cells of each column that are neither null nor mapped."""
    wanted, kinds = Wanted(source), ("int", "number", "time") if file.format == "csv" else ("time",)
    declared = {name: column for name, column in source.columns.items() if column.type in kinds}
    with suppress(Refused):
        for task in READERS[file.format](file, wanted):
            documents = task(Findings(1)).documents
            if isinstance(documents, pa.Table) and wanted.flat:
                raw = {name: field_of(documents, wanted.paths[name]) for name in declared}
            else:
                documents = documents if isinstance(documents, list) else documents.to_pylist()
                rows, _ = walk(documents, source.rows, file.meter, file.name)
                cells = {name: rows.read(column, documents) for name, column in declared.items()}
                raw = {name: array([c for c in each if isinstance(c, str)], TEXT) for name, each in cells.items()}
            if len(documents):
                yield {name: _open_texts(each, declared[name]) for name, each in raw.items() if is_text(each.type)}


def _open_texts(cells: Array, column: SourceColumn) -> Array:
    cells = cells.dictionary if isinstance(cells, pa.DictionaryArray) else cells
    texts = pc.utf8_trim(cells.drop_null().cast(pa.string()), PADDING)
    known = array(["", *column.null, *(text for text, _ in column.map or [])], TEXT).cast(pa.string())
    return texts.filter(pc.invert(pc.is_in(texts, known)))


def _like(texts: Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, pattern)


class _DecimalMark:
    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self.found: str | None = None
        self._doubtful: str | None = None

    def see(self, texts: Array) -> None:
        for mark in ".,":
            marked = texts.filter(_like(texts, rf"^[-+−]?\d*[{mark}]\d+([eE][-+]?\d+)?$"))
            # `1,234` may be a thousand. So may `1.234`, except where commas divide the cells.
            doubtful = marked.filter(_like(marked, rf"^[-+−]?[1-9]\d?\d?[{mark}]\d\d\d$"))
            if len(marked) > len(doubtful) or (len(marked) and (mark, self._delimiter) == (".", ",")):
                self.found = self.found or mark
            elif len(doubtful):
                self._doubtful = self._doubtful or doubtful[0].as_py()

    def settle(self, where: str) -> str:
        if self._doubtful and not self.found:
            message = f"The mark in {quote(self._doubtful)} may be a decimal mark or may group thousands."
            raise Refused("csv-decimal-ambiguous", where, message)
        return self.found or "."


class _TimeFormat:
    def __init__(self) -> None:
        self._fitting = _TIME_FORMATS
        self._seen: dict[str, None] = {}
        self._hopeless = False

    @property
    def is_spelled(self) -> bool:
        return bool(self._seen) and not self._hopeless

    def see(self, texts: Array) -> None:
        for text in pc.unique(
            texts.filter(pc.invert(_like(texts, r"^\d{4}-\d\d-\d\d($|[T ]\d\d:[^M]*$)")))
        ).to_pylist():
            if text not in self._seen and not self._hopeless and read_time(text) is None:
                if fitting := [each for each in self._fitting if read_spelled_time(text, each) is not None]:
                    self._fitting, self._seen[text] = fitting, None
                else:
                    self._hopeless = True

    def settle(self, column: str, where: str) -> str | None:
        """If no format fits every cell, the derivation refuses those that this one does not fit."""
        for text in self._seen if self._fitting[1:] and not self._hopeless else ():
            readings = {read_spelled_time(text, each): each for each in self._fitting}
            if len(readings) > 1:
                choices = " or ".join(f'`time_format = "{each}"`' for each in readings.values())
                message = f"In column `{column}`, {quote(text)} can be read as more than one date."
                raise Refused("time-ambiguous", where, message, f"Set {choices} in the source.")
        return self._fitting[0] if self._seen else None
