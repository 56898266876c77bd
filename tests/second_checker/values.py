"""Values from text: times, numerals and constants (sections 5 to 7)."""

import math
import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import naive

EARLIEST = naive.read_time("0001-01-01")
LATEST = naive.read_time("9999-12-31T23:59:59.999999999")
BOOLEANS = {"true": True, "false": False}


def within_years(time):
    return time if EARLIEST <= time <= LATEST else None


def time_of(text, spelling=None):
    """None if it is no time."""
    try:
        match = text.isascii() and naive.TIME.fullmatch(text)
        if match and int(match[9] or 0) < 24 and int(match[10] or 0) < 60:
            return within_years(naive.read_time(text))
    except ValueError:
        pass
    try:
        moment = spelling and datetime.strptime(text, spelling)
    except (ValueError, re.error):
        return None
    if not moment:
        return None
    elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - naive.EPOCH.replace(tzinfo=UTC)
    return within_years(naive.Time(elapsed // timedelta(microseconds=1) * 1000))


def numeral_of(text, decimal=".", thousands=None):
    """None if it is no numeral, or not finite."""
    whole = r"\d*" if not thousands else rf"[1-9]\d{{0,2}}(?:{re.escape(thousands)}\d{{3}})+|\d*"
    pattern = rf"([-+−]?)({whole})({re.escape(decimal)}\d*)?([eE][-+−]?\d+)?"
    match = len(text) <= 4000 and re.fullmatch(pattern, text, re.ASCII)
    if not match:
        return None
    sign, whole, fraction, exponent = (part.replace("−", "-") for part in match.groups(""))
    whole = re.sub(r"\D", "", whole)
    if not whole + fraction[1:]:
        return None
    if not fraction and not exponent:
        return Fraction(sign + whole)
    number = float(f"{sign}{whole}.{fraction[1:]}{exponent}")
    return naive.read(number, "number") if math.isfinite(number) else None


def is_written(value, type_):
    if type_ in {"int", "number"}:
        if not isinstance(value, str):
            return type(value) is int
        decimals = r"(\.\d{1,400})?" if type_ == "number" else ""
        return (
            bool(re.fullmatch(rf"-?\d{{1,4000}}{decimals}", value, re.ASCII))
            and naive.written(Fraction(value)) == value
        )
    if type_ == "time":
        return isinstance(value, str) and naive.written(time_of(value)) == value
    return type(value) is {"bool": bool, "text": str, "null": type(None)}[type_]


def is_constant(constant):
    value = constant["value"]
    return all(is_written(item, constant["type"]) for item in (value if isinstance(value, list) else [value]))


def value_of(constant):
    return naive.read(constant["value"], constant["type"])
