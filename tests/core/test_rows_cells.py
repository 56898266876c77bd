"""From a raw value to a column's value: the steps of SPEC.md, "Rows", on the slow road and the fast one."""

import math
from decimal import Decimal
from fractions import Fraction

import pyarrow as pa
import pytest
from one_source import column, read, source

from support import jsonl
from vac_verifier.bundle.method import Dialect
from vac_verifier.column import Column
from vac_verifier.rows.cells import CellReader

DAY = 86_400 * 10**9
NOON = "1970-01-01T12:00:00Z"
COMMA = {"decimal": ",", "thousands": "."}


def cells(spec, raw, *, textual=False, **dialect):
    """The values, or else what is wrong with each, and whether Arrow did the work."""
    spec, faults = column(spec) if isinstance(spec, str) else spec, []
    reader = CellReader("x", spec, Dialect(file="f", **dialect), textual=textual)
    found = reader.many(raw, lambda _, invalid: faults.append(invalid.args))
    is_whole = isinstance(found, Column)
    return faults or (found if is_whole else Column.of(spec.value_type, found)).values(), is_whole


@pytest.mark.parametrize(
    ("spec", "text", "dialect", "value"),
    [
        ("int", "\u22121,234,567", {"thousands": ","}, -1_234_567),
        ("number", "1.234,5", COMMA, Fraction(2469, 2)),
        ("number", "1.000", COMMA, 1000),
        ("number", "1.000", {}, 1),
        ("number", " .5\u00a0", {}, Fraction(1, 2)),
        ("int", "1e2", {}, 100),
        ("int", "9007199254740993", {}, 2**53 + 1),
        ("number", "0" * 3999 + "7", {}, 7),
        ("int?", " ", {}, None),
        ("bool", "TRUE", {}, True),
        ("present", "\t", {}, False),
        ("present", "0", {}, True),
        (column("present", null=["N/A"]), "N/A", {}, False),
        (column("int", null=["7"]), "7", {}, None),
        (column("number", null=["7"]), "7", {}, None),
        (column("number", map={"7": 1}), "7", {}, 1),
        (column("int", map={"C": 5}), "true", {}, 1),
        (column("text", map={"a": "b"}), "a", {}, "b"),
        (column("time", map={"noon": NOON}), "noon", {}, DAY // 2),
        ("text", "1", {}, "1"),
        ("text", " a", {"trim": True}, "a"),
        ("text", " a", {"trim": False}, " a"),
        ("time", NOON, {}, DAY // 2),
        ("time", NOON, {"time_formats": {"x": "%d/%m/%Y"}}, DAY // 2),
        ("time", "02/01/1970", {"time_formats": {"x": "%d/%m/%Y"}}, DAY),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_the_text_of_a_cell(spec, text, dialect, value):
    for raw in ([text], pa.array([text])):
        assert cells(spec, raw, textual=True, **dialect)[0] == [value]


@pytest.mark.parametrize(
    ("spec", "text", "site"),
    [
        ("number", "0" * 4000 + "7", "cell-numeral"),
        ("number", "1e400", "cell-numeral"),
        ("number", "-1e400", "cell-numeral"),
        ("number", "1,5", "cell-numeral"),
        ("int", NOON, "cell-numeral"),
        ("int", "1.5", "cell-type"),
        ("int", "true", "cell-type"),
        ("bool", "yes", "cell-type"),
        ("bool", "1", "cell-type"),
        ("time", "1", "cell-time"),
        ("text", "a ", "cell-padded"),
        ("text", "", "cell-missing"),
        (column("text", map={"a": "b"}), "1", "cell-not-in-map"),
        (column("time", map={"noon": NOON}), NOON, "cell-not-in-map"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_text_that_is_refused(spec, text, site):
    for raw in ([text], pa.array([text])):
        assert [fault[0] for fault in cells(spec, raw, textual=True)[0]] == [site]


@pytest.mark.parametrize(
    ("spec", "raw", "value"),
    [
        ("bool", False, False),
        ("number", 0.25, Fraction(1, 4)),
        ("number", 2**53 + 1, 2**53 + 1),
        ("number", -(2**53) - 1, -(2**53) - 1),
        ("int", 1e23, 10**23),
        ("int", 3.0, 3),
        ("number", Decimal(2**53 + 1), 2**53 + 1),
        ("number", Decimal("0.5"), Fraction(1, 2)),
        (column("number", map={"C": 5}), True, 1),
        (column("number", null=["NaN"]), math.nan, None),
        (column("present", null=["-Infinity"]), -math.inf, False),
        ("present", 0, True),
        ("present", None, False),
        ("text", " a", " a"),
        ("text?", None, None),
    ],
)
def test_a_value_that_is_typed_already(spec, raw, value):
    assert cells(spec, [raw])[0] == cells(spec, pa.array([raw]))[0] == [value]
    assert cells(spec, [raw] * 300)[0] == [value] * 300


def test_minus_zero_is_the_same_key_as_zero():
    for copies in (1, 300):
        found = read({"f.jsonl": jsonl([{"x": 0.0}, {"x": -0.0}] * copies)}, source({"x": "number"}))
        assert len(found.rows.frame.columns["x"].codes()[0].unique()) == 1


@pytest.mark.parametrize(
    ("bounds", "good", "bad", "site", "problem"),
    [
        ({"min": "0.1"}, 0.1, 0.09, "cell-below-min", "is 0.09, below its `min` of 0.1"),
        ({"max": "0.1"}, 0.1, 0.11, "cell-above-max", "is 0.11, above its `max` of 0.1"),
        ({"one_of": [1, 3]}, 1.0, 2.0, "cell-not-one-of", "is 2, which its `one_of` lacks"),
    ],
)
def test_bounds_include_their_ends(bounds, good, bad, site, problem):
    spec, last = column("number", **bounds), 3.0 if "one_of" in bounds else good
    for hold in (list, pa.array):
        assert cells(spec, hold([good]))[0] == [Fraction(str(good))]
        assert cells(spec, hold([good, bad, last]))[0] == [(site, problem, "")]


def test_text_is_bounded_too():
    assert cells(column("text", one_of=["a"]), pa.array(["a", "a"])) == (["a", "a"], True)
    assert [fault[0] for fault in cells(column("text", one_of=["a"]), pa.array(["a", "b"]))[0]] == ["cell-not-one-of"]


@pytest.mark.parametrize(
    ("kind", "ticks", "nanoseconds"),
    [
        (pa.timestamp("ns"), 7, 7),
        (pa.timestamp("us"), 7, 7_000),
        (pa.timestamp("ms"), 7, 7_000_000),
        (pa.timestamp("s"), 7, 7_000_000_000),
        (pa.date32(), 7, 7 * DAY),
        (pa.date64(), 86_400_000, DAY),
    ],
    ids=str,
)
def test_each_unit_of_time(kind, ticks, nanoseconds):
    moments = pa.array([ticks, None], kind)
    assert cells("time?", moments) == ([nanoseconds, None], True)
    assert cells("time?", pa.DictionaryArray.from_arrays([1, 0, None], moments)) == ([None, nanoseconds, None], False)


@pytest.mark.parametrize(
    ("type_", "raw", "shown"),
    [
        ("int", ["1"], 'the text "1"'),
        ("number", pa.array(["1"]), 'the text "1"'),
        ("int", [True] * 300, "true"),
        ("int", [1] * 300 + [True], "true"),
        ("bool", [1] * 300, "1"),
        ("int", [[1]], "an array"),
        ("int", [{}], "a map"),
        ("int", pa.array([[1]]), "an array or a map"),
        ("int", pa.array([1], pa.duration("s")), "a duration[s]"),
        ("int", pa.array([1], pa.timestamp("s")), "1970-01-01T00:00:01Z"),
        ("time", pa.array([2**31 - 1], pa.date32()), "outside the years 1 to 9999"),
    ],
)
def test_a_value_of_another_type_is_shown(type_, raw, shown):
    assert set(cells(type_, raw)[0]) == {("cell-type", f"is {shown}, not of type {type_}", "")}


def test_a_child_element_gets_a_hint():
    assert cells("int", [[{}]], textual=True)[0][0][2] == 'The text of a child element is at `row.NAME[0]["#text"]`.'


@pytest.mark.parametrize(
    ("type_", "raw", "value"),
    [("bool", True, True), ("int", 1, 1), ("number", 1.0, 1), ("text", "a", "a"), ("present", 1, True)],
)
def test_many_values_go_to_arrow_and_few_do_not(type_, raw, value):
    assert cells(type_, [raw] * 255) == ([value] * 255, False)
    assert cells(type_, [raw] * 256) == ([value] * 256, True)


@pytest.mark.parametrize(
    ("spec", "texts", "values"),
    [
        ("number?", ["0" * 3999 + "1", "2e0", None], [1, 2, None]),
        ("time", [NOON], [DAY // 2]),
        ("text", ["a", "b", "a"], ["a", "b", "a"]),
        (column("number", min=1), ["1"], [1]),
    ],
)
def test_ordinary_text_is_not_read_cell_by_cell(spec, texts, values, monkeypatch):
    one = CellReader.one
    monkeypatch.setattr(CellReader, "one", lambda self, raw: pytest.fail(raw) if raw else one(self, raw))
    assert cells(spec, pa.array(texts), textual=True) == (values, True)


def test_nulls_among_texts_that_are_read_once_each():
    assert cells("int?", pa.array(["1", None, "2", "1"]), textual=True) == ([1, None, 2, 1], True)
    assert cells("present", pa.array(["a", None]), textual=True) == ([True, False], True)
    assert [fault[0] for fault in cells("int", pa.array([1, None]))[0]] == ["cell-missing"]


def test_separators_count_in_the_length_of_a_numeral():
    groups = ",000" * 999
    assert cells("int", ["+100" + groups], textual=True, thousands=",")[0] == [10**2999]
    assert cells("int", ["1,000" + groups], textual=True, thousands=",")[0][0][0] == "cell-numeral"


def test_whole_numbers_among_fractions_go_to_arrow():
    assert cells("number", [1, 0.5] * 128) == ([1, Fraction(1, 2)] * 128, True)


def test_too_long_a_numeral_is_refused_among_short_ones():
    assert [fault[0] for fault in cells("number", pa.array(["1", "0" * 4001]), textual=True)[0]] == ["cell-numeral"]
