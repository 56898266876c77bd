"""Which places are surveyed, and in which order their edits are tried. Only the seed and the bundle decide."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from random import Random

from vac.auditing.edits import Edit

_FEWEST, _FEWEST_ALIKE = 100, 10
_BYTES_A_ROW = 400


class Sampler:
    """Of so many `rows`, in `size` bytes, it surveys about as many as there is `room` for."""

    def __init__(self, random: Random, room: int, size: int, rows: int = 1) -> None:
        self._random, self._share = random, room / max(rows, size / _BYTES_A_ROW)

    def take(self, count: int, weight: float, *, alike: bool = True) -> tuple[Sequence[int], float]:
        """Some of `count` items, and how many each stands for. `weight` is that of what holds them."""
        wanted = max(_FEWEST_ALIKE if alike else _FEWEST, math.ceil(count * self._share * weight))
        if wanted >= count:
            return range(count), weight
        # The first may be a header, and the last is where a reader's loop goes wrong.
        return [0, *sorted(self._random.sample(range(1, count - 1), wanted - 2)), count - 1], weight * count / wanted


def in_turn(edits: list[Edit], random: Random) -> Iterator[Edit]:
    """The parts take turns, and within each so do the fields and operations, however many rows they have."""
    alike: dict[tuple[object, ...], list[Edit]] = defaultdict(list)
    for edit in edits:
        alike[edit.content.part, edit.content.files, edit.field.name, edit.operation].append(edit)
    parts: dict[str, list[tuple[float, Edit]]] = defaultdict(list)
    for group in alike.values():
        random.shuffle(group)
        start, pace = random.random(), _pace(group[0])
        parts[group[0].content.part] += (((start + turn) / pace, edit) for turn, edit in enumerate(group))
    queues = (sorted(part, key=lambda pair: pair[0]) for part in parts.values())
    return (pair[1] for pair in chain.from_iterable(zip_longest(*queues)) if pair)


def _pace(edit: Edit) -> int:
    """A changed number tells a publisher the most, and a field that nothing reads is soon settled."""
    return (8 if edit.number else 3 if edit.operation == "change" else 1) * (3 if edit.field.read else 1)
