"""Where the rows of a plain file are, and the raw values of their columns."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress, islice, repeat
from typing import Any

import pyarrow as pa

from vac.bundler.csv_layout import settle_layout
from vac.importers.folder import WHOLE, Folder, of_each_piece, pieces
from vac.importers.logged import as_map, numeral
from vac.importers.plain_types import condensed
from vac.importers.spelling import path
from vac.recipe import model as recipe
from vac_verifier.arrays import array
from vac_verifier.bundle.method import Dialect, Source, SourceColumn, Step
from vac_verifier.column import spread
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.batch import field_of
from vac_verifier.rows.csv_rows import read_csv
from vac_verifier.rows.reading import Input, Wanted
from vac_verifier.rows.walk import walk

KeyPath = tuple[str, ...]
UNSETTLED = recipe.Source(files=["*"], key=[])
_MOST_COLUMNS = 200
_DEEPEST = 3
_MOST_TITLE_ROWS = 20
_HEAD = 1 << 16
_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]+")
_NO_NAME = re.compile(r"(?i)n/?a|nan|null|none|-+|#.*!|true|false|error|inf(inity)?")


class UnclearHeader(Exception):
    """Holds the reason."""


@dataclass
class Rows:
    """One file's rows. A column is a list of pieces, each an Arrow array or a list."""

    file: str
    dialect: Dialect | None = None
    """Only a CSV file has one."""
    steps: list[Step] = field(default_factory=list)
    size: int = 0
    columns: dict[KeyPath, list[Any]] = field(default_factory=dict)
    brackets: dict[str, list[Any]] = field(default_factory=dict)
    is_columnar: bool = False
    has_gaps: bool = False
    other_arrays: list[str] = field(default_factory=list)

    @property
    def at(self) -> str:
        return "doc" + "".join(path("", s.arg) if s.op == "key" else f"[{s.arg}]" for s in self.steps)

    def column_at(self, keys: KeyPath) -> str:
        return path("doc", *keys) + f"[{self.steps[-1].arg}]" if self.is_columnar else path("row", *keys)


def declaring(types: dict[KeyPath, Any], nulls: list[str] | None = None) -> Source:
    columns = {
        f"c{place}": SourceColumn(type=type_, nullable=True, at=[Step(op="key", arg=k) for k in keys], null=nulls or [])
        for place, (keys, type_) in enumerate(types.items())
    }
    return WHOLE.model_copy(update={"columns": columns})


def reopened(folder: Folder, rows: Rows) -> Input:
    file = next(folder.inputs(rows.file))
    return replace(file, dialect=rows.dialect or file.dialect)


def read_rows(folder: Folder, name: str) -> Rows:
    """The columns are those of the file's first piece, but their values are read to its end."""
    file, rows, everything = next(folder.inputs(name)), Rows(name), Wanted(WHOLE)
    if file.format == "json":
        return _rows_of_json(rows, folder.document(name), file)
    if file.format == "csv":
        rows.dialect = _layout(file)
        if rows.dialect is None:
            return rows
    everything.everything, everything.flat = True, file.format != "jsonl"
    # A small file is read once, since there may be thousands.
    is_small = file.format == "jsonl" and (folder.root / name).stat().st_size < _HEAD
    head = list(islice(pieces(reopened(folder, rows) if rows.dialect else file, everything), None if is_small else 1))
    found = _leaves(head[0] if isinstance(head[0], list) else _samples(head[0].schema)) if head else []
    rows.columns, columns_of = {keys: [] for keys in found if keys != ("",)}, partial(_columns, rows)
    parts: Iterator[tuple[int, list[Any]]] = map(columns_of, head)
    if found and not is_small:
        parts = of_each_piece(
            columns_of, reopened(folder, rows), Wanted(declaring(dict.fromkeys(rows.columns, "text")))
        )
    for part in parts:
        _take(rows, *part)
    return rows


def _samples(fields: Any) -> list[Any]:
    return [{each.name: _samples(each.type)[0] if pa.types.is_struct(each.type) else 0 for each in fields}]


def _leaves(documents: list[Any], depth: int = 1) -> list[KeyPath]:
    members: dict[str, list[Any]] = {}
    for document in map(as_map, documents):
        for key, value in document.items():
            if key in members or len(members) < _MOST_COLUMNS:
                members.setdefault(key, []).extend([value] if isinstance(value, dict) and depth < _DEEPEST else [])
    found = [(key, *rest) for key, maps in members.items() for rest in (maps and _leaves(maps, depth + 1)) or [()]]
    return sorted(found, key=len)[:_MOST_COLUMNS]


def _take(rows: Rows, size: int, columns: list[Any]) -> None:
    rows.size += size
    for held, column in zip(rows.columns.values(), columns, strict=False):
        held.append(column)


def _columns(rows: Rows, piece: Any) -> tuple[int, list[Any]]:
    """The size of a piece, and its part of each column."""
    if not len(piece):
        return 0, []
    if isinstance(piece, list):
        return len(piece), _columns_of_documents(piece, list(rows.columns))
    fields = [field_of(piece, list(keys)) for keys in rows.columns]
    return len(piece), fields if rows.dialect else list(map(condensed, fields))


def _columns_of_documents(documents: list[Any], paths: list[KeyPath]) -> list[Any]:
    """A rare map may have many fields, so each is looked for only in the documents that have the map."""
    size = len(documents)
    maps: dict[KeyPath, tuple[list[int], list[dict[str, Any]]]] = {}

    def values_at(keys: KeyPath) -> tuple[Sequence[int], list[Any]]:
        if not keys:
            return range(size), documents
        if (parent := keys[:-1]) not in maps:
            places, values = values_at(parent)
            is_map = [type(value) is dict for value in values]
            maps[parent] = list(compress(places, is_map)), list(compress(values, is_map))
        return maps[parent][0], list(map(dict.get, maps[parent][1], repeat(keys[-1])))

    def column(places: Sequence[int], values: list[Any]) -> Any:
        part = condensed(values)
        if len(places) == size:
            return part
        if isinstance(part, list):
            return list(map(dict(zip(places, part, strict=False)).get, range(size)))
        return spread(part, array(places), size)

    return [column(*values_at(keys)) for keys in paths]


def _layout(file: Input) -> Dialect | None:
    """The header is the first line that names the cells below it. The bundler finds it again by those names."""
    head, wanted = next(file.blocks)[:_HEAD], Wanted(WHOLE)
    wanted.everything = True
    text = head.decode(file.dialect.encoding, errors="replace")
    sample = (text[: text.rfind("\n") + 1] if len(head) == _HEAD else text).encode()
    of_one_column, fault = [], None
    for line in range(min(_MOST_TITLE_ROWS + 1, len(sample.splitlines()))):
        dialect = settle_layout(
            UNSETTLED.model_copy(update={"title_rows": line}), wanted, head, file.dialect, file.name
        )
        as_utf8 = replace(file, dialect=dialect.model_copy(update={"encoding": "utf-8"}), blocks=iter([sample]))
        try:
            names = _header(as_utf8, wanted)
        except Refused as refused:
            if refused.refusal.site == "csv-repeated-header":
                raise
            fault = fault or refused
            continue
        if len(names) > 1:
            if fault and fault.refusal.where != f"{file.name}:{line}":
                raise fault
            _check_header(sample.decode().splitlines(), line, dialect.delimiter)
            return dialect
        of_one_column += [dialect] * len(names)
    if fault and not of_one_column:
        raise fault
    return next(iter(of_one_column), None)


def _check_header(lines: list[str], line: int, delimiter: str) -> None:
    """To take a row for the header loses it, and to take a title for it makes a row of the header."""

    def cells(text: str) -> list[str]:
        return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter), [])]

    def are_names(row: list[str]) -> bool:
        return sum(map(bool, row)) > 1 and not any(_NUMBER.fullmatch(cell) or _NO_NAME.fullmatch(cell) for cell in row)

    header, above = cells(lines[line]), cells(lines[line - 1]) if line else []
    below = [row for row in map(cells, lines[line + 1 : line + 50]) if len(row) == len(header) and any(row)]
    numbers = [cell for cell in header if _NUMBER.fullmatch(cell)]
    is_unlike_rows = not numbers and any(_NUMBER.fullmatch(cell) for row in below for cell in row)
    if are_names(above) and abs(len(above) - len(header)) == 1 and not is_unlike_rows:
        raise UnclearHeader(f"Line {line} has {len(above)} cells, and the lines below it {len(header)}.")
    if len(numbers) == 1 or not all(cell.isdigit() for cell in numbers):
        raise UnclearHeader(f"Line {line + 1} holds numbers, so it looks like a row and not like a header.")
    start = next((at for at, row in enumerate(below) if any(map(_NUMBER.fullmatch, row))), 0)
    if 0 < start <= 5 and are_names(below[start - 1]) and all(below[start - 1]):
        raise UnclearHeader(f"Line {line + 1} may be the header or a title, since words follow it before any number.")


def _header(file: Input, wanted: Wanted) -> list[str]:
    """The names, or none if this line is no header."""
    findings = Findings(_HEAD)
    tables = [table for task in read_csv(file, wanted) if len(table := task(findings).documents)]
    if sum(map(len, tables)) < max(len(findings.refused), 1) or not isinstance(table := tables[0], pa.Table):
        return []
    # pandas leaves the header of its index, the first column, blank.
    is_unnamed = "" in table.column_names[1:] and table[""].null_count < len(table)
    names = [name for name in table.column_names if name.strip()]
    return [] if is_unnamed or all(numeral(name) is not None for name in names) else names


def _rows_of_json(rows: Rows, document: Any, file: Input) -> Rows:
    if columns := _as_columns(document):
        first = next(iter(document))
        rows.steps = [Step(op="key", arg=first), Step(op="map" if as_map(document[first]) else "array", arg="i")]
        rows.columns, rows.size, rows.is_columnar = {(k,): [v] for k, v in columns.items()}, len(columns[first]), True
        return rows
    places = list(_places([document], []))
    _, rows.steps = max(places, key=lambda place: place[0], default=(0, []))
    if all(step.op != "map" for step in rows.steps):
        arrays = (steps for _, steps in places if steps[-1].op == "array" and all(s.op == "key" for s in steps[:-1]))
        rows.other_arrays = [Rows("", steps=steps).at for steps in arrays if steps != rows.steps]
    if rows.steps:
        reached, childless = walk([document], rows.steps, file.meter, file.name)
        rows.columns, rows.has_gaps = {keys: [] for keys in _leaves(reached.nodes)}, bool(childless)
        rows.brackets = {str(s.arg): reached.brackets[str(s.arg)] for s in rows.steps if s.op == "map"}
        _take(rows, *_columns(rows, reached.nodes))
    return rows


def _as_columns(document: Any) -> dict[str, list[Any]]:
    """As pandas writes a frame by default, or as a map of equally long lists."""
    columns = as_map(document)
    indexes = {
        tuple(values) if isinstance(values, dict) else len(values) if isinstance(values, list) else None
        for values in columns.values()
    }
    index = indexes.pop() if len(indexes) == 1 else None
    if not index or len(columns) > _MOST_COLUMNS or (isinstance(index, tuple) and not all(map(str.isdigit, index))):
        return {}
    lists = {name: list(values.values()) if isinstance(values, dict) else values for name, values in columns.items()}
    return {} if all(isinstance(values[0], dict) for values in lists.values()) else lists


def _places(nodes: list[Any], steps: list[Step]) -> Iterator[tuple[int, list[Step]]]:
    """Each path that leads to records, with the number of their cells."""
    kinds, walks = set(map(type, nodes)), sum(step.op != "key" for step in steps)
    if kinds == {dict} and steps and steps[-1].op != "key":
        yield sum(not isinstance(value, dict | list) for node in nodes for value in node.values()), steps
    if len(steps) > _DEEPEST:
        return
    if kinds == {list}:
        yield from _places(list(chain.from_iterable(nodes)), [*steps, Step(op="array", arg="ijkl"[walks])])
    elif kinds == {dict}:
        values = [value for node in nodes for value in node.values()]
        shapes = [set(value) for value in values if isinstance(value, dict)]
        if len(values) > 1 and (not shapes or set.intersection(*shapes)):
            yield from _places(values, [*steps, Step(op="map", arg=f"key{walks + 1}" if walks else "key")])
        if not walks or (walks == 1 and steps[-1].op == "map"):
            for key in (key for key in nodes[0] if all(key in node for node in nodes)):
                yield from _places([node[key] for node in nodes], [*steps, Step(op="key", arg=key)])
