"""Work in order: on which threads it runs, and how many items are held at once."""

import threading
from unittest import mock

import pytest

from vac_verifier.parallel import in_order


def cores(count):
    return mock.patch("pyarrow.cpu_count", return_value=count)


@pytest.mark.parametrize(
    ("count", "items", "is_here"), [(1, 5, True), (4, 1, True), (2, 2, False), (4, 2, False), (4, 5, False)]
)
def test_threads_start_only_for_several_items_on_several_cores(count, items, is_here):
    with cores(count):
        threads = list(in_order(lambda _: threading.current_thread(), range(items)))
    assert [thread is threading.current_thread() for thread in threads] == [is_here] * items


@pytest.mark.parametrize(("count", "most"), [(1, 2), (2, 5), (3, 7), (8, 17), (64, 17)])
def test_two_items_wait_for_each_of_at_most_eight_threads(count, most):
    made = []
    items = (made.append(number) or number for number in range(50))
    with cores(count):
        seen = [(result, len(made) - done) for done, result in enumerate(in_order(str, items))]
    assert [result for result, _ in seen] == [str(number) for number in range(50)]
    assert max(held for _, held in seen) == most


@pytest.mark.parametrize("count", [1, 4])
def test_an_error_in_making_an_item_comes_after_the_results_before_it(count):
    with cores(count):
        results = in_order(str, map(int, "123x5"))
        assert [next(results) for _ in range(3)] == ["1", "2", "3"]
        with pytest.raises(ValueError, match="'x'"):
            next(results)
