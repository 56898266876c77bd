"""The Markdown table of a drift board, which must be exactly what its standings give."""

import hashlib
from itertools import zip_longest
from typing import NamedTuple

from vac.vac0.values import Object
from vac_verifier.values import quote


class FixedProse(NamedTuple):
    """A paragraph that the format fixes, known here by its length and its digest."""

    size: int
    sha256: str


INTRODUCTION = FixedProse(435, "a262d1e23e3e3bb413c18c2a4b87877c86d775979ebd87349259a9e0f4f111c5")
FLOOR_EXPLANATION = FixedProse(175, "31542fca89889a44b719fc43d149c51d55153f1779f64f0712856148a7b75420")
_HEADINGS = ["Model", "Accuracy", "Δ vs previous", "Min detectable", "Status"]
_STATUS = {
    "regressed": "\U0001f534 regressed",
    "improved": "\U0001f7e2 improved",
    "unchanged": "\u26aa unchanged",
    "baseline": "\U0001f535 baseline",
    "no-data": "\u26ab no runs yet",
}


def table_fault(data: bytes, suite_version: str, floor: float | None, rows: list[Object]) -> str | None:
    """The first way in which the file is not the table of these rows."""
    parts: list[str | FixedProse] = [f"# Latest standings — suite `{suite_version}`", INTRODUCTION]
    if floor is not None:
        parts += [f"**Reliability floor** is {float(floor)}", FLOOR_EXPLANATION]
    start = 0
    for part in parts:
        if isinstance(part, str):
            if not data.startswith(part.encode(), start):
                return f"At byte {start:,}, it must read {quote(part)}."
            start += len(part.encode())
        elif hashlib.sha256(data[start : start + part.size]).hexdigest() == part.sha256:
            start += part.size
        else:
            return (
                f"The {part.size} bytes from byte {start:,} are not the prose that the format fixes, with LF line ends."
            )
    lines = [_line(_HEADINGS), _line(["---"] * len(_HEADINGS)), *([_line(_cells(row)) for row in rows] or [""]), ""]
    shown = data[start:].split(b"\n")
    for number, (theirs, ours) in enumerate(
        zip_longest(shown, map(str.encode, lines)), data.count(b"\n", 0, start) + 1
    ):
        if theirs != ours:
            return f"Line {number:,} is {_quoted(theirs)}, but the runs that count give {_quoted(ours)}."
    return None


def _quoted(line: bytes | None) -> str:
    return "no line" if line is None else quote(line.decode(errors="replace"))


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cells(row: Object) -> list[str]:
    warning = " \u26a0 below floor" if row["below_floor"] else ""
    return [
        row["label"],
        "—" if row["acc"] is None else f"{row['acc'] * 100:.1f}%",
        "—" if row["delta"] is None else f"{row['delta'] * 100:+.1f} pts",
        "—" if row["graded"] is None else f"±{100 / row['graded']:.1f}{warning}",
        _STATUS[row["verdict"]],
    ]
