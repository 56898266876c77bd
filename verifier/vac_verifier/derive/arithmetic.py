"""Exact arithmetic: what each operation on numbers means, written once."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from operator import floordiv, mul

from vac_verifier.budget import Meter
from vac_verifier.values import Number, exact, rounded

_RESULT = Context(prec=50, Emin=MIN_EMIN, Emax=MAX_EMAX)
_ARGUMENT = Context(prec=100, Emin=MIN_EMIN, Emax=MAX_EMAX)
_EXACT = Context(prec=MAX_PREC, Emin=MIN_EMIN, Emax=MAX_EMAX)
_LONGEST_COMMON_DENOMINATOR = 10**1000
FREE_BITS = 1024
"""A longer result costs steps of its own."""

Terms = tuple[list[int], list[int], list[int]]
"""Numerators, denominators, and how often each of these ratios occurs. They need not be in lowest terms."""
Sums = tuple[int, int, int]
"""A common denominator, the sum of some terms over it, and the sum of their squares over its square."""


class Arithmetic:
    """The operations whose size or cost the budget bounds."""

    def __init__(self, meter: Meter, where: str) -> None:
        self._meter, self._where = meter, where
        self._too_long = meter.too_long

    def bounded(self, number: Number) -> Number:
        numerator, denominator = number.as_integer_ratio()
        if (bits := numerator.bit_length() + denominator.bit_length()) > FREE_BITS:
            self._meter.charge("steps", (bits // FREE_BITS) ** 2, self._where)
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
        return self._root(*number.as_integer_ratio()) if number >= 0 else None

    def _root(self, numerator: int, denominator: int) -> Number:
        """What `_RESULT.sqrt` gives, but sooner: 51 digits, then one that says whether more follow, rounded to 50."""
        argument = _ARGUMENT.divide(numerator, denominator)
        shift = _RESULT.prec - argument.adjusted() // 2
        root = math.isqrt(square := int(argument.scaleb(2 * shift, _ARGUMENT)))
        return self.bounded(exact(_RESULT.scaleb(10 * root + (root * root < square), -shift - 1)))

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

    def deviation(self, n: int, sums: Sums, divisor: int) -> Number | None:
        """The root of the summed squared deviations over `divisor`."""
        common, total, squares = sums
        return self._root(n * squares - total * total, n * divisor * common * common) if divisor > 0 else None


def added(one: Sums, other: Sums) -> Sums:
    common = math.lcm(one[0], other[0])
    left, right = common // one[0], common // other[0]
    return common, one[1] * left + other[1] * right, one[2] * left**2 + other[2] * right**2


def sums_of(blocks: Callable[[], Iterable[Terms]], *, squared: bool) -> Sums:
    """If the terms have no common denominator of 1,000 digits, each is first rounded to 50.

    Unless `squared`, the sum of the squares is left at 0.
    """
    sums = 1, 0, 0
    for numerators, denominators, times in blocks():
        common = sums[0]
        for lowest in set(map(floordiv, denominators, map(math.gcd, numerators, denominators))):
            if (common := math.lcm(common, lowest)) >= _LONGEST_COMMON_DENOMINATOR:
                return _rounded_sums(blocks(), squared=squared)
        weighted = list(map(mul, numerators, times))
        squares = (
            _over(common**2, map(mul, weighted, numerators), map(mul, denominators, denominators)) if squared else 0
        )
        sums = added(sums, (common, _over(common, weighted, denominators), squares))
    return sums


def _over(common: int, numerators: Iterable[int], denominators: Iterable[int]) -> int:
    totals = defaultdict[int, int](int)
    for numerator, denominator in zip(numerators, denominators, strict=True):
        totals[denominator] += numerator
    return sum(total * common // denominator for denominator, total in totals.items())


def _rounded_sums(blocks: Iterable[Terms], *, squared: bool) -> Sums:
    total = squares = Decimal()
    with localcontext(_EXACT):
        for numerators, denominators, times in blocks:
            terms = list(map(_RESULT.divide, numerators, denominators))
            weighted = list(map(mul, terms, times))
            total += sum(weighted)
            squares += sum(map(mul, weighted, terms)) if squared else 0
    (top, bottom), (square_top, square_bottom) = total.as_integer_ratio(), squares.as_integer_ratio()
    return added((bottom, top, 0), (square_bottom, 0, square_top * square_bottom))
