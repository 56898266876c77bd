"""SPEC.md, section 6, at the edges of its precisions and limits."""

from decimal import Decimal
from fractions import Fraction
from unittest import mock

import pyarrow as pa
import pytest
from small_projects import computing, table_over

import vac
from support import sites
from vac_verifier.arrays import INT32, array
from vac_verifier.budget import Budget, Meter
from vac_verifier.column import Column
from vac_verifier.derive import sums
from vac_verifier.derive.arithmetic import Arithmetic, sums_of
from vac_verifier.refusals import OverBudget


def arithmetic(**limits):
    return Arithmetic(Meter(Budget(**limits)), "")


def steps_of(work):
    work(Arithmetic(meter := Meter(Budget()), ""))
    return meter.spent["steps"]


def test_a_root_has_fifty_digits():
    assert arithmetic().sqrt(2) == Fraction("1.4142135623730950488016887242096980785696718753769")
    assert arithmetic().sqrt(3) == Fraction("1.7320508075688772935274463415058723669428052538104")


def test_an_argument_has_a_hundred_digits():
    assert arithmetic().ln(1 + Fraction(1, 10**99)) == Fraction(1, 10**99)
    assert arithmetic().ln(1 + Fraction(1, 10**100)) == 0


@pytest.mark.parametrize("other", [10**1000 - 1, 10**1000])
def test_terms_are_rounded_from_a_common_denominator_of_1001_digits(other):
    terms = [([10**60 + 1], [other], [1])]
    common, total, squares = sums_of(lambda: terms, squared=False)
    assert (Fraction(total, common) == Fraction(10**60 + 1, other), squares) == (other < 10**1000, 0)


@pytest.mark.parametrize(
    ("number", "steps"), [(2**1022, 0), (2**1023, 1), (Fraction(2**1535 + 1, 2**1535), 9), (2**3069, 4)]
)
def test_a_long_number_costs_the_square_of_its_kibibits(number, steps):
    assert steps_of(lambda each: each.bounded(number)) == steps


@pytest.mark.parametrize(("n", "k", "steps"), [(30, 4, 4), (30, 25, 5), (30, 30, 0), (3, 9, 0)])
def test_comb_costs_its_multiplications(n, k, steps):
    assert steps_of(lambda each: each.comb(n, k)) == steps


def test_limits_hold_for_denominators_and_fractions():
    assert arithmetic(digits=3).div(1, 999) == Fraction(1, 999)
    assert arithmetic(exp=2).exp(2) > 7
    with pytest.raises(OverBudget, match="limit-digits"):
        arithmetic(digits=3).div(1, 1000)
    with pytest.raises(OverBudget, match="limit-exp"):
        arithmetic(exp=2).exp(Fraction(21, 10))


def summed(type_, values, *, squared):
    """The sums, and the values that were left to Python."""
    with mock.patch.object(sums, "_of_distinct", wraps=sums._of_distinct) as slow:  # noqa: SLF001
        ids = array([0] * len(values), INT32)
        ((common, total, squares),) = sums.column_sums(Column.of(type_, values), ids, 1, squared=squared)
    exact = [Fraction(Decimal(repr(value))) for value in values]
    assert Fraction(total, common) == sum(exact)
    assert not squared or Fraction(squares, common**2) == sum(value**2 for value in exact)
    return [value for call in slow.call_args_list for value in call.args[0].data.to_pylist()]


def test_arrow_adds_the_floats_that_fit_its_decimals():
    within = [0.0, 1e-8, 1.2345678901234567e-8, 0.5, 999999999.9999999, -999999999.5]
    beyond = [9.999999999999999e-9, 1e9, -1e9, 5e-324]
    assert summed("number", within + beyond, squared=True) == beyond


@pytest.mark.parametrize(
    ("values", "squared", "fits"),
    [
        ([2**62 - 1, 0], False, True),
        ([2**62, 0], False, False),
        ([0, -(2**62)], False, False),
        ([2**31 - 1, 1], True, True),
        ([2**31, 1], True, False),
    ],
)
def test_arrow_adds_the_integers_that_cannot_overflow(values, squared, fits):
    assert summed("int", values, squared=squared) == ([] if fits else values)


def test_a_sum_over_blocks_computes_each_block_once(monkeypatch):
    monkeypatch.setattr(sums, "_BLOCK", 4)
    ids, asked = array([0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 2], INT32), []

    def terms(rows):
        asked.append(rows.to_pylist())
        return rows.to_pylist(), [1] * len(rows), [1] * len(rows)

    assert sums._in_python(terms, ids, 3, squared=False) == [(1, 3, 0), (1, 42, 0), (1, 10, 0)]  # noqa: SLF001
    assert asked == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10]]


def test_floats_in_very_many_groups_leave_each_slice_few_sums(monkeypatch):
    monkeypatch.setattr(sums, "_SLICE", 4)

    def most_groups_in_a_slice(groups):
        ids = array([*range(groups)] * 4, INT32)
        with mock.patch.object(sums, "by_id", wraps=sums.by_id) as by_id:
            found = sums.column_sums(Column("number", pa.repeat(0.5, len(ids))), ids, groups, squared=False)
        assert [Fraction(total, common) for common, total, _ in found] == [2] * groups
        return max(len(call.args[0]["id"].unique()) for call in by_id.call_args_list)

    assert (most_groups_in_a_slice(4), most_groups_in_a_slice(5)) == (4, 1)


SIGNED = [{"x": x, "b": x > 0} for x in (-1.5, 2.25, -4.0, 8.5)]


@pytest.mark.parametrize(
    ("formulas", "expected"),
    [
        (["sum(-x)", "sum(abs(x))", "sum(x * b)"], ["-5.25", "16.25", "10.75"]),
        (["sum(2 * x)", "quantile(2 * x, 1)"], ["10.5", 17]),
        (["max(coalesce(b, n, x))", "count(len([7, 7]) == n)", "count(x in [2.25, 1])"], [1, 1, 1]),
        (["count(coalesce(None, 2 * x) > 0)", "count(2 * x is None)"], [2, 0]),
    ],
)
def test_worked_results(formulas, expected, tmp_path):
    project = table_over(SIGNED, {"x": "number", "b": "bool"}, computing(*formulas))
    assert [*vac.verify(project.bundle(tmp_path)).tables["t"][0].values()] == expected


def test_the_sum_of_no_rows_is_null_and_the_latest_row_shows_what_last_reads(tmp_path):
    table = 'order = "n"\nexclude.all = { when = "n == n", reason = "None counts." }\n'
    report = vac.verify(
        table_over([{"x": 3}], {"x": "int"}, table + computing("last(x, 2)", "sum(n)")).bundle(tmp_path)
    )
    assert report.tables["t"] == [{"c0": None, "c1": None}]
    assert report.ledger.tables["t"].groups[0].latest.row == {"n": 0, "x": 3}


def refusals_of(project, tmp_path, **limits):
    report = vac.bundle(project.write(tmp_path), check=True, budget=Budget(**limits))
    assert sites(report) <= {"null-in-aggregate", "null-in-condition"}
    return report


def test_a_thousand_groups_with_a_null_have_a_row_named(tmp_path):
    project = table_over([{}] * 1001, {"x": "int?"}, computing("sum(x)", by='by = ["n"]'))
    named = ["such as" in refusal.message for refusal in refusals_of(project, tmp_path, refusals=2000).refusals]
    assert named == [True] * 1000 + [False]


@pytest.mark.parametrize("listed", [1, 10])
def test_a_column_that_reads_a_refused_one_is_not_refused_too(listed, tmp_path):
    table = computing("sum(x)", "max(x)", "min(x)", "1 if c2 > 0 else 0", "count() + 1", "1 if c4 > 0 else 0")
    report = refusals_of(table_over([{}], {"x": "int?"}, table), tmp_path, refusals=listed)
    assert len(report.refusals) + report.unlisted_refusals == 3


def test_progress_names_each_table_and_formula_with_no_size_where_none_is_known(tmp_path):
    bundle, seen = table_over(SIGNED, {"x": "number"}, computing("sum(2 * x)")).bundle(tmp_path), []
    assert vac.verify(bundle, progress=lambda *told: seen.append(told))
    assert [each for each in seen if each[0].startswith("tables")] == [
        ("tables.t", 0, 0),
        ("tables.t.columns.c0", 0, 0),
    ]
