"""What the page says just as the terminal does."""

from vac.terminal import tables
from vac_verifier.report import Row, Scalar
from vac_verifier.values import plain, shorten


def brief(value: Scalar) -> str:
    return shorten(tables.brief(value, everything=False), 200)


def row_label(key: Row) -> str:
    """Text names itself, and a number needs its column's name."""
    parts = (value if isinstance(value, str) else f"{name} {plain(value)}" for name, value in key.items())
    return " · ".join(map(shorten, parts))
