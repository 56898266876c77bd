"""The two answers that Python's `sum` has given for floats, whichever Python runs this."""

import math
from collections.abc import Iterable


def plain_sum(numbers: Iterable[float]) -> float:
    """Left to right, as up to Python 3.11."""
    total: float = 0
    for number in numbers:
        total += number
    return total


def compensated_sum(numbers: Iterable[float]) -> float:
    """Neumaier's method, as in Python 3.12 and 3.13, where only the addition of two floats is compensated."""
    total: float = 0
    lost = 0.0
    for number in numbers:
        before, total = total, total + number
        if isinstance(before, float) and isinstance(number, float):
            lost += (before - total) + number if abs(before) >= abs(number) else (number - total) + before
    return total + lost if lost and math.isfinite(lost) else total
