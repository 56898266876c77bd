"""Rows as text or JSON, a block at a time. Each distinct value of a block is spelled once."""

import json
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from typing import Any

import pyarrow as pa

from vac.explaining.model import Rule
from vac_verifier.column import Array, Column, distinct
from vac_verifier.frame import FILE, POSITION, Frame
from vac_verifier.report import Scalar
from vac_verifier.values import exact, plain, shorten, write

_BLOCK = 50_000
_to_json = json.JSONEncoder(separators=(",", ":")).encode


def as_text(frame: Frame, rows: Array, rules: Mapping[str, Rule]) -> Iterator[list[str]]:
    def reasons(names: list[str]) -> str:
        return "".join(f"  [{name}: {shorten(rules[name].reason)}]" for name in names)

    def spell(name: str, value: Scalar) -> str:
        return f"{name}={shorten(value if isinstance(value, str) else _json(value))}"

    for block in _blocks(frame, rows, spell, reasons):
        yield [f"{frame.place(row)}  {', '.join(values)}{marks}" for row, marks, *values in block]


def as_json(frame: Frame, rows: Array) -> Iterator[list[str]]:
    """Each is a `ListedRow`."""
    for block in _blocks(frame, rows, lambda name, value: f'"{name}":{_json(value)}', _to_json):
        yield [
            f'{{"file":{_to_json(place.file)},"line":{place.line or "null"},"position":{place.position or "null"},'
            f'"values":{{{",".join(values)}}},"rules":{marks}}}'
            for row, marks, *values in block
            for place in [frame.place(row)]
        ]


def _json(value: Scalar) -> str:
    return _to_json(value) if isinstance(value, str) else str(value) if type(value) is int else plain(value)


def _blocks(
    frame: Frame, rows: Array, spell: Callable[[str, Scalar], str], spell_rules: Callable[[list[str]], str]
) -> Iterator[Iterator[tuple[Any, ...]]]:
    """For each row: its number, its rules, and each of its values."""
    names = [name for name in dict.fromkeys([*frame.key, *frame.columns]) if name not in (FILE, POSITION)]
    rules = sorted(frame.marks)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        masks = [frame.marks[rule].take(block) for rule in rules]
        ids, examples = distinct([Column("bool", mask) for mask in masks], len(block))
        marks = [
            spell_rules(list(compress(rules, (mask[at].as_py() for mask in masks)))) for at in examples.to_pylist()
        ]
        columns = [_spread(marks, ids)]
        for name, column in zip(names, frame.pick(names, block), strict=True):
            ids, examples = distinct([column], len(block))
            columns.append(_spread([spell(name, value) for value in _written(column.take(examples))], ids))
        yield zip(block.to_pylist(), *columns, strict=True)


def _spread(texts: list[str], ids: Array) -> list[str]:
    return list(map(texts.__getitem__, ids.to_pylist()))


def _written(column: Column) -> list[Scalar]:
    """`Column.written`, sparing a fraction for each float that `repr` already writes as results do."""
    if not pa.types.is_floating(column.data.type):
        return column.written()
    return [
        None
        if value is None
        else write(exact(value), "number")
        if value.is_integer() or abs(value) < 1e-4
        else repr(value)
        for value in column.data.to_pylist()
    ]
