"""Whether another value explains what is shown, or only happens to round to it."""

import math
from fractions import Fraction

from vac_verifier.checks.comparator import Shown, agrees
from vac_verifier.values import Number, plain, write


def _unit(shown: Shown) -> Fraction | None:
    """The worth of the last place shown. None if it is held to be exact."""
    if shown.slot.places is None:
        return None
    return Fraction(1, 10 ** (max(shown.slot.places, shown.decimals) + 2 * shown.slot.percent))


def telling_digits(shown: Shown) -> int:
    """Its significant digits, less the trailing zeros that any round number has."""
    return len(plain(write(shown.value, "number")).replace(".", "").strip("-0"))


def explains(shown: Shown, exact: Number | None, other: Number | None) -> bool:
    """A slip in the last place is reproduced by almost anything, and a short number by much."""
    if other is None or not agrees(shown, other):
        return False
    if (unit := _unit(shown)) is None:
        return True
    is_fine = abs(shown.value) >= 100 * unit
    if exact is None:
        return bool(abs(shown.value) >= 10 * unit)
    return bool(abs(shown.value - exact) >= (Fraction(3, 2) if is_fine else 10) * unit)


def is_truncated(shown: Shown, exact: Number) -> bool:
    unit = _unit(shown)
    return unit is not None and abs(shown.value) >= 10 * unit and shown.value == math.trunc(exact / unit) * unit
