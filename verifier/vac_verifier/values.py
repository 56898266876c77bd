"""Single values: their types, their exact meaning, and how results write them."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, Literal

from vac_verifier.report import Scalar

Type = Literal["bool", "int", "number", "text", "time", "null"]
NUMERIC: tuple[Type, ...] = ("bool", "int", "number")
Number = int | Fraction
Value = Any
"""A bool, a Number, a str or None. A time is its nanoseconds since 1970, in UTC."""

SAFE_INTEGER = 2**53
NANOSECONDS = 10**9
TIMES = range(-62_135_596_800 * NANOSECONDS, 253_402_300_800 * NANOSECONDS)
"""The years 1 to 9999."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WRITTEN = Context(prec=17)
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,9}))?)? ?(Z|UTC|[+-]\d\d(?::?[0-5]\d)?)?)?", re.ASCII
)


def exact(number: float | Decimal | Number) -> Number:
    """The rational that a number stands for. For a float, that is its shortest decimal."""
    if isinstance(number, float):
        number = Decimal(repr(number))
    numerator, denominator = number.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def rounded(number: Number, context: Context) -> Decimal:
    return context.divide(number.numerator, number.denominator)


def instant(moment: datetime) -> int:
    """A moment with no zone is in UTC. Raises OverflowError outside the years 1 to 9999."""
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (moment - _EPOCH) // timedelta(microseconds=1) * 1000


def read_time(text: str) -> int | None:
    if not (match := _TIME.fullmatch(text)):
        return None
    day, minute, second, fraction, zone = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{day}T{minute or '00:00'}{second}{zone.replace('UTC', 'Z')}")
        return instant(moment) + int(fraction.ljust(9, "0"))
    except (ValueError, OverflowError):
        return None


def write(value: Value, type_: Type) -> Scalar:
    if value is None or isinstance(value, bool | str):
        return value
    if type_ == "time":
        seconds, fraction = divmod(value, NANOSECONDS)
        moment = (_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=None)
        return moment.isoformat() + f".{fraction:09}".rstrip("0").rstrip(".") + "Z"
    if value.denominator != 1:
        return f"{rounded(value, _WRITTEN).normalize(_WRITTEN):f}"
    return int(value) if abs(value) < SAFE_INTEGER else f"{Decimal(int(value)):f}"


def plain(value: Scalar) -> str:
    """A written value as it would stand in a sentence."""
    return value if isinstance(value, str) else json.dumps(value)


def shorten(text: str, most: int = 120) -> str:
    return text if len(text) <= most else text[:most] + "…"


def quote(text: str) -> str:
    return json.dumps(shorten(text), ensure_ascii=False)


def describe(row: Mapping[str, Scalar]) -> str:
    return ", ".join(f"{name.lstrip('@')}={shorten(plain(value))}" for name, value in row.items())
