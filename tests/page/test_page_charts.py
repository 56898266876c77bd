"""Charts, read back from the SVG against their own axes."""

import pytest
from page_support import BOARD, RUNS, drawings, examine, read_off, runs, words

from vac.page import render_page
from vac.page.error_bars import error_columns
from vac_verifier.budget import Budget


def test_excluded_runs_are_outages_and_never_scores(tmp_path):
    found = drawings(render_page(examine(tmp_path, runs(1, 1, 0.25, 1, 1)[::-1])))
    (score,), (answered,) = found["acc"], found["answered"]
    assert read_off(score, "counted", "y") == [
        pytest.approx([0.125, 0.25], abs=0.01),
        pytest.approx([0.5, 0.125], abs=0.01),
    ]
    assert read_off(score, "missed", "y", "circle") == []
    assert read_off(answered, "missed", "y", "circle") == [[0.25]]
    assert read_off(answered, "band", "x") == [[2, 2]]


@pytest.mark.parametrize(
    ("rule", "floor", "quantity", "level"),
    [
        ("answered < floor", 0.5, "answered", 0.5),
        ("answered < floor", 0.8, "answered", 0.8),
        ("acc is None or not floor <= answered", 0.3, "answered", 0.3),
        ("answered * 100 < floor", 40, "answered * 100", 40),
        ("answered > 2 * floor", 3, "answered", 6),
    ],
)
def test_floor_is_the_pinned_value_on_the_quantity_that_it_bounds(tmp_path, rule, floor, quantity, level):
    sources, tables = RUNS.replace("0.5", str(floor)), BOARD.replace("answered < floor", rule)
    found = drawings(render_page(examine(tmp_path, runs(1, 1, 0.25), tables, sources)))
    assert read_off(found[quantity][0], "floor", "y") == [[level, level]]
    assert read_off(found["acc"][0], "floor", "y") == []


def test_inherited_rule_gives_its_floor(tmp_path):
    tables = BOARD.replace("board", "marked").replace("by =", '[tables.board]\nfrom = "marked"\nby =')
    (answered,) = drawings(render_page(examine(tmp_path, runs(1, 0, 1), tables)))["answered"]
    assert read_off(answered, "floor", "y") == [[0.5, 0.5]]


def test_comparison_that_bounds_no_one_quantity_draws_no_floor(tmp_path):
    page = render_page(examine(tmp_path, runs(1, 0, 1), BOARD.replace("< floor", "< floor * acc")))
    assert '<g class="band">' in page
    assert '<g class="floor">' not in page


def test_each_card_has_its_own_groups_latest_runs(tmp_path):
    page = render_page(examine(tmp_path, runs(*[1] * 130, model="a") + runs(0.75, 0.25, model="b")))
    outage, long = drawings(page)["answered"]
    assert read_off(outage, "counted", "y", "circle") == [[0.75]]
    assert read_off(long, "counted", "x") == [list(range(10, 130))]
    assert "Only the latest 120 of 130 runs are drawn." in words(page)


@pytest.mark.parametrize("values", [[0, 0], [None, None], [1e308, -1e308], [5e-324, 1e-323], [10**400, 1]])
def test_extreme_values_are_drawn(tmp_path, values):
    rows = [row | {"acc": value} for row, value in zip(runs(1, 1), values, strict=True)]
    tables = BOARD.replace("mean(acc)", "last(acc)").replace("stderr(acc)", "first(acc)")
    (svg,) = drawings(render_page(examine(tmp_path, rows, tables)))["acc"]
    heights = [float(dot.get("cy")) for dot in svg.iter("circle")]
    assert len(heights) == 2 * (None not in values)
    assert all(0 <= height <= 88 for height in heights)


def test_chart_beyond_the_budget_is_left_out_in_words(tmp_path):
    assert "The runs are not drawn" in render_page(examine(tmp_path, runs(1, 1)), budget=Budget(steps=1))


def test_error_bar_spans_the_error_on_each_side(tmp_path):
    rows = [row | {"acc": value} for row, value in zip(runs(1, 1), [0.4, 0.8], strict=True)]
    (svg,) = drawings(render_page(examine(tmp_path, rows)))["score"]
    assert read_off(svg, "bar", "x") == [[0, 0.6]]
    assert set(*read_off(svg, "error", "x")) == {0.4, 0.8}


MODELS = """
[tables.models]
from = "runs"
by = ["model"]
columns = { n = "count()", p = "mean(acc)", e = "stderr(acc)", other = "mean(answered)" }
"""


@pytest.mark.parametrize(
    ("source", "score", "error", "paired"),
    [
        ("runs", "mean(acc)", "stderr(acc)", True),
        ("runs", "mean(acc)", "1.96 * stdev(acc) / sqrt(count())", True),
        ("runs", "mean(acc)", "stdev(acc)", True),
        ("runs", "100 * count(acc > 0.2) / count()", "stderr(acc > 0.2) * 100", True),
        ("runs", "mean(acc > 0.2)", "sqrt(score * (1 - score) / count())", True),
        ("runs", "mean(acc)", "stderr(answered)", False),
        ("runs", "max(acc)", "stderr(acc)", False),
        ("runs", "100 * mean(acc)", "stderr(acc)", False),
        ("runs", "mean(acc)", "100 * stderr(acc)", False),
        ("runs", "mean(acc)", "observed(stderr(acc))", False),
        ("models", "mean(p)", "sqrt(sum(e * e)) / count()", True),
        ("models", "sum(n * p) / sum(n)", "sqrt(sum(n * n * e * e)) / sum(n)", True),
        ("models", "sum(n * p) / sum(n)", "sqrt(sum(e * e)) / count()", False),
        ("models", "mean(other)", "sqrt(sum(e * e)) / count()", False),
        ("models", "mean(p)", "sqrt(sum(e * e))", False),
        ("models", "last(p)", "last(e)", True),
        ("models", "last(p)", "last(e, 2)", False),
    ],
)
def test_errors_are_paired_by_formula_whatever_their_names(tmp_path, source, score, error, paired):
    tables = f'{MODELS}[tables.board]\nfrom = "{source}"\nby = []\n' + 'order = "model"\n' * ("last" in score)
    tables += f'columns = {{ score = "{score}", score_stderr = "{error}" }}\n'
    plan = examine(tmp_path, runs(1, 0.5) + runs(1, 1, 0, model="n"), tables).plan
    assert error_columns(plan)["board"] == ({"score": "score_stderr"} if paired else {})
