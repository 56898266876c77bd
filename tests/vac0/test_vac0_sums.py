"""Both of Python's answers for a float sum are right, on either Python."""

import random
import sys

import pytest

from vac.vac0.sums import compensated_sum, plain_sum
from vac0.builders import rows


@pytest.mark.parametrize(("total", "verified"), [(0.9999999999999999, True), (1.0, True), (1.0000000000000002, False)])
def test_ten_tenths(tmp_path, total, verified):
    edits = {"run.json/cases": [{"passed": True, "score": 0.1}] * 10, "summary": {"total": total}}
    report = rows().edit(edits | {"check/expect": {"total": total, "best": 0.1}}).verify(tmp_path)
    assert [refusal.site for refusal in report.refusals] == ["vac0-expect-value", "vac0-summary-value"] * (not verified)
    assert not any("Several values" in note for note in report.not_verified)


def test_the_two_sums_part_ways_where_they_should():
    assert (plain_sum([1.0, 1e100, 1.0, -1e100]), compensated_sum([1.0, 1e100, 1.0, -1e100])) == (0.0, 2.0)
    assert plain_sum([2**53, 1, 1]) == compensated_sum([2**53, 1, 1]) == 2**53 + 2


def test_one_of_them_is_this_pythons_own():
    chance, own = random.Random(0), compensated_sum if sys.version_info >= (3, 12) else plain_sum
    # From 3.14 the integers among floats are compensated too.
    share_of_integers = 0.3 * (sys.version_info < (3, 14))
    for _ in range(2000):
        numbers = [chance.randrange(9) if chance.random() < share_of_integers else chance.random() for _ in range(12)]
        assert own(numbers) == sum(numbers)
