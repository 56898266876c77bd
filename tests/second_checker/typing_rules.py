"""Section 5: the type of an expression, and where an operation may stand."""

from typing import NamedTuple

from naive import AGGREGATES, COMPARISONS, NUMERIC, type_of
from second_checker.findings import demand
from second_checker.values import time_of, value_of

MANY = range(2, 10**9)
ARITY = {
    **dict.fromkeys(AGGREGATES | {"neg", "abs", "sqrt", "exp", "ln", "floor", "rank", "not", "is_null", "len"}, (1,)),
    **dict.fromkeys(COMPARISONS | {"add", "sub", "mul", "div", "comb", "in", "quantile"}, (2,)),
    **dict.fromkeys(["and", "or", "coalesce"], MANY),
    **dict.fromkeys(["count", "observed"], (0, 1)),
    **dict.fromkeys(["first", "last"], (1, 2)),
    **dict.fromkeys(["name", "literal"], (0,)),
    "if": (3,),
}
TAKES_ANY = {"is_null", "observed", "count_distinct", "min", "max", "first", "last"}


class Typed(NamedTuple):
    type: str
    from_rows: bool = False
    constant: dict | None = None

    @property
    def is_list(self):
        return bool(self.constant) and isinstance(self.constant["value"], list)


def typed_constant(constant):
    return Typed(constant["type"], constant=constant)


def comparable(one, other):
    return one == other or {one, other} <= NUMERIC or "null" in {one, other}


def check_matched(one, other):
    demand(comparable(one.type, other.type) and "null" not in {one.type, other.type}, "MET-7")


def can_meet(one, other):
    if one.type == "time" and other.type == "text" and other.constant:
        texts = other.constant["value"] if other.is_list else [other.constant["value"]]
        return all(map(time_of, texts))
    return comparable(one.type, other.type)


def fits(op, args):
    types = [arg.type for arg in args]
    if any(arg.is_list for arg in args[: -1 if op in {"in", "len"} else None]):
        return False
    if op in COMPARISONS:
        return "null" not in types and (can_meet(*args) or can_meet(*reversed(args)))
    if op == "in":
        return can_meet(*args) if args[1].is_list else types == ["text", "text"]
    if op == "len":
        return args[0].is_list or types == ["text"]
    if op in {"if", "coalesce"}:
        choices = types[op == "if" :]
        return (op != "if" or types[0] == "bool") and all(comparable(a, b) for a in choices for b in choices)
    if op in TAKES_ANY:
        return op == "is_null" or types[:1] != ["null"]
    return set(types) <= ({"bool"} if op in {"and", "or", "not", "count"} else NUMERIC)


def check_setting(op, setting):
    demand(setting.constant and not setting.is_list, "MET-11")
    if op == "quantile":
        demand(setting.type in {"int", "number"} and 0 <= value_of(setting.constant) <= 1, "MET-11")
    else:
        demand(setting.type == "int" and value_of(setting.constant) >= 1, "MET-11")


def holds_aggregate(expression):
    return expression["op"] in {*AGGREGATES, "observed"} or any(map(holds_aggregate, expression.get("args", [])))


def check_expression(expression, name, inside=None, table=None):
    """`name` types a name here, and `inside` one in an aggregate. `table` is given in a table's columns."""
    op, args = expression["op"], expression.get("args", [])
    demand(len(args) in ARITY.get(op, ()), "MET-8")
    if op in {"name", "literal"}:
        return name(expression["name"]) if op == "name" else typed_constant(expression["literal"])
    demand(op != "rank" or table, "MET-12")
    demand(op not in {*AGGREGATES, "observed"} or "by" in (table or {}), "MET-10")
    demand(op not in {"first", "last"} or "order" in table, "MET-13")
    found = [check_expression(arg, *([inside] if op in AGGREGATES else [name, inside, table])) for arg in args]
    if op in AGGREGATES and len(found) == 2:
        check_setting(op, found[1])
    demand(fits(op, found) and (op != "observed" or all(map(holds_aggregate, args))), "MET-9")
    flat = {"op": op, "args": [{"op": "literal", "literal": {"type": arg.type}} for arg in found]}
    counts = op in {"count", "sum"} or (op == "observed" and not args)
    return Typed(type_of(flat, None, None), counts or any(arg.from_rows for arg in found))
