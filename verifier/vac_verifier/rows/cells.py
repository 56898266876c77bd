"""Raw values to the declared type. `CellReader.one` is the definition; the rest is a faster road."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier import arrays
from vac_verifier.arrays import BOOL, FLOAT, INT32, ZERO, scalar
from vac_verifier.bundle.method import Dialect, SourceColumn
from vac_verifier.column import Array, Column
from vac_verifier.values import SAFE_INTEGER, TIMES, Value, exact, instant, plain, quote, read_time, shorten, write

ARROW_FROM_ROWS = 256
PADDING = " \t\u00a0"
_NUMERAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_PLAIN_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$"
_TOKENS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_LONGEST_NUMERAL = 4000
_TICKS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "day": 86_400 * 10**9}


class _Moment(NamedTuple):
    nanoseconds: int


class Invalid(Exception):
    """Holds a refusal's site and what is wrong. The caller knows the row and the column."""

    def __init__(self, site: str, problem: str, hint: str = "") -> None:
        super().__init__(site, problem, hint)


def read_numeral(text: str, decimal: str, thousands: str | None) -> int | float | None:
    if len(text) > _LONGEST_NUMERAL:
        return None
    text = text.replace("\u2212", "-")
    if thousands and (
        grouped := re.match(rf"[+-]?[1-9][0-9]{{0,2}}(?:{re.escape(thousands)}[0-9]{{3}})+(?![0-9])", text)
    ):
        text = grouped[0].replace(thousands, "") + text[grouped.end() :]
    if decimal == ",":
        text = text.translate({ord(","): ".", ord("."): ","})
    if not re.fullmatch(_NUMERAL, text):
        return None
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def read_spelled_time(text: str, time_format: str | None) -> int | None:
    if (found := read_time(text)) is not None or time_format is None:
        return found
    try:
        return instant(datetime.strptime(text, time_format))  # noqa: DTZ007 - `instant` takes it as UTC
    except (ValueError, OverflowError, re.error):
        return None


class CellReader:
    def __init__(self, name: str, spec: SourceColumn, dialect: Dialect, *, textual: bool) -> None:
        self._spec, self._dialect, self._textual = spec, dialect, textual
        self._type, self._time_format = spec.type, dialect.time_formats.get(name)
        self._map = None if spec.map is None else {text: constant.exact for text, constant in spec.map}
        self._nulls = frozenset(spec.null)
        self._allowed = None if spec.one_of is None else frozenset(spec.one_of.exact)
        self._unbounded = spec.min is None and spec.max is None and spec.one_of is None

    def one(self, raw: Any) -> Value:
        """A number may come back as a float, which stands for its shortest decimal."""
        if self._textual and isinstance(raw, str):
            raw = self._trimmed(raw) or None
        token = _TOKENS.get(repr(raw)) if isinstance(raw, float) and not math.isfinite(raw) else None
        listed = token in self._nulls or (isinstance(raw, str) and raw in self._nulls)
        if self._type == "present":
            return raw is not None and not listed
        if listed or (raw is None and self._spec.nullable):
            return None
        if raw is None:
            raise Invalid("cell-missing", "is null or missing")
        if token:
            hint = f'If it means "no result", give the column `null = ["{token}"]`, and exclude those rows by name.'
            raise Invalid("cell-not-finite", f"is {token}", hint)
        value = self._from_text(raw) if isinstance(raw, str) else self._from_other(raw)
        if not self._unbounded:
            self._check_bounds(value, _shown(raw))
        return value

    def _trimmed(self, text: str) -> str:
        trimmed = text.strip(PADDING)
        if trimmed == text or self._type != "text" or self._dialect.trim:
            return trimmed
        if self._dialect.trim is None:
            raise Invalid("cell-padded", f"is {quote(text)}, with spaces around it that may or may not count")
        return text

    def _from_text(self, text: str) -> Value:
        if self._map is not None and text in self._map:
            return self._map[text]
        value: Value = None
        if self._type == "text" and self._map is None:
            return text
        if self._type == "time" and self._map is None:
            if (value := read_spelled_time(text, self._time_format)) is None:
                raise Invalid("cell-time", f"is {quote(text)}, which is not a time in a known spelling")
            return value
        if self._textual and self._type != "text":
            value = {"true": True, "false": False}.get(text.lower())
            value = read_numeral(text, self._dialect.decimal, self._dialect.thousands) if value is None else value
        if value is not None and value not in (math.inf, -math.inf):
            return self._from_other(value)
        if self._map is not None:
            raise Invalid("cell-not-in-map", f"is {quote(text)}, which its `map` lacks")
        if self._textual and self._type != "bool":
            raise Invalid("cell-numeral", f"is {quote(text)}, which is not a number as this file spells them")
        return self._wrong_type(text)

    def _from_other(self, raw: Any) -> Value:
        if isinstance(raw, Decimal):
            raw = int(raw) if raw == int(raw) else float(raw)
        if self._type == "bool" and isinstance(raw, bool):
            return raw
        if self._type in ("int", "number") and isinstance(raw, int) and (self._map is not None or type(raw) is int):
            return int(raw)
        if self._type == "number" and isinstance(raw, float):
            return raw + 0.0
        if self._type == "int" and isinstance(raw, float) and raw.is_integer():
            return exact(raw)
        if self._type == "time" and isinstance(raw, _Moment) and raw.nanoseconds in TIMES:
            return raw.nanoseconds
        return self._wrong_type(raw)

    def _wrong_type(self, raw: Any) -> Value:
        hint = 'The text of a child element is at `row.NAME[0]["#text"]`.' * (self._textual and isinstance(raw, list))
        raise Invalid("cell-type", f"is {_shown(raw)}, not of type {self._type}", hint)

    def _check_bounds(self, value: Value, shown: str) -> None:
        value, low, high = exact(value) if isinstance(value, float) else value, self._spec.min, self._spec.max
        if low is not None and value < low.exact:
            raise Invalid("cell-below-min", f"is {shown}, below its `min` of {low.value}")
        if high is not None and value > high.exact:
            raise Invalid("cell-above-max", f"is {shown}, above its `max` of {high.value}")
        if self._allowed is not None and value not in self._allowed:
            raise Invalid("cell-not-one-of", f"is {shown}, which its `one_of` lacks")

    def many(self, raw: list[Any] | Array, reject: Callable[[int, Invalid], None]) -> Column | list[Value]:
        array = _as_array(raw) if isinstance(raw, list) else raw
        try:
            if array is not None and (column := self._whole(array)) is not None:
                return column
        except (Invalid, pa.ArrowInvalid):
            pass
        values = []
        for row, item in enumerate(raw if isinstance(raw, list) else as_list(raw)):
            try:
                values.append(self.one(item))
            except Invalid as invalid:
                reject(row, invalid)
                values.append(None)
        return values

    def _whole(self, array: Array) -> Column | None:
        """None, or an error, sends the array down the slow road, which finds the rows at fault."""
        type_, of_text = self._spec.value_type, is_text(array.type)
        if self._type == "present" and not of_text:
            return None if self._nulls else Column("bool", array.is_valid())
        if array.null_count:
            self.one(None)
        if array.null_count == len(array):
            return Column.of(type_, [self.one(None)]).take(pa.repeat(ZERO, len(array)))
        data = self._machine_values(array) if self._type != "present" else None
        if data is None:
            return self._per_distinct_text(array) if of_text else None
        if not self._unbounded:
            for value in pc.min_max(data).values() if self._allowed is None else pc.unique(data).drop_null():
                self._check_bounds(value.as_py(), "")
        return Column(type_, data)

    def _machine_values(self, array: Array) -> Array | None:
        kind, numeric = array.type, self._type in ("int", "number")
        if pa.types.is_string(kind) and self._map is None and not self._nulls:
            ordinary = self._textual and (self._dialect.decimal, self._dialect.thousands) == (".", None)
            # Of these characters, Arrow reads just what `_NUMERAL` matches.
            if (
                self._type == "number"
                and ordinary
                and not bytes(array.buffers()[2]).translate(None, b"0123456789+-.eE")
            ):
                fits = pc.max(pc.binary_length(array)).as_py() <= _LONGEST_NUMERAL
                return self._machine_values(array.cast(pa.float64())) if fits else None
            if self._type == "time" and _all_match(array, _PLAIN_TIME):
                return array.cast(pa.timestamp("ns", "UTC")).cast(pa.int64())
        if self._type == "bool" and pa.types.is_boolean(kind):
            return array
        if self._type == "time" and (pa.types.is_timestamp(kind) or pa.types.is_date(kind)):
            return array.cast(pa.timestamp("ns", getattr(kind, "tz", None))).cast(pa.int64())
        if numeric and (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
            floats = array.cast(pa.float64())
            # NaN fails this too. Arrow's safe cast refuses a float with a fraction.
            if pc.all(pc.less(pc.abs(floats), scalar(SAFE_INTEGER, FLOAT))).as_py():
                return array.cast(pa.int64()) if self._type == "int" else pc.add(floats, scalar(0, FLOAT))
        return None

    def _per_distinct_text(self, array: Array) -> Column:
        places, texts = _distinct_texts(array)
        null = self.one(None) if places.null_count else None
        if self._type == "text" and self._unbounded and self._map is None and not self._nulls:
            padded = self._textual and not _all_match(texts, f"(?s)^[^{PADDING}](.*[^{PADDING}])?$")
            if not padded:
                return Column("text", places, texts)
        values = [*map(self.one, texts.to_pylist()), null]
        return Column.of(self._spec.value_type, values).take(places.fill_null(scalar(len(texts), INT32)))


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def _distinct_texts(array: Array) -> tuple[Array, Array]:
    if not pa.types.is_dictionary(array.type):
        encoded = array.dictionary_encode()
        return encoded.indices, encoded.dictionary.cast(pa.large_string())
    # A dictionary from a file may repeat a value, or hold one that no row has.
    used = array.indices.dictionary_encode()
    places, texts = _distinct_texts(array.dictionary.take(used.dictionary))
    return places.take(used.indices), texts


def _all_match(texts: Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())


def _as_array(values: list[Any]) -> Array | None:
    """Only where Arrow has nothing to coerce."""
    if len(values) < ARROW_FROM_ROWS:
        return None
    kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds == {str}:
            column = Column.pooled("text", values)
            return pa.DictionaryArray.from_arrays(column.data, column.pool)
        if kinds == {bool}:
            return arrays.array(values, BOOL)
        # This rounds an integer beyond 2^53, and `_machine_values` then declines it.
        return arrays.array(values, FLOAT) if kinds <= {int, float} else None
    except OverflowError:
        return None


def as_list(array: Array) -> list[Any]:
    """Python values, without expanding what repeats. What no column could hold is only its type."""
    kind = array.type
    if pa.types.is_dictionary(kind):
        pool = as_list(array.dictionary)
        return [None if place is None else pool[place] for place in array.indices.to_pylist()]
    # A `datetime` has no nanoseconds, and its zone would come from this machine.
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        tick = _TICKS[getattr(kind, "unit", "day" if kind.bit_width == 32 else "ms")]
        return [None if n is None else _Moment(n * tick) for n in array.view(f"int{kind.bit_width}").to_pylist()]
    if pa.types.is_nested(kind) or pa.types.is_temporal(kind):
        return [kind if valid else None for valid in array.is_valid().to_pylist()]
    return list(array.to_pylist())


def _shown(raw: Any) -> str:
    if isinstance(raw, str):
        return f"the text {quote(raw)}"
    if isinstance(raw, list | dict):
        return "an array" if isinstance(raw, list) else "a map"
    if isinstance(raw, _Moment):
        return str(write(raw.nanoseconds, "time")) if raw.nanoseconds in TIMES else "outside the years 1 to 9999"
    if isinstance(raw, pa.DataType):
        return "an array or a map" if pa.types.is_nested(raw) else f"a {raw}"
    return shorten(plain(raw) if isinstance(raw, bool) else str(raw).removesuffix(".0"))
