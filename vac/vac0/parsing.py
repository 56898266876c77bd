"""Strict JSON whose every number fits a double."""

import codecs
import sys
from typing import Any

from vac_verifier import strict_json

_SHAPES = bytes.maketrans(b"123456789E+", b"000000000e0")


def parse(data: bytes) -> Any:
    """Raises ValueError."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it starts with a byte-order mark")
    try:
        value = strict_json.parse(data, allow_nan=False)
    except ValueError as error:
        # This raises in turn if anything else is wrong.
        strict_json.parse(data, allow_nan=True)
        raise ValueError(f"NaN and Infinity are not numbers ({error})") from error
    # Only a long exponent or a very long numeral can overflow, and most documents have neither.
    shape = data.translate(_SHAPES)
    if b"0e000" in shape or b"0" * 200 in shape:
        _check_range(value)
    return value


def _check_range(root: Any) -> None:
    pending = [root]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            pending += value.values()
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, int | float) and abs(value) > sys.float_info.max:
            raise ValueError("a number is too large for a double")
