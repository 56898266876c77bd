"""A recipe's paths and expressions."""

from canonicaljson import encode_canonical_json

from fuzz.common import encoded, may_refuse, text_of, unrefused
from vac.recipe.expressions import parse_expression
from vac.recipe.paths import parse_path
from vac_verifier import strict_json
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Expression
from vac_verifier.derive.expressions import Node, Scope, check
from vac_verifier.derive.formulas import formula
from vac_verifier.rows.walk import path_text


@may_refuse
def path(data):
    walks = data.startswith(b"doc")
    root, steps = parse_path(text_of(data), "path", walks=walks)
    assert unrefused(parse_path, path_text(root, steps), "path", walks=walks) == (root, steps)
    encode_canonical_json([step.model_dump() for step in steps])
    return True


def path_seeds():
    return encoded("doc.series[model][i]", 'row["acc,none"][-1]', "row['a b'].é-1[ k ]", r'row["\u00e9\n"][""]', "x.y")


def column(name, _where):
    types = {"b": "bool", "i": "int", "s": "text", "t": "time"}
    return Node("column", types.get(name[0], "number"), value=name, from_rows=True)


def checked(tree):
    rows = Scope("formula", Meter(Budget()), {}, column)
    return check(tree, Scope("formula", rows.meter, {}, column, inside=rows, ordered=True, may_rank=True))


def meaning(node):
    """`and` within `and` is shown without brackets, and a sign before a number is read as part of it."""
    args = [meaning(arg) for arg in node.args]
    if node.op in ("and", "or"):
        args = [part for arg in args for part in (arg[2] if arg[0] == node.op else [arg])]
    if node.op == "neg" and args[0][0] == "constant" and node.args[0].type != "bool":
        return "constant", -args[0][1], [], False
    return node.op, node.value, args, node.observed


@may_refuse
def expression(data):
    """What parses can stand in a manifest, and the formula that a report shows for it means the same."""
    tree = parse_expression(text_of(data), "formula")
    stored = encode_canonical_json(tree.model_dump(exclude_defaults=True))
    assert Expression.model_validate(strict_json.parse(stored, allow_nan=False)) == tree
    node = checked(tree)
    again = unrefused(lambda: checked(parse_expression(formula(node), "formula")))
    assert meaning(again) == meaning(node), formula(node)
    return True


def expression_seeds():
    return encoded(
        "mean(x if b else -1.5e3) / (1 - x * -i)",
        "0 < x <= 1 and not (b or s not in ['a', \"b\"])",
        "observed(count(pass is not None)) + quantile(x, q=0.5) - last(i, 2)",
        "t >= '2026-01-01' or rank(comb(i, 2)) == coalesce(None, len(s), True)",
        "x ** 2",
    )
