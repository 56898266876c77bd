"""How single values are read and written: SPEC.md, section 6."""

import calendar
from datetime import datetime
from decimal import Decimal
from fractions import Fraction

import pytest

from vac_verifier.values import TIMES, exact, instant, read_time, shorten, write


@pytest.mark.parametrize(
    ("number", "meant"), [(0.1, Fraction(1, 10)), (0.5, Fraction(1, 2)), (3.0, 3), (-0.0, 0), (Decimal("2.00"), 2)]
)
def test_a_float_stands_for_its_shortest_decimal_and_a_whole_one_for_an_integer(number, meant):
    assert (exact(number), type(exact(number))) == (meant, type(meant))


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (None, None),
        (9_007_199_254_740_991, 9_007_199_254_740_991),
        (9_007_199_254_740_992, "9007199254740992"),
        (-9_007_199_254_740_992, "-9007199254740992"),
        (Fraction(1, 2), "0.5"),
        (Fraction(2, 3), "0.66666666666666667"),
        (Fraction("0.100000000000000005"), "0.1"),
        (Fraction("0.100000000000000015"), "0.10000000000000002"),
    ],
)
def test_a_number_is_written_as_an_integer_below_2_to_the_53_or_else_as_text(value, written):
    assert write(value, "number") == written


@pytest.mark.parametrize(
    ("text", "nanoseconds"),
    [
        ("1970-01-01T00:00:00Z", 0),
        ("1970-01-01T00:00:01.5Z", 1_500_000_000),
        ("1969-12-31T23:59:59.999999999Z", -1),
        ("2001-09-09T01:46:40.000000001Z", 10**18 + 1),
    ],
)
def test_a_time_is_its_nanoseconds_since_1970(text, nanoseconds):
    assert (read_time(text), write(nanoseconds, "time")) == (nanoseconds, text)


def test_a_moment_with_no_zone_is_in_utc_and_keeps_its_microseconds():
    assert instant(datetime(1970, 1, 1, microsecond=1)) == 1000


def test_times_lie_in_the_years_1_to_9999():
    first, last = (calendar.timegm(moment.timetuple()) * 10**9 for moment in (datetime.min, datetime.max))
    assert (TIMES[0], TIMES[-1]) == (first, last + 999_999_999)
    assert [write(TIMES[end], "time") for end in (0, -1)] == ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999Z"]


def test_a_message_shows_120_characters_of_a_text():
    assert shorten("x" * 120) == "x" * 120
    assert shorten("x" * 121) == "x" * 120 + "…"
