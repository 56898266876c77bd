"""SPEC.md, section 5: what a method may say, and how its formulas are printed."""

import ast
from itertools import product

import pytest
from snapshots import Snapshots

import vac
from refusals.case import BOARD, both, formula, one_source, put, tree
from support import sites
from vac_verifier.bundle.method import Expression
from vac_verifier.derive import formulas
from vac_verifier.derive.expressions import OPERATIONS, Node, is_operation

ARGUMENTS = {
    "count observed": [0, 1],
    "neg abs floor sqrt exp ln len not is_null rank count_distinct sum mean min max median stdev pstdev stderr": [1],
    "first last": [1, 2],
    "add sub mul div comb in eq ne lt le gt ge quantile": [2],
    "if": [3],
    "and or coalesce": [2, 3, 4],
    "unknown": [],
}


def test_the_number_of_arguments_of_each_operation():
    expected, leaf = {op: sizes for ops, sizes in ARGUMENTS.items() for op in ops.split()}, Expression(op="count")
    takes = {
        op: [n for n in range(5) if is_operation(Expression(op=op, args=[leaf] * n))] for op in [*OPERATIONS, "unknown"]
    }
    assert takes == expected


def with_rule(text):
    return put("method.tables.board.require", {"rule": tree(text)})


WALKED = one_source("s.json", '{"a": {"a": {"x": 1}, "x": 1}}', settings='rows = "doc[k]"')
BRACKET, BOUND = {"op": "map", "arg": "k"}, {"op": "bound", "arg": "k"}
ROSTER = put("method.sources.runs.roster", {"of": "models", "on": ["model"]})
JUDGED = {
    "a list after in": (BOARD, with_rule("t in [1, 2]"), None),
    "a list before in": (BOARD, with_rule("[1] in [1, 2]"), "expression-type"),
    "the length of a list": (BOARD, with_rule("len([1, 2]) == 2"), None),
    "the length of a number": (BOARD, with_rule("len(t) == 2"), "expression-type"),
    "a test that is a number": (BOARD, with_rule("True if t else True"), "expression-type"),
    "text that could be a time": (BOARD, with_rule("model != '2026-03-04'"), None),
    "a share below nothing": (BOARD, formula("quantile(acc, -0.5)"), "aggregate-setting"),
    "a share from the input": (BOARD, formula("quantile(acc, rel)"), "name-needs-aggregate"),
    "a column named as the input that it reads": (
        BOARD,
        both(formula("acc"), put("method.tables.board.columns.0.name", "acc")),
        "name-needs-aggregate",
    ),
    "a roster of the only other source": (BOARD, ROSTER, None),
    "a roster of another type": (
        BOARD,
        both(ROSTER, put("method.sources.models.columns.model.type", "int")),
        "match-types",
    ),
    "a bracket that a column follows": (
        WALKED,
        put("method.sources.s.columns.x.at", [BOUND, {"op": "key", "arg": "x"}]),
        None,
    ),
    "a bracket that the rows follow": (WALKED, put("method.sources.s.rows", [BRACKET, BOUND]), "bracket-unbound"),
    "a bracket that a column walks again": (WALKED, put("method.sources.s.columns.x.at", [BRACKET]), "bracket-unbound"),
}


@pytest.mark.parametrize("name", JUDGED)
def test_what_a_method_may_say(name, tmp_path):
    project, change, site = JUDGED[name]
    change(bundle := project.bundle(tmp_path))
    assert sites(vac.verify(bundle)) == {site} - {None}


def test_labels_are_published_in_the_order_of_the_first_pattern(tmp_path):
    project = one_source("p_q.json", '{"x": 1}').but('"p_q.json"', '["{b}_{a}.json", "{a}-{b}.json"]')
    project = project.but('by = []\ncolumns.n = "count()"', "", files={"r-s.json": '{"x": 2}'})
    assert [*vac.verify(project.bundle(tmp_path)).tables["t"][0]] == ["@file", "@row", "b", "a", "x"]


SPELLED = {
    "if": "{1} if {0} else {2}",
    "not": "not {0}",
    "is_null": "{0} is None",
    "neg": "-{0}",
    "abs": "abs({0})",
    **{
        op: f"{{0}} {sign} {{1}}"
        for op, sign in zip("or and lt in add sub mul div".split(), "or and < in + - * /".split(), strict=True)  # noqa: SIM905
    },
}
PRINTED = Snapshots("formulas")


def applied(op, inner=None, place=None):
    """A node, and its text with every bracket."""
    args = [(Node("column", "int", value=name), name) for name in "abc"[: SPELLED[op].count("{")]]
    if inner:
        args[place] = applied(inner)
    return Node(op, "int", tuple(node for node, _ in args)), SPELLED[op].format(*(f"({text})" for _, text in args))


@pytest.mark.parametrize("op", SPELLED)
def test_a_printed_formula_reads_as_it_is_computed(op):
    printed = []
    for inner, place in product(SPELLED, range(SPELLED[op].count("{"))):
        node, bracketed = applied(op, inner, place)
        printed.append(formulas.formula(node))
        # Python flattens `a or b or c`, which means the same.
        if not (op == inner and op in ("or", "and")):
            assert ast.dump(ast.parse(printed[-1])) == ast.dump(ast.parse(bracketed))
    PRINTED.check(op, printed=printed)
