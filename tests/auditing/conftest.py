import gc

import pytest


@pytest.fixture(autouse=True)
def seldom_collected():
    """As in the command. An audit lists its edits by the hundred thousand, and makes no cycles."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000)
    yield
    gc.set_threshold(*before)
