"""Where a CSV file's header is, what divides its cells, and how it spells the columns' names."""

import codecs
import csv
from typing import NamedTuple, get_args

from vac.recipe import model as recipe
from vac_verifier.bundle.method import Delimiter, Dialect
from vac_verifier.refusals import Refused
from vac_verifier.rows.cells import PADDING
from vac_verifier.rows.csv_rows import folded
from vac_verifier.rows.reading import Wanted

_MOST_TITLE_ROWS = 50


class _Header(NamedTuple):
    line: int
    delimiter: Delimiter
    cells: list[str]

    def has(self, names: list[str]) -> list[str]:
        present = set(map(folded, self.cells))
        return [name for name in names if folded(name) in present]


def settle_layout(given: recipe.Source, wanted: Wanted, head: bytes, dialect: Dialect, name: str) -> Dialect:
    """The header is the first line that names the declared columns, under whichever delimiter makes it so."""
    lines = head.decode(dialect.encoding, errors="replace").encode().removeprefix(codecs.BOM_UTF8).splitlines()
    numbers = range(_MOST_TITLE_ROWS + 1) if given.title_rows is None else [given.title_rows]
    delimiters = [given.delimiter] if given.delimiter else get_args(Delimiter)
    candidates = [_Header(n, d, _cells(lines[n], d)) for n in numbers if n < len(lines) for d in delimiters]
    if not candidates:
        return dialect.model_copy(update={"title_rows": given.title_rows or 0})

    def merit(header: _Header) -> tuple[bool, int, int, int]:
        found = len(header.has(wanted.names))
        complete = found > 0 and header.has(wanted.required) == wanted.required
        return complete, -header.line if complete else found, found if complete else -header.line, len(header.cells)

    header = max(candidates, key=merit)
    if given.title_rows is None:
        _check_no_row_above(header, lines, len(wanted.required), name)
    exact = all(column in header.cells for column in header.has(wanted.names))
    padded = any(cell != cell.strip(PADDING) for cell in header.cells)
    return dialect.model_copy(
        update={
            "delimiter": header.delimiter,
            "title_rows": header.line,
            "headers": "exact" if exact else "folded",
            "trim": True if padded and given.trim is None else given.trim,
        }
    )


def _cells(line: bytes, delimiter: Delimiter) -> list[str]:
    return next(csv.reader([line.decode()[: csv.field_size_limit()]], delimiter=delimiter), [])


def _check_no_row_above(header: _Header, lines: list[bytes], required: int, name: str) -> None:
    """Sorting a file with its header leaves rows above that, which must not pass for a title."""
    for number, line in enumerate(lines[: header.line], 1):
        cells = _cells(line, header.delimiter)
        if len(cells) == len(header.cells) and sum(bool(cell.strip()) for cell in cells) >= max(
            required, min(len(cells), 2)
        ):
            message = f"This line is above the header, which is line {header.line + 1}, but it looks like a row."
            raise Refused("csv-title-ambiguous", f"{name}:{number}", message)
