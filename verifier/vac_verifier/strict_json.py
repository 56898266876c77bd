"""The one definition of valid JSON: no repeated key, bad UTF-8, lone surrogate or deep nesting."""

from typing import Any

import jiter

_NO_MARK = bytes(set(range(256)) - set(b"[{,:"))
_PIECE = 1 << 18


class RepeatedKey(ValueError):
    """Parsers disagree on which of the two values counts."""


class TooDeep(ValueError):
    """A value lies within more than 200 arrays and objects."""


def most_values(data: bytes) -> int:
    """No fewer than the keys and values within the document, without parsing it: a mark stands before each."""
    return sum(len(data[at : at + _PIECE].translate(None, _NO_MARK)) for at in range(0, len(data), _PIECE))


def parse(data: bytes, *, allow_nan: bool) -> Any:
    try:
        return jiter.from_json(data, allow_inf_nan=allow_nan, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        if str(error).startswith("Detected duplicate key"):
            raise RepeatedKey(str(error).removeprefix("Detected ")) from error
        if str(error).startswith("recursion limit"):
            raise TooDeep("nesting deeper than 200") from error
        raise
