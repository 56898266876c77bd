"""Rows as text or JSON, a block at a time. Arrow spells the ordinary numbers, and Python each other distinct value."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import compress

import pyarrow as pa
import pyarrow.compute as pc

from vac.explaining.model import Rule
from vac_verifier.arrays import FLOAT, TEXT, array, scalar
from vac_verifier.column import Array, Column, distinct
from vac_verifier.frame import FILE, POSITION, Frame, Place
from vac_verifier.report import Scalar
from vac_verifier.values import SAFE_INTEGER, plain, shorten

_BLOCK = 50_000
_PLAIN_FRACTIONS = 1e-4, 1e9
"""Between these, Arrow writes a float's shortest decimal with no exponent."""
_to_json = json.JSONEncoder(separators=(",", ":")).encode
_file_json = lru_cache(maxsize=1)(_to_json)


def as_text(frame: Frame, rows: Array, rules: Mapping[str, Rule]) -> Iterator[list[str]]:
    def reasons(names: list[str]) -> str:
        return "".join(f"  [{name}: {shorten(rules[name].reason)}]" for name in names)

    for places, columns, marks in _blocks(frame, rows, reasons):
        cells = [_joined(f"{name}=", _spelled(column, lambda x: shorten(plain(x)), "")) for name, column in columns]
        rests = _joined(_joined(*cells, between=", "), marks).to_pylist()
        yield [f"{place}  {rest}" for place, rest in zip(places, rests, strict=True)]


def as_json(frame: Frame, rows: Array) -> Iterator[str]:
    """Some `ListedRow`s, with commas between them."""
    for places, columns, marks in _blocks(frame, rows, _to_json):
        cells = [_joined(f'"{name}":', _spelled(column, _to_json, '"')) for name, column in columns]
        rests = _joined('"values":{', _joined(*cells, between=","), '},"rules":', marks, "}").to_pylist()
        yield ",".join(
            f'{{"file":{_file_json(place.file)},"line":{place.line or "null"},'
            f'"position":{place.position or "null"},{rest}'
            for place, rest in zip(places, rests, strict=True)
        )


def _blocks(
    frame: Frame, rows: Array, spell_rules: Callable[[list[str]], str]
) -> Iterator[tuple[Iterator[Place], Iterator[tuple[str, Column]], Array]]:
    """For each block: where its rows are, its columns, and the rules that mark each row."""
    names = [name for name in dict.fromkeys([*frame.key, *frame.columns]) if name not in (FILE, POSITION)]
    rules = sorted(frame.marks)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        masks = [frame.marks[rule].take(block) for rule in rules]
        ids, examples = distinct([Column("bool", mask) for mask in masks], len(block))
        marks = [
            spell_rules(list(compress(rules, (mask[at].as_py() for mask in masks)))) for at in examples.to_pylist()
        ]
        columns = zip(names, frame.pick(names, block), strict=True)
        yield map(frame.place, block.to_pylist()), columns, array(marks, TEXT).take(ids)


def _joined(*parts: Array | str, between: str = "") -> Array:
    texts = (scalar(part, TEXT) if isinstance(part, str) else part for part in (*(parts or [""]), between))
    return pc.binary_join_element_wise(*texts)


def _spelled(column: Column, spell: Callable[[Scalar], str], quote: str) -> Array:
    """What `spell` gives for each written value. A fraction is written as text, which `spell` puts between `quote`s."""
    data, texts = column.data, pa.nulls(len(column), TEXT)
    if column.pool is None and column.type == "int":
        is_safe = pc.less(pc.abs(data.cast(FLOAT, safe=False)), scalar(SAFE_INTEGER, FLOAT))
        texts = pc.if_else(is_safe, data.cast(TEXT), texts)
    elif column.pool is None and column.type == "number":
        low, high = (scalar(end, FLOAT) for end in _PLAIN_FRACTIONS)
        is_within = pc.and_(pc.greater_equal(pc.abs(data), low), pc.less(pc.abs(data), high))
        is_plain = pc.and_(is_within, pc.not_equal(pc.floor(data), data))
        texts = pc.if_else(is_plain, _joined(quote, data.cast(TEXT), quote), texts)
    others = column.filter(texts.is_null())
    ids, examples = distinct([others], len(others))
    spelled = array(list(map(spell, others.take(examples).written())), TEXT)
    return pc.replace_with_mask(texts, texts.is_null(), spelled.take(ids))
