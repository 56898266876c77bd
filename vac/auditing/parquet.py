"""The edits of a Parquet file. A value is edited as the text that Arrow casts it to, and the file is written anew."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vac.auditing.edits import Content, Edit, Impossible, Made, made
from vac.auditing.fields import Field, Trail
from vac.auditing.model import Operation
from vac.auditing.sampling import Sampler
from vac.auditing.values import changes, is_number, recased
from vac_verifier.budget import Meter

Change = Callable[[pa.Table], tuple[pa.Table, Any, Any]]
"""Gives the edited table, what was replaced, and its replacement."""


def parquet_edits(
    content: Content, data: bytes, root: Field, sampler: Sampler, weight: float, meter: Meter
) -> Iterator[Edit]:
    # The verifier reads only the columns that it needs, so the others have yet to be charged.
    file = pq.ParquetFile(pa.BufferReader(data))
    size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    meter.check("column_bytes", size, content.path)
    table = file.read()
    rows, row_weight = sampler.take(table.num_rows, weight)
    for row in rows:
        for operation, order in _orders(row, table.num_rows):
            yield Edit(content, root, (row,), operation, partial(_rewrite, partial(_move_rows, row, order)), row_weight)
    sample = table.take(pa.array(rows, pa.int64()))
    for at, name in enumerate(table.column_names):
        field = root.child(name)
        for operation, change in _column_changes(table, at):
            yield Edit(content, field, (name,), operation, partial(_rewrite, change), weight)
        for row, cell in zip(rows, _as_text(sample.column(at)), strict=True):
            for own, trail, operation, new in _variants(cell, field, ()):
                make = partial(_rewrite, partial(_set_cell, at, row, trail, new))
                number = operation == "change" and is_number(new)
                yield Edit(content, own, (row, name, *trail), operation, make, row_weight, number)


def _rewrite(change: Change, data: bytes) -> Made:
    sink = pa.BufferOutputStream()
    try:
        table, before, after = change(pq.ParquetFile(pa.BufferReader(data)).read())
        pq.write_table(table, sink)
    except pa.ArrowException as error:
        raise Impossible from error
    # Writing alone changes the bytes, so it is these that show that the edit happened.
    return made(sink.getvalue().to_pybytes(), _spelled(before), _spelled(after))


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _orders(index: int, count: int) -> Iterator[tuple[Operation, list[int]]]:
    """What takes the place of this item and the next."""
    following = [index + 1] * (index + 1 < count)
    yield "delete", following
    yield "repeat", [index, index, *following]
    if following:
        yield "reorder", [*following, index]


def _move_rows(row: int, order: list[int], table: pa.Table) -> tuple[pa.Table, Any, Any]:
    old, new = table.slice(row, 2), table.take(pa.array(order, pa.int64()))
    before, after = (list(zip(*map(_as_text, part.columns), strict=True)) for part in (old, new))
    return pa.concat_tables([table.slice(0, row), new, table.slice(row + 2)]), before, after


def _column_changes(table: pa.Table, at: int) -> Iterator[tuple[Operation, Change]]:
    for operation, order in _orders(at, table.num_columns):
        yield operation, partial(_move_columns, at, order)
    name, type_ = table.field(at).name, table.field(at).type
    for operation, start, end, new in recased(name):
        yield operation, partial(_set_column, at, name[:start] + new + name[end:], type_)
    yield "retype", partial(_set_column, at, name, pa.binary() if _textual(type_) == type_ else _textual(type_))


def _move_columns(at: int, order: list[int], table: pa.Table) -> tuple[pa.Table, Any, Any]:
    names = table.column_names
    return table.select([*range(at), *order, *range(at + 2, len(names))]), names[at : at + 2], [names[i] for i in order]


def _set_column(at: int, name: str, type_: pa.DataType, table: pa.Table) -> tuple[pa.Table, Any, Any]:
    old = table.field(at)
    return table.set_column(at, name, table.column(at).cast(type_)), f"{old.name}: {old.type}", f"{name}: {type_}"


def _textual(type_: pa.DataType) -> pa.DataType:
    """The same nesting, with text for every leaf."""
    if pa.types.is_struct(type_):
        return pa.struct([(each.name, _textual(each.type)) for each in type_])
    if pa.types.is_map(type_):
        return pa.map_(pa.string(), _textual(type_.item_type))
    return pa.list_(_textual(type_.value_type)) if pa.types.is_nested(type_) else pa.string()


def _as_text(column: pa.ChunkedArray) -> list[Any]:
    """Nulls, for a column such as one of images, whose values then have no edits."""
    try:
        return list(column.cast(_textual(column.type)).to_pylist(maps_as_pydicts="strict"))
    except (pa.ArrowException, KeyError, UnicodeError):
        return [None] * len(column)


def _variants(value: Any, field: Field, trail: Trail) -> Iterator[tuple[Field, Trail, Operation, Any]]:
    if value is not None:
        yield field, trail, "delete", None
    if isinstance(value, str):
        for operation, start, end, new in (*changes(value), *recased(value)):
            yield field, trail, operation, value[:start] + new + value[end:]
    elif isinstance(value, list):
        for index, item in enumerate(value):
            for operation, order in _orders(index, len(value)):
                yield field, trail, operation, [*value[:index], *(value[i] for i in order), *value[index + 2 :]]
            yield from _variants(item, field.child(index), (*trail, index))
    elif value:
        for key, member in value.items():
            yield from _variants(member, field.child(key), (*trail, key))


def _set_cell(at: int, row: int, trail: Trail, new: Any, table: pa.Table) -> tuple[pa.Table, Any, Any]:
    column, field = table.column(at), table.field(at)
    holder = _as_text(column.slice(row, 1))
    parent, last = _parent(holder, trail)
    before, parent[last] = parent[last], new
    cell = pa.chunked_array([pa.array(holder, _textual(field.type)).cast(field.type)])
    # Read back, since `True` and `true` are one boolean.
    parent, last = _parent(_as_text(cell), trail)
    edited = pa.chunked_array([*column.slice(0, row).chunks, *cell.chunks, *column.slice(row + 1).chunks])
    return table.set_column(at, field.with_nullable(True), edited), before, parent[last]


def _parent(holder: Any, trail: Trail) -> tuple[Any, str | int]:
    *steps, last = 0, *trail
    for step in steps:
        holder = holder[step]
    return holder, last
