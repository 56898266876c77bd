"""The search for a reliability floor that a 0.1 board applied, and had no place to publish."""

from collections import defaultdict
from typing import NamedTuple

from vac.vac0.profiles.drift_board import Board
from vac.vac0.profiles.drift_standings import HIGHEST_FLOOR, standing
from vac.vac0.values import Object, equal


class HiddenFloor(NamedTuple):
    """Every floor in this range gives the declared standings."""

    above: float
    up_to: float

    @property
    def diagnosis(self) -> str:
        return (
            "The declared standings are what the rows give when runs below a reliability floor are left out "
            f"(any floor above {self.above:.6g} and up to {self.up_to:.6g}), and the bundle does not publish that "
            "floor. Nothing here shows that the board is wrong. The issuer has to publish the floor, as `rel_floor` "
            "in a 0.2 bundle."
        )


def find_floor(board: Board, declared: list[Object]) -> HiddenFloor | None:
    """Raise the floor past one stored reliability at a time, and derive only the rows that this can change."""
    if not equal([row.get("id") for row in declared], [*board.labels]):
        return None
    wanted = dict(zip(board.labels, declared, strict=True))
    counted = {model: list(board.series.get(model, [])) for model in wanted}
    models_at = defaultdict[float, set[str]](set)
    for model, points in counted.items():
        for point in points:
            models_at[point["reliability"]].add(model)

    def agrees(model: str) -> bool:
        row, theirs = standing(model, board.labels[model], counted[model]), wanted[model]
        # The label does not depend on the floor, and may be long.
        return all(equal(theirs.get(key), row[key]) for key in row.keys() - {"id", "label"})

    differing, above = {model for model in wanted if not agrees(model)}, None
    if not differing:
        return None
    for level in sorted(level for level in models_at if level < HIGHEST_FLOOR):
        for model in models_at[level]:
            _drop_from_end(counted[model], level)
            (differing.discard if agrees(model) else differing.add)(model)
        if above is None and not differing:
            above = level
        elif above is not None and differing:
            return HiddenFloor(above, level)
    return None if above is None else HiddenFloor(above, HIGHEST_FLOOR)


def _drop_from_end(points: list[Object], level: float) -> None:
    """A standing reads only the last two points, so earlier ones can wait their turn."""
    kept: list[Object] = []
    while points and len(kept) < 2:
        if (point := points.pop())["reliability"] > level:
            kept.append(point)
    points += reversed(kept)
