"""The fuzz targets, on their seeds and on the same edits of them every time."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fuzz.targets import TARGETS

PLACES = st.integers(0, 4095)
# Where, how many bytes go, and what comes: new bytes, or a stretch of the seed.
EDITS = st.tuples(PLACES, st.integers(0, 4), st.binary(max_size=3) | st.tuples(PLACES, st.integers(1, 12)))


def edited(data, edits):
    for place, dropped, new in edits:
        at = place % (len(data) + 1)
        added = new if isinstance(new, bytes) else data[new[0] % (len(data) + 1) :][: new[1]]
        # With 4, as many go as come, which keeps the offsets of a binary format.
        data = data[:at] + added + data[at + (len(added) if dropped == 4 else dropped) :]
    return data


@pytest.mark.parametrize("name", TARGETS)
def test_some_seeds_are_accepted_and_some_refused(name):
    check, seeds = TARGETS[name]
    assert set(map(check, seeds())) == {True, False}


@pytest.mark.parametrize("name", TARGETS)
def test_edited_seeds(name):
    check, seeds = TARGETS[name]

    @settings(max_examples=250, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
    @given(st.sampled_from(seeds()), st.lists(EDITS, min_size=1, max_size=4))
    def holds(seed, edits):
        check(edited(seed, edits))

    holds()
