"""Which column is the error of which, judged by their formulas. A name says nothing."""

from dataclasses import replace
from fractions import Fraction

from vac_verifier.derive.expressions import AGGREGATES, Node
from vac_verifier.derive.plan import Plan

_LARGEST_FORMULA = 200
_MOST_COLUMNS = 100
_WIDEST_INTERVAL = 4
"""In standard errors. A greater factor, or one below 1, is a change of unit."""
_IN_ERRORS = ("stderr", "stdev", "pstdev", "sqrt", "first", "last")
_ONE = Node("constant", "int", value=1)
_Scaled = tuple[Fraction, Node]


def error_columns(plan: Plan) -> dict[str, dict[str, str]]:
    """By table: for each column that has one, the column that gives the half-width of its error bar."""
    found: dict[str, dict[str, str]] = {}
    for name, each in plan.tables.items():
        above = found.get(each.spec.input, {})
        inherited = above if each.spec.by is None else {}
        found[name] = inherited | _pairs(_written_out(each.columns), above)
    return found


def _written_out(columns: dict[str, Node]) -> dict[str, _Scaled]:
    """Each formula with the table's other columns put in its place."""
    whole: dict[str, Node] = {}

    def expand(node: Node) -> Node:
        if node.op == "column":
            return whole.get(node.value, node)
        return node if node.op in AGGREGATES else replace(node, args=tuple(map(expand, node.args)))

    for name, node in list(columns.items())[:_MOST_COLUMNS]:
        expanded = expand(node)
        if all(count < _LARGEST_FORMULA for count, _ in enumerate(expanded.walk())):
            whole[name] = expanded
    return {name: _scaled(node) for name, node in whole.items()}


def _scaled(node: Node) -> _Scaled:
    """A constant factor, and what it multiplies."""
    if node.op in ("mul", "div"):
        left, right = node.args
        if right.op == "constant" and right.value:
            factor, rest = _scaled(left)
            return factor * right.value if node.op == "mul" else factor / right.value, rest
        if node.op == "mul" and left.op == "constant" and left.value:
            factor, rest = _scaled(right)
            return factor * left.value, rest
        if node.op == "div":
            factor, rest = _scaled(left)
            return factor, replace(node, args=(rest, right))
    return Fraction(1), node


def _pairs(columns: dict[str, _Scaled], above: dict[str, str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    errors = {name: each for name, each in columns.items() if any(node.op in _IN_ERRORS for node in each[1].walk())}
    # A standard error is the better bar, so a deviation only fills in.
    for test in (_is_standard_error, _is_deviation):
        for score, (unit, value) in columns.items():
            for error, (factor, spread) in errors.items():
                if score != error and 1 <= factor / abs(unit) <= _WIDEST_INTERVAL and test(value, spread, above):
                    pairs.setdefault(score, error)
    return pairs


def _is_deviation(score: Node, error: Node, _above: dict[str, str]) -> bool:
    return error.op in ("stdev", "pstdev") and _is_mean_of(score, error)


def _is_standard_error(score: Node, error: Node, above: dict[str, str]) -> bool:
    count = Node("count", "int", observed=any(node.observed for node in score.walk()))
    match error:
        case Node(op="stderr"):
            return _is_mean_of(score, error)
        case Node(op="div", args=(deviation, Node(op="sqrt", args=(size,)))) if size == count:
            return _is_deviation(score, deviation, above)
        case Node(op="first" | "last", args=(Node(op="column") as term, *which)) if score.op == error.op:
            same_row = (list(score.args[1:]), score.observed) == (which, error.observed)
            return same_row and score.args[0].op == "column" and above.get(score.args[0].value) == term.value
        case Node(op="sqrt", args=(Node(op="div", args=(Node(op="mul", args=factors), size)),)) if size == count:
            if set(factors) == {score, Node("sub", "number", (_ONE, score))}:
                return True
    return _is_pooled(score, error, above)


def _is_mean_of(score: Node, spread: Node) -> bool:
    (term,), observed = spread.args, spread.observed
    match score:
        case Node(op="mean"):
            return (score.args, score.observed) == (spread.args, observed)
        case Node(op="div", args=(Node(op="sum" | "count") as total, Node(op="count", args=()) as size)):
            return total.args == (term,) and total.observed == size.observed == observed
    return False


def _is_pooled(score: Node, error: Node, above: dict[str, str]) -> bool:
    """An average of the input's scores, and a root of the sum of their squared errors, with the same weights."""
    match score:
        case Node(op="mean", args=(Node(op="column") as term,)):
            weights = set()
        case Node(op="div", args=(Node(op="sum", args=(Node(op="mul", args=factors),)), Node(op="sum", args=(by,)))):
            if by not in factors or by.op != "column":
                return False
            term, weights = factors[factors[0] == by], {by.value}
        case _:
            return False
    if term.op != "column" or term.value not in above or not _has_root(error):
        return False
    aggregates = [node for part in (score, error) for node in part.walk() if node.op in AGGREGATES]
    read = [node.value for node in error.walk() if node.op == "column"]
    return (
        set(read) == {above[term.value], *weights}
        and read.count(above[term.value]) == 2
        and len({node.observed for node in aggregates}) == 1
    )


def _has_root(node: Node) -> bool:
    """`sqrt(…)` or `sqrt(…) / …`, with a division somewhere: a bare root of squares is the error of a total."""
    root = node.args[0] if node.op == "div" else node
    return root.op == "sqrt" and any(part.op == "div" for part in node.walk())
