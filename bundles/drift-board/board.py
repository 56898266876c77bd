"""The rule as the board's own program applies it."""

REL_FLOOR = 0.5


def qualifies(reliability: float) -> bool:
    return reliability >= REL_FLOOR
