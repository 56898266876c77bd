"""Python's syntax to a manifest's trees. The text is parsed, and never evaluated."""

import ast
import keyword
import re
import warnings
from itertools import pairwise

from vac.recipe.constants import constant
from vac_verifier.bundle.method import Expression
from vac_verifier.derive.expressions import AGGREGATES
from vac_verifier.refusals import Refused, did_you_mean
from vac_verifier.values import quote

FUNCTIONS = [*AGGREGATES, "abs", "floor", "sqrt", "exp", "ln", "comb", "coalesce", "len", "rank"]
_INSTEAD = {
    "round": "Numbers stay exact. Round where one is shown, with a format such as `{x:.2f}` or with `places`.",
    "avg": "Use `mean`.",
    "log": "Use `ln`.",
}
_OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.USub: "neg",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.In: "in",
    ast.And: "and", ast.Or: "or", ast.Not: "not",
}  # fmt: skip
# Results often have a column named `pass`, `class` or `from`, which Python's parser would not take.
_RESERVED = set(keyword.kwlist) - {"and", "or", "not", "in", "is", "if", "else", "None", "True", "False"}
_ESCAPE = "ǂ"
_WORD_OR_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+""")
# Each level takes two of the 200 that a manifest may nest.
_DEEPEST = 90


class _Unsupported(Exception):
    def __init__(self, problem: str, hint: str = "") -> None:
        super().__init__(problem, hint)


def parse_expression(text: str, where: str) -> Expression:
    escaped = _WORD_OR_STRING.sub(lambda word: _ESCAPE * (word[0] in _RESERVED) + word[0], text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({escaped}\n)", mode="eval")
            # The brackets allow line ends. A second kind shows that the text has not closed them itself.
            ast.parse(f"[{escaped}\n]", mode="eval")
        if not text.strip():
            raise _Unsupported("it is empty")
        return _Translator(where).translate(tree.body, 0)
    except _Unsupported as error:
        problem, hint = error.args
    except SyntaxError as error:
        problem, hint = "its brackets do not match" if "parenthesis" in error.msg else error.msg, ""
    except (ValueError, RecursionError, MemoryError):
        problem, hint = "it is too deep, or has a name that is not ASCII", ""
    raise Refused("recipe-expression", where, f"The expression {quote(text)} cannot be read: {problem}.", hint)


class _Translator:
    def __init__(self, where: str) -> None:
        self._where = where

    def translate(self, node: ast.expr, depth: int) -> Expression:
        if depth > _DEEPEST:
            raise _Unsupported(f"it is more than {_DEEPEST} operations deep", "Split it over several columns.")
        if isinstance(node, ast.Name):
            return Expression(op="name", name=node.id.removeprefix(_ESCAPE))
        if isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Set) or _is_signed_number(node):
            return self._literal(node)
        if isinstance(node, ast.Compare):
            pairs = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
            tests = [self._compare(op, left, right, depth + 1 + len(node.ops[1:2])) for op, (left, right) in pairs]
            return Expression(op="and", args=tests) if tests[1:] else tests[0]
        op, args = _operation(node)
        return Expression(op=op, args=[self.translate(arg, depth + 1) for arg in args])

    def _literal(self, node: ast.expr) -> Expression:
        try:
            value = (
                list(map(ast.literal_eval, node.elts))
                if isinstance(node, ast.List | ast.Tuple | ast.Set)
                else ast.literal_eval(node)
            )
        except (ValueError, TypeError) as error:
            raise _Unsupported("a list may hold only literals", "Pin the list under `[values]`.") from error
        return Expression(op="literal", literal=constant(value, self._where))

    def _compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr, depth: int) -> Expression:
        if isinstance(op, ast.IsNot | ast.NotIn):
            positive = ast.Is() if isinstance(op, ast.IsNot) else ast.In()
            return Expression(op="not", args=[self._compare(positive, left, right, depth + 1)])
        if not isinstance(op, ast.Is):
            return Expression(op=_OPERATORS[type(op)], args=[self.translate(side, depth) for side in (left, right)])
        if not (isinstance(right, ast.Constant) and right.value is None):
            raise _Unsupported("`is` can only be followed by None", "Use `==`.")
        return Expression(op="is_null", args=[self.translate(left, depth)])


def _is_signed_number(node: ast.expr) -> bool:
    is_signed = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd)
    return is_signed and type(getattr(getattr(node, "operand", None), "value", None)) in (int, float)


def _operation(node: ast.expr) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [left, right]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], [operand]
        case ast.BoolOp(op, values):
            return _OPERATORS[type(op)], values
        case ast.IfExp(test, then, otherwise):
            return "if", [test, then, otherwise]
        case ast.Call(ast.Name(name), args, keywords):
            if name not in FUNCTIONS:
                raise _Unsupported(
                    f"there is no function `{name}`", _INSTEAD.get(name) or did_you_mean(name, FUNCTIONS)
                )
            second = {"first": "n", "last": "n", "quantile": "q"}.get(name, "")
            if keywords and (len(args) != 1 or [each.arg for each in keywords] != [second]):
                raise _Unsupported(f"`{name}` takes no such named argument")
            return name, [*args, *(each.value for each in keywords)]
    hint = "Declare a nested field as a column, with `at`." if isinstance(node, ast.Attribute | ast.Subscript) else ""
    raise _Unsupported(f"`{ast.unparse(node).replace(_ESCAPE, '')}` is not an operation that a recipe can use", hint)
