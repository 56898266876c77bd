"""Parsed JSON values, as the 0.x formats judge them and as a report shows them."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeGuard

from vac_verifier.budget import Meter
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.report import Scalar
from vac_verifier.values import SAFE_INTEGER, exact, quote, shorten, write

Object = dict[str, Any]
_LISTED = 20


class Leaf(NamedTuple):
    path: str
    key: str
    """The nearest key that encloses it."""
    value: Any


def is_text(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and bool(value) and not value.isspace()


def is_texts(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and bool(value) and all(map(is_text, value))


def is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float)


def is_id(value: Any) -> bool:
    """No boolean, which would join the group of 0 or 1, and no integer so long that its hash could be chosen."""
    return abs(value) < SAFE_INTEGER if type(value) is int else not isinstance(value, bool | list | dict)


def is_one_of(value: Any, names: Any) -> TypeGuard[str]:
    return isinstance(value, str) and value in names


def as_object(value: Any) -> Object:
    return value if isinstance(value, dict) else {}


def as_array(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def equal(left: Any, right: Any) -> bool:
    """`8` equals `8.0`, but `true` does not equal `1`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(map(equal, left.values(), map(right.get, left)))
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def leaves(root: Object, meter: Meter) -> Iterator[Leaf]:
    """Keys in sorted order, and arrays in their own."""
    pending = [Leaf(key, key, root[key]) for key in sorted(root, reverse=True)]
    while pending:
        path, key, value = leaf = pending.pop()
        if not isinstance(value, dict | list):
            yield leaf
            continue
        # A long key is repeated in the path of everything below it.
        meter.charge("steps", (len(path) + 10) * len(value), MANIFEST)
        if isinstance(value, dict):
            pending += (Leaf(f"{path}.{name}", name, value[name]) for name in sorted(value, reverse=True))
        else:
            pending += (Leaf(f"{path}[{at}]", key, value[at]) for at in reversed(range(len(value))))


def show(value: Any) -> str:
    """Its cost does not grow with the value, which may be shown once for every row."""
    if isinstance(value, list):
        return f"an array of {len(value):,}"
    if isinstance(value, dict):
        return "an object" if value else "an empty object"
    if value is None:
        return "null or absent"
    return quote(value) if isinstance(value, str) else shorten(json.dumps(value))


def listing(items: Sequence[str]) -> str:
    more = f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else ""
    return ", ".join(shorten(item, 200) for item in items[:_LISTED]) + more


def difference(declared: Any, derived: Any, source: str = "the rows give") -> str:
    """Goes down to the first place where two unequal values differ."""
    path = ""
    while True:
        if isinstance(declared, dict) and isinstance(derived, dict):
            if odd := sorted(declared.keys() ^ derived.keys()):
                return f"It differs{path and ' at ' + path} in having or lacking the keys {listing(odd)}."
            step: Any = next(key for key in derived if not equal(declared[key], derived[key]))
            path += f".{shorten(step)}"
        elif isinstance(declared, list) and isinstance(derived, list) and len(declared) == len(derived):
            step = list(map(equal, declared, derived)).index(False)
            path += f"[{step}]"
        else:
            theirs = "null" if derived is None else show(derived)
            return f"{f'At {path}, it' if path else 'It'} is {show(declared)}, but {source} {theirs}."
        declared, derived = declared[step], derived[step]


def scalar(value: float | str | None) -> Scalar:
    return value if value is None or isinstance(value, bool | str) else write(exact(value), "number")
