"""Arithmetic on many rows at once, as lists of numerators and denominators. A `Fraction` for each costs far more."""

from collections.abc import Callable
from functools import cache
from itertools import chain
from operator import add, mul, neg, sub

import pyarrow.compute as pc

from vac_verifier.arrays import INT64, ONE, TEXT, ZERO, scalar
from vac_verifier.column import Column
from vac_verifier.derive.expressions import Node

Ratios = tuple[list[int], list[int]]
"""Not in lowest terms, and a denominator may be negative."""
RATIONAL = ("add", "sub", "mul", "div", "neg", "abs")


class Irregular(Exception):
    """A result is null, or long enough that the budget has a say. `evaluate` knows what follows from that."""


def ratios_of(column: Column) -> Ratios:
    """Of a numeric column with no nulls."""
    if column.pool is not None:
        values = column.values()
        return [value.numerator for value in values], [value.denominator for value in values]
    if column.type != "number":
        return column.data.cast(INT64).to_pylist(), [1] * len(column)
    # Arrow prints a float as its shortest decimal. With `e0` after it, each has an exponent.
    parts = pc.split_pattern(
        pc.binary_join_element_wise(column.data.cast(TEXT), scalar("0", TEXT), scalar("e", TEXT)), "e"
    )
    digits, exponents = pc.list_element(parts, ZERO), pc.ascii_ltrim(pc.list_element(parts, ONE), "+").cast(INT64)
    points = pc.find_substring(digits, ".")
    decimals = pc.if_else(pc.less(points, ZERO), ZERO, pc.subtract(pc.binary_length(digits), pc.add(points, ONE)))
    up, down = (
        map(_ten_to, pc.max_element_wise(pc.subtract(*pair), ZERO).to_pylist())
        for pair in ((exponents, decimals), (decimals, exponents))
    )
    return list(map(mul, pc.replace_substring(digits, ".", "").cast(INT64).to_pylist(), up)), list(down)


@cache
def _ten_to(power: int) -> int:
    return int(10**power)


def compute(node: Node, size: int, supply: Callable[[str], Ratios], too_long: int) -> Ratios:
    if node.op == "column":
        return supply(node.value)
    if node.op == "constant":
        return [node.value.numerator] * size, [node.value.denominator] * size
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
