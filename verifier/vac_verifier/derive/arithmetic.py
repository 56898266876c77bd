"""Exact arithmetic: what each operation on numbers means, written once."""

import math
from collections import Counter
from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction

from vac_verifier.budget import Meter
from vac_verifier.values import Number, exact, rounded

_RESULT = Context(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX)
_ARGUMENT = Context(prec=100, Emin=MIN_EMIN, Emax=MAX_EMAX)
_LONGEST_COMMON_DENOMINATOR = 10**1000


class Arithmetic:
    """The operations whose size or cost the budget bounds."""

    def __init__(self, meter: Meter, where: str) -> None:
        self._meter, self._where = meter, where
        self._too_long = meter.too_long

    def bounded(self, number: Number) -> Number:
        numerator, denominator = number.as_integer_ratio()
        if (bits := numerator.bit_length() + denominator.bit_length()) > 1024:
            self._meter.charge("steps", (bits // 1024) ** 2, self._where)
        if abs(numerator) >= self._too_long or denominator >= self._too_long:
            self._meter.check("digits", self._meter.budget.digits + 1, self._where)
        return numerator if denominator == 1 else number

    def add(self, left: Number, right: Number) -> Number:
        return self.bounded(left + right)

    def sub(self, left: Number, right: Number) -> Number:
        return self.bounded(left - right)

    def mul(self, left: Number, right: Number) -> Number:
        return self.bounded(left * right)

    def div(self, left: Number, right: Number) -> Number | None:
        return self.bounded(Fraction(left, right)) if right else None

    def sqrt(self, number: Number) -> Number | None:
        return self.bounded(exact(_RESULT.sqrt(rounded(number, _ARGUMENT)))) if number >= 0 else None

    def ln(self, number: Number) -> Number | None:
        return self.bounded(exact(_RESULT.ln(rounded(number, _ARGUMENT)))) if number > 0 else None

    def exp(self, number: Number) -> Number:
        self._meter.check("exp", math.ceil(max(number, -number)), self._where)
        return self.bounded(exact(_RESULT.exp(rounded(number, _ARGUMENT))))

    def comb(self, n: Number, k: Number) -> Number | None:
        if n.denominator != 1 or k.denominator != 1 or n < 0 or k < 0:
            return None
        self._meter.check("comb", int(n), self._where)
        self._meter.charge("steps", max(int(min(k, n - k)), 0), self._where)
        return self.bounded(math.comb(int(n), int(k)))

    def deviation(self, n: int, total: Number, squares: Number, divisor: int) -> Number | None:
        """The root of the summed squared deviations over `divisor`."""
        return self.sqrt(Fraction(n * squares - total * total, n * divisor)) if divisor > 0 else None


def power_sum(terms: Iterable[tuple[Number, int]], power: int) -> Number:
    """The sum of `value ** power`, over values that each occur a number of times.

    If the values have no common denominator of 1,000 digits, each is first rounded to 50.
    """
    terms, common = list(terms), 1
    for denominator in {value.denominator for value, _ in terms}:
        common = math.lcm(common, denominator)
        if common >= _LONGEST_COMMON_DENOMINATOR:
            ratios = [(rounded(value, _RESULT).as_integer_ratio(), times) for value, times in terms]
            break
    else:
        ratios = [(value.as_integer_ratio(), times) for value, times in terms]
    numerators: Counter[int] = Counter()
    for (numerator, denominator), times in ratios:
        numerators[denominator] += numerator**power * times
    common = math.lcm(*numerators)
    total = sum(numerator * (common // denominator) ** power for denominator, numerator in numerators.items())
    return total if common == 1 else exact(Fraction(total, common**power))
