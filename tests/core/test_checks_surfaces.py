"""SPEC.md, section 11: where an occurrence is found, when a number agrees, and what is said of the rest."""

from fractions import Fraction

import pytest
from small_projects import computing, table_over

import vac
from refusals.case import BOARD, both, pin, put
from refusals.surfaces import FLOOR, PAGE, ROWS, SUMMARY
from support import sites
from vac_verifier.budget import Budget, Meter
from vac_verifier.checks.comparator import Shown, agrees
from vac_verifier.checks.matching import Matcher
from vac_verifier.checks.templates import Slot

N, TEXT = Slot("{n}", "n", "number"), Slot("{text}", "text", "text")


def found(template, line, null=None):
    occurrences = Matcher(template, null).search(line.encode(), "utf-8", Meter(Budget()), "")
    return [[(text, start) for _, text, start in each] for _, each in occurrences]


@pytest.mark.parametrize(
    ("template", "line", "expected"),
    [
        (["| is ", N, "|"], "|is 5|", [[("5", 4)]]),
        (["| is ", N], "|is 5", [[("5", 4)]]),
        (["|", N, " up |"], "|5 up|", [[("5", 1)]]),
        ([N, " up |"], "5 up|", [[("5", 0)]]),
        ([N, ",", N], "1,234", [[("1", 0), ("234", 2)]]),
        ([N, ","], "1,234, and", [[("1,234", 0)]]),
        (["a ", N, ","], "a 1,234, and", [[("1,234", 2)]]),
        (["a ", N, ",", N], "a 1,234", [[("1", 2), ("234", 4)]]),
        (["a ", N], "a 5%", [[("5%", 2)]]),
        (["a ", N, "%"], "a 5%", [[("5", 2)]]),
        (["a|b|c|d|", N], "a|b|c|d|5", [[("5", 8)]]),
        (["a:", TEXT, ";"], "a:  b;", [[("b", 4)]]),
        ([N], "5-3", [[("5", 0)], [("3", 2)]]),
        ([TEXT], "a", [[("a", 0)]]),
        ([TEXT], "a|", [[("a", 0)]]),
        ([Slot("{_}", "_", "text")], "ab", [[("", 0)], [("", 1)]]),
        (["a|", N], "x|a|5", [[("5", 4)]]),
    ],
)
def test_what_is_found_and_where_it_starts(template, line, expected):
    assert found(template, line) == expected


def test_one_digit_occurrences_may_follow_each_other_at_once():
    assert found([Slot("{n}", "n", "int")], "a|5", "-") == [[("5", 2)]]
    assert found([N], "??", "?") == [[(None, 0)], [(None, 1)]]


def test_where_a_null_starts():
    assert found(["| ", N, " pts |"], "ab|  - |", "-") == [[(None, 5)]]
    assert found(["is ", N], "it is n/a", "n/a") == [[(None, 6)]]


@pytest.mark.parametrize(
    ("slot", "shown", "exact", "expected"),
    [
        (N, "0.5000000005", "0.5", True),
        (N, "0.50000000050001", "0.5", False),
        (N, "10000000001", "10000000000", False),
        (N, "10000000000.5", "10000000000", True),
        (Slot("", "", "number", places=0), "1", "0.6", True),
        (Slot("", "", "number", places=0), "0.123451", "0.1234516", False),
        (Slot("", "", "number", places=0), "0.1234501", "0.123454", True),
        (Slot("", "", "number", places=0), "1e-10", "6e-10", True),
        (Slot("", "", "number", places=0), "1e-10", "6.1e-10", False),
        (Slot("", "", "number", places=0, percent=True), "0.125", "0.126", False),
    ],
)
def test_agreement(slot, shown, exact, expected):
    assert agrees(Shown(slot, Fraction(shown), shown), Fraction(exact)) is expected


def after(project, change, tmp_path, **options):
    change(bundle := project.bundle(tmp_path))
    return vac.verify(bundle, **options)


def notes(report):
    assert report, report.refusals
    return report.not_verified[2:]


def test_as_many_rows_may_be_shown_as_the_limit_says(tmp_path):
    bundle = FLOOR.but(files={"a.py": "F = 0.5\n" * 3}).bundle(tmp_path)
    assert [sites(vac.verify(bundle, budget=Budget(published_rows=n))) for n in (3, 2)] == [
        set(),
        {"limit-published-rows"},
    ]


@pytest.mark.parametrize("count", [10, 11])
def test_ten_lines_that_look_like_rows_are_named(count, tmp_path):
    page = "heading\n| a | 62.5% |\nbetween\n| b | 25.0% |\nwords\n| no | digit |\n" + "| c | about 9 |\n" * count
    lines = ", ".join(map(str, range(7, 17))) + ", …" * (count - 10)
    expected = f"a.md: lines like the checked rows, but unlike the template: {lines}."
    assert notes(after(ROWS, pin("a.md", page), tmp_path)) == [expected]


def test_single_values_may_have_a_line_each(tmp_path):
    surfaces = "".join(f'[[surfaces]]\nfiles = "a.md"\ntext = "| {name} | {{floor}} |"\n' for name in "ab")
    project = BOARD.but(add=surfaces, files={"a.md": "| a | 0.5 |\n| b | 0.5 |\n| c | 0.9 |\n"})
    expected = "a.md: lines like the checked rows, but unlike the template: 3."
    assert notes(vac.verify(project.bundle(tmp_path))) == [expected]


def test_a_true_value_beside_it_does_not_hide_what_looks_like_a_row(tmp_path):
    surface = '[[surfaces]]\nfiles = "a.md"\ntext = "floor {floor}"\n'
    project = ROWS.but(add=surface, files={"a.md": PAGE + "| c | about 99%, floor 0.5 |\n"})
    expected = "a.md: lines like the checked rows, but unlike the template: 3."
    assert notes(vac.verify(project.bundle(tmp_path))) == [expected]


def test_three_skipped_texts_are_quoted(tmp_path):
    change = both(
        put("method.surfaces.0.text", "F{_} = {floor}"), pin("a.py", "".join(f"F{c} = 0.5\n" for c in "abcd"))
    )
    assert notes(after(FLOOR, change, tmp_path)) == ['a.py: 4 texts that `{_}` skips, such as "a", "b", "c".']


def test_a_long_excuse_is_cut(tmp_path):
    change = both(put("method.surfaces.0.partial", "x" * 300), pin("a.md", PAGE + "| c | 1.0% |"))
    assert notes(after(ROWS, change, tmp_path)) == [f"a.md:3 shows model=c, which is not derived: {'x' * 200}…"]


def test_of_a_summary_only_declared_columns_are_listed_as_uncompared(tmp_path):
    project = SUMMARY.but('"own.csv"', '"{label}n.csv"').but('from = "own"', 'from = "kept"')
    project = project.but(add='[tables.kept]\nfrom = "own"\ncolumns.twice = "2 * score"\n')
    expected = "`kept.twice` is in the publisher's summary, but nothing derives it."
    assert notes(vac.verify(project.bundle(tmp_path))) == [expected]


def test_a_row_is_identified_by_its_text_and_the_rest_of_its_key_is_compared(tmp_path):
    surface = '[[surfaces]]\nfiles = "a.md"\ntable = "t"\ntext = "| {name} | {n} | {c0} |"'
    table = computing("count()", by='by = ["name", "n"]')
    project = table_over([{"name": "a"}], {"name": "text"}, table, more=surface).but(files={"a.md": "| a | 0 | 1 |"})
    assert sites(after(project, pin("a.md", "| a | 7 | 1 |"), tmp_path)) == {"cell-differs"}


def test_a_format_with_no_places_has_six(tmp_path):
    assert after(BOARD, put("claim.statement", "{floor:f}"), tmp_path).claim.statement == "0.500000"


@pytest.mark.parametrize(("text", "expected"), [("Top{floor}", set()), ("Top1{floor}", {"claim-numeral"})])
def test_no_digit_may_run_into_a_placeholder(text, expected, tmp_path):
    assert sites(after(BOARD, put("claim.statement", text), tmp_path)) == expected


@pytest.mark.parametrize(("before", "is_hinted"), [(199, True), (200, False)])
def test_a_hint_searches_two_hundred_names(before, is_hinted, tmp_path):
    values = {f"a{n:03}": {"type": "int", "value": 1} for n in range(before - 1)} | {
        "floor": {"type": "int", "value": 1}
    }
    change = both(put("method.values", values | {"wanted": values["floor"]}), put("claim.statement", "{wantid}"))
    (refusal,) = (each for each in after(BOARD, change, tmp_path).refusals if each.site == "placeholder-unknown")
    assert (refusal.hint == "Did you mean `wanted`?") is is_hinted
