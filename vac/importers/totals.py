"""A spreadsheet's rows of totals, which must not be averaged in with the rows that they sum up."""

import math
import re
from collections.abc import Sequence

MOST_ROWS = 10_000
_PLAINLY = re.compile(r"(?i)((grand |sub)?totals?|average|mean|overall):?")
_PERHAPS = re.compile(
    r"(?i)(sum|all|avg|summe|gesamt\w*|mittelwert|durchschnitt|somme|moyenne|totale|suma|promedio|):?"
)


def total_labels(labels: Sequence[str | None], columns: Sequence[Sequence[float | None]]) -> list[str]:
    """A word that could be a row's own name, or none, counts only if that row is the sum or mean of those above."""
    texts = [(label or "").strip() for label in labels]
    marked = {row for row, text in enumerate(texts) if _PLAINLY.fullmatch(text) or _PERHAPS.fullmatch(text)}
    if 2 * len(marked) > len(texts) or len(marked) > 500:
        return []
    fits: dict[str, bool] = {}
    for row in sorted(marked):
        is_last = row == len(texts) - 1 and bool(_PLAINLY.fullmatch(texts[row])) and texts.count(texts[row]) == 1
        sums_up = is_last or any(_sums_up(column, row, marked) for column in columns)
        fits[texts[row]] = fits.get(texts[row], True) and sums_up
    return [text for text, always in fits.items() if always]


def _sums_up(column: Sequence[float | None], row: int, marked: set[int]) -> bool:
    since = max((each + 1 for each in marked if each < row), default=0)
    for start in (0, since):
        above = [value for at in range(start, row) if at not in marked and (value := column[at]) is not None]
        own, is_varied = column[row], len(set(above)) > 1
        # Among equal values, any row is the mean of the others.
        candidates = [sum(above), *([sum(above) / len(above)] if is_varied else [])] if above[1:] else []
        if own and any(math.isclose(own, each, rel_tol=0.005) for each in candidates):
            return True
    return False
