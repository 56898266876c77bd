import pytest

from vac.vac0.profiles import drift_table
from vac0 import builders


@pytest.fixture
def own_prose(monkeypatch):
    """The format fixes two paragraphs of the drift table by digest. Our builder has paragraphs of its own."""
    for name in ("INTRODUCTION", "FLOOR_EXPLANATION"):
        data = getattr(builders, name).encode()
        monkeypatch.setattr(drift_table, name, drift_table.FixedProse(len(data), builders.sha256(data)))
