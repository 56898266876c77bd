"""The one definition of valid JSON: no repeated key, bad UTF-8, lone surrogate or deep nesting."""

from typing import Any

import jiter


class RepeatedKey(ValueError):
    """Parsers disagree on which of the two values counts."""


class TooDeep(ValueError):
    """A value lies within more than 200 arrays and objects."""


def parse(data: bytes, *, allow_nan: bool) -> Any:
    try:
        return jiter.from_json(data, allow_inf_nan=allow_nan, catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        if str(error).startswith("Detected duplicate key"):
            raise RepeatedKey(str(error).removeprefix("Detected ")) from error
        if str(error).startswith("recursion limit"):
            raise TooDeep("nesting deeper than 200") from error
        raise
