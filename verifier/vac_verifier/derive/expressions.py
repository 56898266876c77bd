"""Expressions, checked against a scope: every name resolved, every type known, before any row is read."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from vac_verifier.budget import Meter
from vac_verifier.bundle.method import Constant, Expression
from vac_verifier.refusals import Refused
from vac_verifier.values import NUMERIC, Type, Value, read_time

ORDERINGS = ("lt", "le", "gt", "ge")
COMPARISONS = ("eq", "ne", *ORDERINGS)
_INTEGRAL = ("add", "sub", "mul", "neg", "abs")
_SCALARS = {
    **dict.fromkeys(("add", "sub", "mul", "div", "comb", "in", *COMPARISONS), (2, 2)),
    **dict.fromkeys(("neg", "abs", "floor", "sqrt", "exp", "ln", "len", "not", "is_null"), (1, 1)),
    **dict.fromkeys(("and", "or", "coalesce"), (2, sys.maxsize)),
    "if": (3, 3),
    "rank": (1, 1),
}
AGGREGATES = {
    **dict.fromkeys(("count_distinct", "sum", "mean", "min", "max", "median", "stdev", "pstdev", "stderr"), (1, 1)),
    **dict.fromkeys(("count", "observed"), (0, 1)),
    **dict.fromkeys(("first", "last"), (1, 2)),
    "quantile": (2, 2),
}
OPERATIONS = _SCALARS | AGGREGATES
"""Each operation, with the least and the most arguments that it takes."""


@dataclass(frozen=True)
class Node:
    """A checked expression. A `column` has a name as its `value`, and a `constant` may have a tuple."""

    op: str
    type: Type
    args: tuple["Node", ...] = ()
    value: Value = None
    pinned: str | None = None
    observed: bool = False
    from_rows: bool = field(default=False, compare=False)

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()


@dataclass(frozen=True)
class Scope:
    """What names mean in one place, and what they mean inside an aggregate there."""

    where: str
    meter: Meter
    values: dict[str, Constant]
    column: Callable[[str, str], Node]
    inside: "Scope | None" = None
    ordered: bool = False
    may_rank: bool = False
    observed: bool = False


def is_operation(expression: Expression) -> bool:
    """A known one, with a number of arguments that it takes."""
    arity = OPERATIONS.get(expression.op)
    return arity is not None and arity[0] <= len(expression.args) <= arity[1]


def comparable(left: Type, right: Type) -> bool:
    return left == right or (left in NUMERIC and right in NUMERIC) or "null" in (left, right)


def check(expression: Expression, scope: Scope) -> Node:
    node = _check(expression, scope)
    _expect(not isinstance(node.value, tuple), scope, "A list can only follow `in`, or be given to `len`.")
    return node


def check_condition(expression: Expression, scope: Scope) -> Node:
    node = check(expression, scope)
    _expect(node.type == "bool", scope, f"A condition must be true or false, but this one is of type {node.type}.")
    return node


def check_thresholds(condition: Node, where: str) -> None:
    for comparison in (node for node in condition.walk() if node.op in ORDERINGS):
        constants = [node for node in comparison.walk() if node.op == "constant"]
        if constants and not any(constant.pinned for constant in constants):
            raise Refused("threshold-literal", where, "The rule compares with a literal, not with a pinned value.")


def _expect(holds: object, scope: Scope, message: str) -> None:
    if not holds:
        raise Refused("expression-type", scope.where, message)


def _check(expression: Expression, scope: Scope) -> Node:
    scope.meter.charge("expression_nodes", 1, scope.where)
    op, name = expression.op, expression.name
    if constant := expression.literal or scope.values.get(name or ""):
        if isinstance(constant.value, list | str):
            # One long constant may be named thousands of times.
            scope.meter.charge(
                "steps", len(constant.value) * (10 if isinstance(constant.value, list) else 1), scope.where
            )
        return Node("constant", constant.type, value=constant.exact, pinned=name)
    if name is not None:
        return scope.column(name, scope.where)
    if not is_operation(expression):
        hint = "It is an aggregate. For one of two values, write `a if a < b else b`." if op in ("min", "max") else ""
        message = f"No operation `{op}` takes {len(expression.args)} arguments."
        raise Refused("expression-operation", scope.where, message, hint)
    if op in AGGREGATES:
        return _aggregate(expression, scope)
    if op == "rank" and not scope.may_rank:
        raise Refused(
            "rank-misplaced", scope.where, "`rank` can stand only in a table's columns, outside any aggregate."
        )
    takes_list = {"in": 1, "len": 0}.get(op)
    checker = check_condition if op in ("and", "or", "not") else check
    args = [
        (_check if place == takes_list else check_condition if (op, place) == ("if", 0) else checker)(arg, scope)
        for place, arg in enumerate(expression.args)
    ]
    if op in (*COMPARISONS, "in") and any(arg.type == "time" for arg in args):
        args = list(map(_as_time, args))
    return Node(op, _scalar_type(op, args, scope), tuple(args), from_rows=any(arg.from_rows for arg in args))


def _as_time(node: Node) -> Node:
    if node.op == "constant" and node.type == "text":
        times = tuple(map(read_time, node.value if isinstance(node.value, tuple) else [node.value]))
        if None not in times:
            return replace(node, type="time", value=times if isinstance(node.value, tuple) else times[0])
    return node


def _scalar_type(op: str, args: list[Node], scope: Scope) -> Type:
    types = [arg.type for arg in args]
    given = " and ".join(types)
    if op in ("and", "or", "not", "is_null"):
        return "bool"
    if op in COMPARISONS:
        _expect("null" not in types, scope, "A comparison with None is never true: write `is None`.")
        _expect(comparable(*types), scope, f"Values of type {given} cannot be compared.")
        return "bool"
    if op == "in":
        fits = comparable(*types) if isinstance(args[1].value, tuple) else types == ["text", "text"]
        _expect(fits, scope, f"`in` takes a value and a list of its type, or two texts, not {given}.")
        return "bool"
    if op == "len":
        _expect(
            types == ["text"] or isinstance(args[0].value, tuple), scope, f"`len` takes text or a list, not {given}."
        )
        return "int"
    if op in ("if", "coalesce"):
        choices = set(types[op == "if" :]) - {"null"}
        _expect(len(choices) <= 1 or choices <= set(NUMERIC), scope, f"`{op}` mixes {' and '.join(sorted(choices))}.")
        return "null" if not choices else choices.pop() if len(choices) == 1 else _sum_type(list(choices))
    _expect(all(type_ in NUMERIC for type_ in types), scope, f"`{op}` takes numbers, not {given}.")
    return _sum_type(types) if op in _INTEGRAL else "int" if op in ("floor", "comb", "rank") else "number"


def _sum_type(types: list[Type]) -> Type:
    return "number" if "number" in types else "int"


def _aggregate(expression: Expression, scope: Scope) -> Node:
    op, args = expression.op, expression.args
    if scope.inside is None:
        message = f"`{op}` is an aggregate: it needs a table with `by`, and cannot stand in a rule or in another."
        raise Refused("aggregate-misplaced", scope.where, message)
    if op == "observed" and args:
        node = check(args[0], replace(scope, observed=True))
        _expect(any(part.op in AGGREGATES for part in node.walk()), scope, "`observed` takes an aggregate.")
        return node
    if op in ("count", "observed"):
        conditions = tuple(check_condition(arg, scope.inside) for arg in args)
        return Node("count", "int", conditions, observed=scope.observed or op == "observed", from_rows=True)
    if op in ("first", "last") and not scope.ordered:
        raise Refused("order-missing", scope.where, f"`{op}` needs the table to have an `order`.")
    term = check(args[0], scope.inside)
    _expect(term.type != "null", scope, f"`{op}` is given None.")
    if op in ("first", "last"):
        type_ = term.type
    elif op in ("min", "max"):
        type_ = "int" if term.type == "bool" else term.type
    elif op == "count_distinct":
        type_ = "int"
    else:
        _expect(term.type in NUMERIC, scope, f"`{op}` takes numbers, not {term.type}.")
        type_ = _sum_type([term.type]) if op == "sum" else "number"
    settings = tuple(_setting(op, check(arg, scope), scope) for arg in args[1:])
    return Node(op, type_, (term, *settings), observed=scope.observed, from_rows=term.from_rows or op == "sum")


def _setting(op: str, node: Node, scope: Scope) -> Node:
    is_number = node.op == "constant" and node.type in ("int", "number")
    if not (is_number and (0 <= node.value <= 1 if op == "quantile" else node.type == "int" and node.value >= 1)):
        wanted = "a number from 0 to 1" if op == "quantile" else "an integer from 1 up"
        raise Refused("aggregate-setting", scope.where, f"The second argument of `{op}` must be {wanted}.")
    return node
