"""Other values to put in place of one, as they are spelled in a file."""

import re
from collections.abc import Iterator
from typing import Literal

from vac.auditing.model import Operation

Syntax = Literal["json", "cell", "text"]
Variant = tuple[Operation, int, int, str]
"""What to put between two offsets of the value."""

_NUMBER = re.compile(r'"?[-+−]?[.,]?[0-9][0-9.,]*+(?:[eE][-+]?[0-9]++)?"?')
_DIGIT, _LAST_DIGIT = re.compile(r"[0-9]"), re.compile(r"[0-9](?=[^0-9]*+$)")
# An escape of JSON or XML is passed over, since an edit within one would only break the syntax.
_LETTER = re.compile(r"\\u.{4}|\\.|&#?\w++;|([^\W\d_])")
_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}
_SHORT = 100
_RETYPED = {"true": "1", "false": "0", "null": "0"}


def is_number(value: str) -> bool:
    return _NUMBER.fullmatch(value) is not None


def variants(value: str, syntax: Syntax, neighbour: str | None) -> Iterator[Variant]:
    """`neighbour` is a value of the same name from elsewhere, which a closed vocabulary would admit."""
    yield from changes(value)
    if neighbour is not None and len(neighbour) <= _SHORT:
        yield "change", 0, len(value), neighbour
    yield from (("retype", 0, len(value), other) for other in _retyped(value, syntax) if other != value)
    yield from recased(value)


def changes(value: str) -> Iterator[Variant]:
    if opposite := _OPPOSITES.get(value[:6].lower()):
        yield "change", 0, len(value), opposite
    elif is_number(value) or (len(value) <= _SHORT and _DIGIT.match(value.lstrip('"'))):
        # The first digit shows whether anything binds a number, and the last how tightly.
        for at in sorted({found.start() for each in (_DIGIT, _LAST_DIGIT) if (found := each.search(value))}):
            yield "change", at, at + 1, "8" if value[at] == "9" else str(int(value[at]) + 1)
        if is_number(value) and value.strip('"+-−0.,'):
            at = int(value.startswith('"'))
            yield ("change", at, at + 1, "") if value[at] in "-−" else ("change", at, at + (value[at] == "+"), "-")
    elif value != "null" and (letter := _first_letter(value)) is not None:
        yield "change", letter, letter + 1, "y" if value[letter] == "x" else "x"


def recased(value: str) -> Iterator[Variant]:
    if (at := _first_letter(value)) is not None and value[at].swapcase() != value[at]:
        yield "re-case", at, at + 1, value[at].swapcase()


def _first_letter(value: str) -> int | None:
    return next((found.start() for found in _LETTER.finditer(value) if found[1]), None)


def _retyped(value: str, syntax: Syntax) -> list[str]:
    if syntax == "text":
        return ["n/a"] if is_number(value) else []
    if syntax == "cell":
        return ["", "NaN" if is_number(value) else _RETYPED.get(value[:6].lower(), "0")]
    if value in _RETYPED:
        return ["null", _RETYPED[value], f'"{value}"']
    if not value.startswith('"'):
        return ["null", f'"{value}"', "true", "NaN"]
    return ["null", value.strip('"') if is_number(value) else "0", "[]"]
