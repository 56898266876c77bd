"""Values in a harness's log, which may have any shape, and the columns that read them."""

import json
import math
from collections.abc import Collection, Mapping
from typing import Any, TypeGuard

from vac.importers.draft import Keys
from vac.importers.spelling import Names, path


def dig(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def as_map(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def as_list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else []


def as_count(node: Any) -> int | None:
    return node if type(node) is int and 0 < node < 2**32 else None


def is_number(value: Any) -> TypeGuard[float]:
    return type(value) is float or (type(value) is int and abs(value) < 2**1000)


def is_finite(value: Any) -> TypeGuard[float]:
    return is_number(value) and math.isfinite(value)


def token(value: Any) -> str | None:
    """`NaN`, `Infinity` or `-Infinity`, if it is one of those."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else None


def numeral(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def column(name: str, type_: str, at: str, **settings: Any) -> str | Keys:
    """In the short form, where that says it all."""
    spec = {"type": type_, "at": at if at != f"row.{name}" else None, **settings}
    spec = {key: setting for key, setting in spec.items() if setting}
    return spec if len(spec) > 1 else type_


def reported(name: str, at: str, values: Collection[Any]) -> str | Keys:
    """A number of the harness's. Whatever stands in its place is null, which agrees with no derived number."""
    nulls = {value if isinstance(value, str) else token(value) for value in values}
    return column(name, "number" + "?" * (None in values), at, null=sorted(filter(None, nulls)))


def unbound(name: str, at: str, values: Collection[Any]) -> str | Keys:
    """One that nothing derives. It is declared so that the report lists it as not verified."""
    readable = all(value is None or is_finite(value) for value in values)
    return reported(name, at, values) if readable else column(name, "present", at)


def leftovers(entries: list[Any], keys: tuple[str, ...], bound: Collection[str], names: Names) -> Keys:
    """A column for each member under `keys` of the entries that is not `bound`."""
    maps = [as_map(dig(entry, *keys)) for entry in entries]
    columns = {}
    for key in dict.fromkeys(key for each in maps for key, value in each.items() if value not in ({}, [])):
        if key not in bound:
            name = names.new("_".join([*keys, key]))
            columns[name] = unbound(name, path("row", *keys, key), [each.get(key) for each in maps])
    return columns


def score_map(values: Collection[Any], texts: Mapping[str, float]) -> dict[str, float]:
    """A `map`, if the values need one. Only a column that has one takes a boolean for a number."""
    needs_one = any(isinstance(value, bool) for value in values)
    return dict(texts) or ({"True": 1, "False": 0} if needs_one else {})


def pivot(value: str, label: str, name: str | int) -> str:
    """The value in the one row of a long table that has this label."""
    return f"sum({value} if {label} == {name!r} else 0)"
