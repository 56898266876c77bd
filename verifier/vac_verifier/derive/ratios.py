"""Arithmetic on many rows at once, as lists of numerators and denominators. A `Fraction` for each costs far more."""

from collections.abc import Callable
from decimal import Decimal
from itertools import chain
from operator import add, mul, neg, sub

from vac_verifier.arrays import TEXT
from vac_verifier.column import Column
from vac_verifier.derive.expressions import Node

Ratios = tuple[list[int], list[int]]
"""Not in lowest terms, and a denominator may be negative."""
RATIONAL = ("add", "sub", "mul", "div", "neg", "abs", "column", "constant")


class Irregular(Exception):
    """A result is null, or long enough that the budget has a say. `evaluate` knows what follows from that."""


def ratios_of(column: Column) -> Ratios:
    """Of a numeric column with no nulls."""
    if column.pool is None and column.type == "number":
        # Arrow prints a float as its shortest decimal.
        pairs = list(map(Decimal.as_integer_ratio, map(Decimal, column.data.cast(TEXT).to_pylist())))
    else:
        pairs = [value.as_integer_ratio() for value in column.values()]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def compute(node: Node, size: int, supply: Callable[[str], Ratios], too_long: int) -> Ratios:
    if node.op == "column":
        return supply(node.value)
    if node.op == "constant":
        return [node.value.numerator] * size, [node.value.denominator] * size
    # The arguments are a/b and c/d.
    (a, b), *others = (compute(arg, size, supply, too_long) for arg in node.args)
    if not others:
        return (list(map(neg, a)), b) if node.op == "neg" else (list(map(abs, a)), list(map(abs, b)))
    c, d = reversed(others[0]) if node.op == "div" else others[0]
    if node.op in ("mul", "div"):
        numerators = list(map(mul, a, c))
    else:
        numerators = list(map(add if node.op == "add" else sub, map(mul, a, d), map(mul, c, b)))
    denominators = list(map(mul, b, d))
    if not all(denominators) or max(map(abs, chain(numerators, denominators))) >= too_long:
        raise Irregular
    return numerators, denominators
