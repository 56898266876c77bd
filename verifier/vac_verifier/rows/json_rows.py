"""JSON and JSON Lines. jiter decides what is valid; Arrow is only a faster road to the same answer."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from vac_verifier import strict_json
from vac_verifier.budget import STEPS_PER_FAULT, Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.reading import (
    LONG_CHUNK,
    Input,
    LargeTask,
    Records,
    Task,
    Wanted,
    as_utf8,
    check_longest,
    check_utf8,
    line_feeds,
    whole_lines,
)
from vac_verifier.values import SAFE_INTEGER

ARROW_FROM_BYTES = 64 * 1024
_LONG_LINE = 500
_FIRST_LINES, _MOST_SHAPES, _SEARCHED_PER_LINE = 8, 64, 500
# Arrow gives every object, even `{}`, a slot for every field, so a wide schema multiplies memory.
_MOST_FIELDS, _MOST_FIELDS_IN_LIST, _MOST_SLOTS_PER_BYTE = 100, 24, 8
# Only jiter refuses an integer part of over 4,300 characters. In one that long, 17 bytes a stride apart are digits.
_STRIDE, _DIGITS = 251, re.compile(rb"[0-9]{17}")
_ODD_LINE_END = re.compile(rb"\n(?:[^{]|(?<!}\n)(?<!}\r\n))")
_ALL_BUT_SHAPE = bytes(range(256)).translate(None, b'":\n')


def read_json(file: Input, _: Wanted) -> Iterator[Task]:
    data = joined(as_utf8(file), file.meter, "document_bytes", file.name)
    file.meter.hold(strict_json.most_values(data), file.name)
    yield lambda _: Records([_parse(data, file.name, None)])


def read_jsonl(file: Input, wanted: Wanted) -> Iterator[Task]:
    first = 1
    for chunk in whole_lines(as_utf8(file), file):
        check_longest(chunk, io.BytesIO, file)
        lines = range(first, first + line_feeds(chunk) + (not chunk.endswith(b"\n")))
        yield (LargeTask if len(chunk) > LONG_CHUNK else partial)(_records, chunk, lines, file.name, wanted, file.meter)
        first = lines.stop


def _parse(data: bytes, name: str, line: int | None) -> Any:
    try:
        return strict_json.parse(data, allow_nan=True)
    except ValueError as error:
        check_utf8(data, name, line or 1)
        where = name if line is None else f"{name}:{line}"
        cause = str(error) if line is None else str(error).replace("line 1 ", "")
        if isinstance(error, strict_json.RepeatedKey):
            raise Refused("json-repeated-key", where, f"The JSON has a {cause}.") from error
        if isinstance(error, strict_json.TooDeep):
            raise Refused("json-too-deep", where, f"The JSON has {cause}.") from error
        raise Refused("json-syntax", where, f"This is not valid JSON: {cause}.") from error


def _records(chunk: bytes, lines: range, name: str, wanted: Wanted, meter: Meter, findings: Findings) -> Records:
    suits_arrow = wanted.flat and ARROW_FROM_BYTES <= len(chunk) <= LONG_CHUNK
    charge = partial(meter.charge, "steps", where=name)
    if suits_arrow and (table := _by_arrow(chunk, len(lines), wanted, charge)) is not None:
        return Records(table, lines)
    # To count the values takes a sixth as long as to parse them, and a short chunk cannot hold many.
    meter.hold(8 * len(lines) + (strict_json.most_values(chunk) if len(chunk) > LONG_CHUNK else len(chunk) // 16), name)
    # A long line is let go of while it is still in the processor's cache.
    is_trimmed = len(chunk) > _LONG_LINE * len(lines) and wanted.names and not wanted.everything
    documents, numbers = [], []
    for number, line in zip(lines, io.BytesIO(chunk), strict=True):
        if text := line.rstrip(b" \t\r\n"):
            try:
                document = _parse(text, name, number)
                if is_trimmed and type(document) is dict:
                    document = {key: document[key] for key in wanted.names if key in document}
                documents.append(document)
                numbers.append(number)
            except Refused as refused:
                charge(STEPS_PER_FAULT)
                findings.record(refused)
    charge(4 * (len(lines) - len(numbers)))
    return Records(documents, lines if len(numbers) == len(lines) else numbers)


def _by_arrow(chunk: bytes, lines: int, wanted: Wanted, charge: Callable[[int], None]) -> pa.Table | None:
    """The chunk as a table, or None wherever Arrow might disagree with jiter."""
    if not chunk.startswith(b"{") or _may_span_lines(chunk, lines):
        return None
    if _DIGITS.search(chunk[::_STRIDE]):
        return None
    try:
        try:
            table = _read_like(islice(io.BytesIO(chunk), _FIRST_LINES), chunk, lines, charge)
        except pa.ArrowInvalid as error:
            if not re.search("unexpected field|changed from null", str(error)):
                raise
            table = _read_like(_one_of_each_shape(chunk, lines), chunk, lines, charge)
    except (ValueError, pa.ArrowException):
        return None
    if table.num_rows != lines:
        return None
    table = table.select([name for name in wanted.names if name in table.column_names])
    return None if any(map(_may_be_rounded, table.columns)) else table


def _read_like(samples: Iterable[bytes], chunk: bytes, lines: int, charge: Callable[[int], None]) -> pa.Table:
    """Arrow finds a repeated key only among the fields of its schema, so the schema is closed."""
    samples = list(samples)
    charge(sum(map(strict_json.most_values, samples)))
    documents = [strict_json.parse(line, allow_nan=False) for line in samples]
    allowance = iter(range(min(_MOST_FIELDS, _MOST_SLOTS_PER_BYTE * len(chunk) // lines)))
    schema = pa.schema(list(_type_of(documents, allowance)))
    table = pyarrow.json.read_json(
        pa.BufferReader(chunk),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk)),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    )
    # Each `{}` of a list takes a slot for every field.
    charge(max(table.get_total_buffer_size() - 4 * len(chunk), 0) // 64)
    return table


def _one_of_each_shape(chunk: bytes, lines: int) -> Iterable[bytes]:
    """A line with a rare field, such as an error's, has quotes and colons unlike the rest."""
    shapes = io.BytesIO(chunk[: _SEARCHED_PER_LINE * lines].translate(None, _ALL_BUT_SHAPE))
    return islice(dict(zip(shapes, io.BytesIO(chunk), strict=False)).values(), _MOST_SHAPES)


def _may_span_lines(chunk: bytes, lines: int) -> bool:
    """With `}` before each line end and `{` after it, no value does, so rows = lines means one a line."""
    if len(chunk) < _LONG_LINE * lines:
        return bool(_ODD_LINE_END.search(chunk))
    # To hop from one line end to the next is then faster than to search every byte.
    end = chunk.find(b"\n")
    while end != -1 and not _ODD_LINE_END.match(chunk, end):
        end = chunk.find(b"\n", end + 1)
    return end != -1


def _type_of(samples: list[Any], allowance: Iterator[int]) -> pa.DataType:
    if next(allowance, None) is None:
        raise ValueError("too many fields")
    kinds = {float if type(sample) is int else type(sample) for sample in samples if sample is not None}
    if kinds == {dict}:
        members: dict[str, list[Any]] = {}
        for name, value in (item for sample in samples if sample for item in sample.items()):
            members.setdefault(name, []).append(value)
        return pa.struct([(name, _type_of(values, allowance)) for name, values in members.items()])
    if kinds == {list}:
        items = [item for sample in samples if sample for item in sample]
        return pa.list_(_type_of(items, islice(allowance, _MOST_FIELDS_IN_LIST)))
    if len(kinds) > 1:
        raise ValueError("mixed types")
    return {bool: pa.bool_(), float: pa.float64(), str: pa.string()}[kinds.pop()] if kinds else pa.null()


def _may_be_rounded(column: pa.ChunkedArray) -> bool:
    """Every number was read as a float64, which does not hold every integer."""
    if pa.types.is_struct(column.type):
        return any(map(_may_be_rounded, column.flatten()))
    return bool(pa.types.is_floating(column.type) and (pc.max(pc.abs(column)).as_py() or 0) >= SAFE_INTEGER)
