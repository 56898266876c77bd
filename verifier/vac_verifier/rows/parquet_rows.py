"""Parquet, read from the hashed bytes. Repeated text stays a dictionary until its size is known."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.budget import MIB, Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.cells import as_list, is_text
from vac_verifier.rows.parquet_pages import layout_of
from vac_verifier.rows.reading import Input, LargeTask, Records, Task, Wanted
from vac_verifier.values import quote

_BATCH_ROWS = 65_536
_BATCH_BYTES, _LARGE_BYTES = 256 * MIB, 64 * MIB
_VALUE_BYTES = 16
_AT_WORST = "delta-encoded text, charged as if each value filled a page"
_LISTS = (pa.ListArray, pa.LargeListArray, pa.FixedSizeListArray)


def read_parquet(file: Input, wanted: Wanted) -> Iterator[Task]:
    data = joined(file.blocks, file.meter, "seekable_bytes", file.name)
    try:
        for table in parquet_tables(data, None if wanted.everything else wanted.names, file.name, file.meter):
            table.validate(full=True)
            file.meter.charge("bytes_read", table.nbytes, file.name)
            if wanted.flat and all(map(_is_plain, table.schema.types)):
                yield (LargeTask if table.nbytes > _LARGE_BYTES else partial)(_ready, Records(table))
            else:
                expanded = sum(_expanded(chunk) for column in table.columns for chunk in column.chunks)
                file.meter.check("document_bytes", expanded, file.name)
                file.meter.charge("bytes_read", expanded, file.name)
                file.meter.hold(sum(_objects(chunk) for column in table.columns for chunk in column.chunks), file.name)
                yield LargeTask(_ready, Records(_documents(table.to_struct_array().chunk(0))))
    except MemoryError:
        # Arrow's is an ArrowException too, but says nothing about the file.
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise Refused("parquet-damaged", file.name, f"The file cannot be read as Parquet: {error}") from error


def _ready(records: Records, _: Findings) -> Records:
    return records


def parquet_tables(data: bytes, names: list[str] | None, where: str, meter: Meter) -> Iterator[pa.Table]:
    """The named columns, or all, a batch at a time."""
    import pyarrow.parquet  # noqa: PLC0415 - slow to load, and most bundles hold none

    # A few bytes of the footer can stand for a struct of several hundred.
    meter.hold(4 * min(int.from_bytes(data[-8:-4], "little"), len(data)) * data.endswith(b"PAR1"), where)
    reader = pyarrow.parquet.ParquetFile(pa.BufferReader(data), pre_buffer=True)
    _check_names(reader.schema_arrow, where)
    footer = reader.metadata
    leaves = [index for index, path in enumerate(reader.reader.column_paths) if names is None or path[0] in names] or [
        0
    ]
    meter.check("rows", footer.num_rows, where)
    # `row_group().column()` aborts the process on a footer that contradicts itself. Asking for no rows raises
    # instead. It takes at least one leaf, or Arrow divides by the size of the batch.
    next(reader.reader.iter_batches(0, list(range(footer.num_row_groups)), leaves, use_threads=False), None)
    groups = map(footer.row_group, range(footer.num_row_groups))
    columns = {leaf: footer.schema.column(leaf) for leaf in leaves}
    layouts = [
        [layout_of(data, columns[leaf], group.column(leaf), meter, where) for leaf in leaves] for group in groups
    ]
    delta = {leaf for group in layouts for leaf, layout in zip(leaves, group, strict=True) if layout.is_delta}
    reader = pyarrow.parquet.ParquetFile(
        pa.BufferReader(data), metadata=footer, read_dictionary=list(set(leaves) - delta)
    )
    # One row group at a time, since Arrow cannot join the dictionaries of nested columns.
    for number, group in enumerate(layouts):
        held = row = 0
        for leaf, layout in zip(leaves, group, strict=True):
            column, longest = columns[leaf], layout.longest_text * (leaf in delta)
            # One row may hold all the values of a list.
            width, at_once = _VALUE_BYTES + max(column.length, 0), layout.values if column.max_repetition_level else 1
            meter.check("column_bytes", at_once * longest, f"{where} ({quote(column.path)}, {_AT_WORST})")
            held += layout.page_bytes + at_once * (width + longest)
            row += width + longest
        meter.check("column_bytes", held, where)
        rows = min(max(_BATCH_BYTES // row, 1), _BATCH_ROWS)
        for batch in reader.reader.iter_batches(rows, [number], leaves, use_threads=False):
            meter.charge("steps", 200 + 50 * len(leaves), where)
            yield pa.Table.from_batches([batch])


def _check_names(fields: Iterable[pa.Field], where: str) -> None:
    seen = set()
    for field in fields:
        if field.name in seen:
            raise Refused("parquet-repeated-column", where, f"Two columns are named {quote(field.name)}.")
        seen.add(field.name)
        _check_names(map(field.type.field, range(field.type.num_fields)), where)


def _is_plain(kind: pa.DataType) -> bool:
    """Whether keys can select from it only through structs."""
    if pa.types.is_struct(kind):
        return all(_is_plain(field.type) for field in kind)
    return not (pa.types.is_map(kind) or isinstance(kind, pa.BaseExtensionType))


def _documents(array: pa.Array) -> list[Any]:
    """Maps and arrays, as JSON would give them. A map whose keys are not text is only a value."""
    kind = array.type
    if isinstance(array, pa.ExtensionArray):
        return _documents(array.storage)
    values: Iterable[Any]
    if pa.types.is_struct(kind):
        values = map(dict, map(zip, repeat(kind.names), zip(*map(_documents, array.flatten()), strict=True)))
    elif pa.types.is_map(kind) and is_text(kind.key_type):
        entries = _documents(array.view(pa.list_(kind.field(0))))
        values = (_as_map([tuple(entry.values()) for entry in each or ()]) for each in entries)
    elif pa.types.is_nested(kind) and not pa.types.is_map(kind):
        items = iter(_documents(array.flatten()))
        values = (list(islice(items, size or 0)) for size in pc.list_value_length(array).to_pylist())
    else:
        return as_list(array)
    nulls = array.is_null().to_pylist()
    return [None if null else value for null, value in zip(nulls, values, strict=True)]


def _as_map(entries: list[Any]) -> dict[str, Any]:
    if len(members := dict(entries)) < len(entries):
        raise ValueError("a map repeats a key")
    return members


def _objects(array: pa.Array) -> int:
    """About how many Python values `_documents` makes of the array. A map takes the room of three."""
    if isinstance(array, pa.ExtensionArray):
        return _objects(array.storage)
    if isinstance(array, pa.StructArray):
        return 3 * len(array) + sum(map(_objects, array.flatten()))
    return len(array) + (_objects(array.values) if pa.types.is_nested(array.type) else 0)


def _expanded(array: pa.Array) -> int:
    """About how many bytes the array takes as Python values."""
    if isinstance(array, pa.DictionaryArray):
        return 8 * len(array) + int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if isinstance(array, pa.StructArray):
        return 8 * len(array) + sum(map(_expanded, array.flatten()))
    return 8 * len(array) + (_expanded(array.values) if isinstance(array, _LISTS) else int(array.nbytes))
