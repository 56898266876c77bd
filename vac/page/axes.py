"""The range and the ticks of an axis. Values stay exact until they are shares of its length."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from vac_verifier.values import NANOSECONDS, Number, rounded, write

_DAY = 86_400 * NANOSECONDS
_LABEL = Context(prec=12)
_MOST_STEPS = 4


@dataclass(frozen=True)
class Axis:
    low: Number
    high: Number
    ticks: dict[Number, str]

    def share(self, value: Number) -> float:
        return 0.5 if self.low == self.high else float((value - self.low) / (self.high - self.low))


def value_axis(values: Iterable[Number], *, steps: int = _MOST_STEPS) -> Axis:
    """From one round number to another. It always holds zero, so that no difference is magnified."""
    spread = [0, *values]
    low, high = min(spread), max(spread)
    least = Fraction(high - low or 1) / steps
    unit = Fraction(10) ** rounded(least, _LABEL).adjusted()
    step = next(unit * factor for factor in (1, 2, Fraction(5, 2), 5, 10) if unit * factor >= least)
    first, last = math.floor(low / step), math.ceil((high if low != high else 1) / step)
    return Axis(first * step, last * step, {at * step: _number(at * step) for at in range(first, last + 1)})


def order_axis(low: Number, high: Number, *, is_time: bool) -> Axis:
    """Labelled at its ends, which are the first and the last run drawn."""
    if not is_time:
        return Axis(low, high, {end: _number(end) for end in (low, high)})
    length = len("2000-01-01") if high - low >= 2 * _DAY else len("2000-01-01 00:00:00")
    return Axis(low, high, {end: str(write(end, "time"))[:length].replace("T", " ") for end in (low, high)})


def _number(value: Number) -> str:
    number: Decimal = rounded(value, _LABEL).normalize(_LABEL)
    return f"{number:f}" if not number or -4 < number.adjusted() < 6 else f"{number:e}".replace("e+", "e")
