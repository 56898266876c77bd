"""The text that makes one occurrence show the derived values."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from vac.syncing.document import Line
from vac.tracing.occurrences import Occurrence
from vac_verifier.checks.comparator import Shown, squeezed
from vac_verifier.checks.templates import Slot, Template, slots
from vac_verifier.values import Value, plain, quote

_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".svg")
_MIDNIGHT = "T00:00:00Z"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Unwritable(Exception):
    """Holds the reason."""


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


def replacements(
    occurrence: Occurrence, cells: list[Template], null: str | None, line: Line
) -> Iterator[Replacement | Unwritable]:
    """One for each wrong value, or for each cell that is, or becomes, `null` as a whole."""
    pairs = {shown.slot: (shown, exact) for shown, _, exact in occurrence.pairs}
    wrong = {shown.slot for shown, _, _ in occurrence.wrong}
    for cell in cells:
        if not wrong.intersection(own := slots(cell)):
            continue
        speller = _Speller(cell, null, occurrence.place.file)
        try:
            if cell is cells[0]:
                _check_own_name(cell, pairs, line)
            if len(cells) > 1 and (whole := speller.whole_cell(pairs, line)):
                yield whole
                continue
            for shown, exact in (pairs[slot] for slot in own if slot in wrong):
                yield Replacement(shown.start, shown.start + len(plain(shown.text)), speller.spell(shown, exact))
        except Unwritable as reason:
            yield reason


def _check_own_name(cell: Template, pairs: dict[Slot, tuple[Shown, Value]], line: Line) -> None:
    """`FLOOR = {floor}` also occurs in `MAX_FLOOR = 0.9`, which may well be another constant."""
    word, first = re.match(r"\w*", str(cell[0]) if isinstance(cell[0], str) else ""), slots(cell)[0]
    if word and word[0] and first in pairs:
        at = line.text.rfind(word[0], 0, pairs[first][0].start)
        if at > 0 and re.match(r"\w", line.text[at - 1], re.ASCII):
            raise Unwritable(f"`{word[0]}` is only the end of a longer name here")


class _Speller:
    def __init__(self, cell: Template, null: str | None, file: str) -> None:
        self._cell, self._null = cell, null
        quotes = {mark for part in cell if isinstance(part, str) for mark in part if mark in "\"'`"}
        # Each would end the cell, the string or the element that the value stands in.
        self._barred = {"|", *quotes, *("\\" if quotes - {"`"} else "")}
        self._barred |= set("<>") if PurePosixPath(file).suffix.lower() in _MARKUP else set()

    def whole_cell(self, pairs: dict[Slot, tuple[Shown, Value]], line: Line) -> Replacement | None:
        own = [slot for slot in slots(self._cell) if not slot.is_wildcard]
        if self._null is None or not any(slot.is_number for slot in own) or not pairs.keys() >= set(own):
            return None
        start, end = line.cell_at(pairs[own[0]][0].start)
        if line.text[start:end] == self._null:
            return Replacement(start, end, self._filled({slot: self.spell(*pairs[slot]) for slot in own}))
        # Only if that drops nothing but the template's own words.
        as_shown = self._filled({slot: plain(pairs[slot][0].text) for slot in own})
        if all(pairs[slot][1] is None for slot in own) and squeezed(line.text[start:end]) == squeezed(as_shown):
            return Replacement(start, end, self._null)
        return None

    def _filled(self, texts: dict[Slot, str]) -> str:
        """A wildcard that a space sets apart needs some text, or the cell would not match."""
        parts = [part if isinstance(part, str) else texts.get(part, "\0") for part in self._cell]
        text = re.sub(r"^\0(?= )|(?<= )\0(?= |$)", lambda _: self._null or "", "".join(parts).strip())
        return text.replace("\0", "")

    def spell(self, shown: Shown, exact: Value) -> str:
        slot, old = shown.slot, plain(shown.text)
        if exact is None:
            if self._null is None:
                raise Unwritable(f"`{slot.column}` has no value, and the surface has no `null` to show that with")
            return self._null
        new: str = squeezed(slot.show(exact))
        if slot.is_number:
            return _number_like(old, new, slot)
        if slot.type == "bool":
            return new.upper() if old.isupper() else new.title() if old.istitle() else new
        if slot.type == "time":
            return new if ":" in old else new.removesuffix(_MIDNIGHT)
        if breaking := sorted(self._barred.intersection(new)) or _CONTROL.findall(new):
            raise Unwritable(f"the value of `{slot.column}` has {quote(breaking[0])}, which is not safe in this place")
        return new


def _number_like(old: str, new: str, slot: Slot) -> str:
    """With the minus sign, and the space before `%`, that were there."""
    if old.endswith("%") and not slot.percent:
        raise Unwritable(f"a `%` follows `{slot.text}` here, and the template has none")
    if old.endswith("%"):
        new = new.removesuffix("%") + old[len(old.removesuffix("%").removesuffix("\\").rstrip()) :]
    return new.replace("-", "\u2212") if old.startswith("\u2212") else new
