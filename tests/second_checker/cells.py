"""Section 7: from a raw value to a column's value."""

import json
import math
from fractions import Fraction

import naive
from second_checker.findings import demand
from second_checker.values import BOOLEANS, numeral_of, time_of, value_of

SPACES = " \t\u00a0"


def from_text(text, name, column, dialect, is_plain_text):
    mapping, type_ = dict(column.get("map", [])), column["type"]
    demand(not is_plain_text or "trim" in dialect or text == text.strip(SPACES), "ROW-7")
    if text in mapping:
        return value_of(mapping[text])
    if "map" not in column and type_ == "text":
        return text
    if "map" not in column and type_ == "time":
        time = time_of(text, dialect.get("time_formats", {}).get(name))
        demand(time, "ROW-6")
        return time
    value = None
    if is_plain_text and type_ in naive.NUMERIC:
        value = BOOLEANS.get(text.lower(), numeral_of(text, dialect.get("decimal", "."), dialect.get("thousands")))
    demand(value is not None, "ROW-4" if "map" in column else "ROW-5" if is_plain_text and type_ != "bool" else "ROW-3")
    return fitted(value, column)


def fitted(raw, column):
    type_ = column["type"]
    if isinstance(raw, bool):
        demand(type_ == "bool" or ("map" in column and type_ in naive.NUMERIC), "ROW-3")
        return raw if type_ == "bool" else Fraction(raw)
    if isinstance(raw, int | float | Fraction):
        demand(not isinstance(raw, float) or math.isfinite(raw), "ROW-2")
        number = naive.read(raw, "number")
        demand(type_ == "number" or (type_ == "int" and number.denominator == 1), "ROW-3")
        return number
    demand(isinstance(raw, naive.Time) and type_ == "time", "ROW-3")
    return raw


def cell(raw, name, column, dialect, is_plain_text):
    if is_plain_text and isinstance(raw, str):
        raw = (raw if column["type"] == "text" and not dialect.get("trim") else raw.strip(SPACES)) or None
    word = json.dumps(raw) if isinstance(raw, float) and not math.isfinite(raw) else raw
    is_listed = isinstance(word, str) and word in column.get("null", [])
    if column["type"] == "present":
        return raw is not None and not is_listed
    if raw is None or is_listed:
        demand(is_listed or "nullable" in column, "ROW-1")
        return None
    value = from_text(raw, name, column, dialect, is_plain_text) if isinstance(raw, str) else fitted(raw, column)
    demand("min" not in column or value >= value_of(column["min"]), "ROW-8")
    demand("max" not in column or value <= value_of(column["max"]), "ROW-9")
    demand("one_of" not in column or value in value_of(column["one_of"]), "ROW-10")
    return value
