"""What the page says just as the terminal does."""

from vac.terminal.report import _MEANINGS as MEANINGS
from vac.terminal.tables import _DECIMAL as DECIMAL
from vac.terminal.tables import _brief
from vac.terminal.tables import _is_outage as is_outage
from vac_verifier.report import Row, Scalar
from vac_verifier.values import plain, shorten

__all__ = ["DECIMAL", "MEANINGS", "brief", "is_outage", "row_label"]


def brief(value: Scalar) -> str:
    return shorten(_brief(value, everything=False), 200)


def row_label(key: Row) -> str:
    """Text names itself, and a number needs its column's name."""
    parts = (value if isinstance(value, str) else f"{name} {plain(value)}" for name, value in key.items())
    return " · ".join(map(shorten, parts))
