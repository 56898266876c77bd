"""What deriving and comparing are charged. That also shows which rows Python has to visit, and which Arrow does."""

import pytest
from small_projects import computing, table_over
from snapshots import Snapshots, charges

import vac
from refusals.case import BOARD

CHARGES = Snapshots("derive_charges")
TYPES = {"g": "int", "x": "number", "y": "number", "z": "number?", "w": "text", "v": "text", "none": "text?"}
ROWS = [
    {"g": n % 8, "x": n / 7, "y": n % 3 / 4, "z": None if n % 5 else n / 9, "w": "w" * (n % 2 * 700), "v": "v"}
    for n in range(256)
]


def many(text):
    """So many comparisons of text that each byte of the longest shows."""
    return "count(" + " or ".join([text] * 256) + ")"


FORMULAS = [
    *(f"count({test})" for test in ("x > 0.5", "0.5 < x", "x > y", "n > x", "n > g", "x > 1 + y", "1 + y < x")),
    *(f"count(n < {bound})" for bound in (2**63 - 1, 2**63)),
    f"count(x < {2**53 + 1})",
    f"count({2**53 + 1} > x)",
    "count(z is None)",
    "count(z + 1 is None)",
    "count(coalesce(z, 0.5) > x)",
    "count(coalesce(z, 0.5) > 0.25)",
    "sum(coalesce(z, 0.5))",
    "sum(coalesce(z, 1 + x))",
    "sum(x if n > 3 else y)",
    "sum(x if 2 * n > 3 else y)",
    "sum(n if n > 3 else g)",
    *(f"max({function}(g + 1))" for function in ("sqrt", "exp", "ln")),
    "stdev(x)",
    "sum(x * x / (1 + n))",
    "max(x / 3)",
    "count(len(w) > len(v))",
    "count(w in ['a', 'bc'])",
    "count(w != 'some text')",
    many("w == v"),
    many("'a' == 'b'"),
    many("'a' == 'b'").replace("(", "(2 * g == 1 or "),
    many("coalesce(none, '') == 'a'"),
]
LOOKUP = '[tables.u]\nfrom = "s"\nby = ["g"]\ncolumns.size = "count()"'
RULE = 'exclude.odd = { when = "g == 1", reason = "They are odd." }\n'
PAGE = "".join(f"| a \t 62.5% | {'|' * 90}{'.' * 900}\r| b \t 25.0% |\n" for _ in range(4)) + "x" * 5000
PROJECTS = {
    **{text[:40]: table_over(ROWS, TYPES, computing(text)) for text in FORMULAS},
    "groups": table_over(ROWS, TYPES, RULE + computing("stdev(x)", "mean(x)", by='by = ["g", "v", "none"]')),
    "all that sums give": table_over(
        ROWS, TYPES, computing(*(f"{op}(2 * n > g)" for op in ("count", "sum", "mean", "stdev", "pstdev", "stderr")))
    ),
    "many rows": table_over(ROWS * 16, TYPES, computing("max(g + 1)")),
    "lookup": table_over(ROWS, TYPES, 'lookup = { from = "u", on = ["g"] }\n' + computing("sum(size)"), more=LOOKUP),
    "inherited rules and values": table_over(
        ROWS, TYPES, RULE, more='[tables.u]\nfrom = "t"\n[values]\none = 1\ntwo = 2\nthree = 3'
    ),
    "a wide range in a glob": BOARD.but('"runs.jsonl"', '"run[s-\u4000].jsonl"'),
    "a text surface": BOARD.but(
        add='[[surfaces]]\nfiles = "a.md"\ntable = "board"\ntext = "| {model} \\t {score:.1%} |"\nnull = "n/a"',
        files={"a.md": PAGE},
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_charges(name, tmp_path):
    bundle = PROJECTS[name].bundle(tmp_path)
    with charges() as totals:
        assert vac.verify(bundle)
    CHARGES.check(name, **totals)


def test_the_charge_for_history(tmp_path):
    bundle = PROJECTS["stdev(x)"].bundle(tmp_path)
    with charges() as alone:
        assert vac.verify(bundle)
    with charges() as both:
        assert vac.verify(bundle, since=bundle)
    assert both["steps"] - 2 * alone["steps"] == len(ROWS) * (1 + len(TYPES)) // 4


def test_a_bundler_needs_no_more_than_a_reader(tmp_path):
    bundle = BOARD.bundle(tmp_path / "bundle")
    with charges() as totals:
        assert vac.verify(bundle)
    budget = vac.Budget(expression_nodes=totals["expression_nodes"])
    with charges() as bundling:
        assert vac.bundle(BOARD.write(tmp_path / "project"), check=True, budget=budget)
    # Its check replays the rehearsal's charge once, and is not run a second time.
    assert bundling["rows"] == 2 * totals["rows"]
