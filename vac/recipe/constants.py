"""TOML's values, as the typed constants of a manifest."""

import math
from datetime import date, datetime, time
from typing import Any

from vac_verifier.bundle.method import Constant
from vac_verifier.refusals import Refused
from vac_verifier.values import Type, Value, exact, instant, read_time


def constant(given: Any, where: str, column_type: str | None = None) -> Constant:
    """`column_type` lets a column's settings give a time as text, and an integer as `1.0`."""
    items = given if isinstance(given, list) else [given]
    try:
        typed = [_typed(item, column_type) for item in items]
        types: set[Type] = {type_ for type_, _ in typed} or {"null"}
        (type_,) = types - {"int"} if types == {"int", "number"} else types
        values = [value for _, value in typed]
        return Constant.of(values if isinstance(given, list) else values[0], type_)
    except (ValueError, OverflowError) as error:
        raise Refused("recipe-value", where, "This value cannot be pinned.") from error


def _typed(item: Any, column_type: str | None) -> tuple[Type, Value]:
    if item is None:
        return "null", None
    if isinstance(item, bool | int):
        return "bool" if isinstance(item, bool) else "int", item
    if isinstance(item, float) and math.isfinite(item):
        return "int" if column_type == "int" and item.is_integer() else "number", exact(item)
    if isinstance(item, str):
        moment = read_time(item) if column_type == "time" else None
        return ("text", item.encode().decode()) if moment is None else ("time", moment)
    if isinstance(item, date):
        return "time", instant(item if isinstance(item, datetime) else datetime.combine(item, time()))
    raise ValueError(item)
