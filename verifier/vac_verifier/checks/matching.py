"""Finding a template in text: within a line, cell by cell, and never going back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from vac_verifier.budget import Meter
from vac_verifier.bundle.method import Encoding
from vac_verifier.checks.templates import Slot, Template, slots

Found = list[tuple[Slot, str | None, int]]
"""The text at each placeholder of one occurrence, and where it starts in the line once `UNSEEN` is dropped.

None stands for the surface's `null`.
"""

SPACES = " \u00a0"
JOINS = "._'\u066b\u066c\u2009\u2019\u202f"
"""The marks, other than the comma, that make one numeral of the digits on both sides."""
UNSEEN = re.compile(r"(?<=[\d.,])[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]++(?=[\d.,])")
CELL_END = re.compile(r"([|\t])")
LINE_END = re.compile(r"\r\n?|\n")
MINUS = re.compile(r"[\u2010-\u2013\ufe63\uff0d]|&minus;|\$-\$")
GROUPING = re.compile(r"_|\{,\}|\\,")
"""Other spellings of a minus sign, and of the comma between thousands."""
# A best score is often in bold, and a false one would be skipped if that made it no occurrence.
_BEFORE = r"""(?:[*_`$~≈("']|<(?:b|strong|em|i|u|code)>|\\(?:textbf|mathbf|underline)\{){0,3}?"""
_AFTER = r"""(?:[*_`$)"'}†‡]|</(?:b|strong|em|i|u|code)>){0,4}?"""
_GAP = f"(?<![{SPACES}])[{SPACES}]++"


@dataclass(frozen=True)
class _Run:
    """Literals and numbers, up to the next placeholder of unknown length."""

    after: Slot | None
    pattern: re.Pattern[str]
    numbers: list[Slot]


class _Cell:
    def __init__(self, parts: Template, null: str | None, *, opens: bool, closes: bool) -> None:
        """`opens` and `closes` say on which sides the template has the end of a cell."""
        if opens and parts and isinstance(parts[0], str):
            parts = [parts[0].lstrip(SPACES), *parts[1:]]
        if closes and parts and isinstance(parts[-1], str):
            parts = [*parts[:-1], parts[-1].rstrip(SPACES)]
        parts = [part for part in parts if part != ""]
        self._opens, self._closes, self._slots, self._null = opens, closes, slots(parts), null
        self._may_be_null = (opens or closes) and any(slot.is_number for slot in self._slots)
        self._runs: list[_Run] = []
        after: Slot | None = None
        # What `settled` has matched is final. To share out decorations anew between all the numbers is exponential.
        settled, pattern, numbers = "", "", list[Slot]()
        for place, part in enumerate(parts):
            if isinstance(part, str):
                pattern += _literal(part)
            elif part.is_number:
                listed = pattern.endswith(",") or (parts[place + 1 : place + 2] == [","] and place + 2 < len(parts))
                pattern += _numeral(part, null, commas=not listed or "," in part.flags, last=place + 1 == len(parts))
                settled, pattern = f"{settled}(?>{pattern})", _AFTER
                numbers.append(part)
            else:
                self._runs.append(_Run(after, re.compile(settled + pattern), numbers))
                after, settled, pattern, numbers = part, "", "", []
        to_the_end = closes or (after is not None and not after.is_wildcard and not pattern)
        self._runs.append(_Run(after, re.compile(settled + pattern + r"\Z" * to_the_end), numbers))

    def match(self, text: str, offset: int, start: int = 0) -> tuple[Found, int] | None:
        """The leftmost occurrence, and where it ends. `offset` is where the cell starts in its line."""
        if self._may_be_null and text.strip(SPACES) == self._null:
            return [(slot, None, offset + _indent(text)) for slot in self._slots if not slot.is_wildcard], len(text)
        offset += _indent(text) if self._opens else 0
        text = text.lstrip(SPACES) if self._opens else text
        text = text.rstrip(SPACES) if self._closes else text
        found: Found = []
        for run in self._runs:
            hit = (run.pattern.match if self._opens and run.after is None else run.pattern.search)(text, start)
            if hit is None:
                return None
            if run.after is not None:
                between = text[start : hit.start()]
                found.append((run.after, between.strip(SPACES), offset + start + _indent(between)))
            # A number that shows `null` matches its outer group only.
            found += ((slot, hit[2 * at + 2], offset + hit.start(2 * at + 1)) for at, slot in enumerate(run.numbers))
            start = hit.end()
        return found, start


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(SPACES))


def _literal(text: str) -> str:
    """People and formatters vary the spaces between words, and drop those around `=`."""
    equals = f"(?:{_GAP})?=[{SPACES}]*+"
    pieces = re.findall(f"[{SPACES}]*+=[{SPACES}]*+|[{SPACES}]++|[^={SPACES}]++", text)
    return "".join(equals if "=" in piece else _GAP if piece[0] in SPACES else re.escape(piece) for piece in pieces)


def _numeral(slot: Slot, null: str | None, *, commas: bool, last: bool) -> str:
    """All that a reader could take for one number, so that `0.5` is never found in `0.54` or `10.5`."""
    joins = f"[{JOINS}{',' * commas}]"
    # In a badge's address, the digits of `%20` are a space.
    boundary = rf"(?:(?<!\d)(?<!\d{joins})|(?<=%[0-9A-Fa-f]{{2}}))"
    percent = rf"[{SPACES}\u202f]?\\?%" if slot.percent else "%?+" * last
    digits = rf"\.?+\d++(?:(?:{joins}|{GROUPING.pattern})\d++)*+(?:\.?[eE][-+]?\d++)?+"
    numeral = rf"{boundary}((?:[-+\u2212]|(?<!\w)(?:{MINUS.pattern}))?+{digits}{percent})"
    return f"{_BEFORE}({numeral}{f'|{re.escape(null)}' if null else ''})"


def decoded(data: bytes, encoding: Encoding) -> str:
    return data.decode(encoding, errors="replace").removeprefix("\ufeff")


class Matcher:
    def __init__(self, template: Template, null: str | None) -> None:
        cells: list[Template] = [[]]
        self._ends: list[str] = []
        for part in template:
            pieces: Template = [part] if isinstance(part, Slot) else [*CELL_END.split(part)]
            self._ends += map(str, pieces[1::2])
            cells[-1].append(pieces[0])
            cells += ([piece] for piece in pieces[2::2])
        self.cell_templates, last = cells, len(cells) - 1
        self._cells = [_Cell(parts, null, opens=at > 0, closes=at < last) for at, parts in enumerate(cells)]
        sure = [parts for parts in cells if null is None or not any(slot.is_number for slot in slots(parts))]
        words = [w for parts in sure for part in parts if isinstance(part, str) for w in re.split(f"[={SPACES}]", part)]
        self._needle = max([*words, *self._ends], key=len, default="")
        self._size = sum(len(part) if isinstance(part, str) else 10 + len(null or "") for part in template)

    def search(self, data: bytes, encoding: Encoding, meter: Meter, where: str) -> Iterator[tuple[int, Found]]:
        """Each occurrence in a file, with its line."""
        meter.charge("steps", len(data) // 64, where)
        text = decoded(data, encoding)
        if self._needle in text:
            meter.hold(8 * (text.count("\n") + text.count("\r")), where)
            for number, line in enumerate(LINE_END.split(text), 1):
                if self._needle in line:
                    cells = line.count("|") + line.count("\t") + 1
                    meter.hold(3 * cells, where)
                    steps = 10 + cells * (3 + len(self._cells)) + len(line) * (256 + self._size) // 256
                    meter.charge("steps", steps, where)
                    yield from ((number, found) for found in self._in_line(UNSEEN.sub("", line)))

    def lookalikes(self, data: bytes, encoding: Encoding, matched: set[int]) -> list[int]:
        """Lines that have a digit, and as many cells as an occurrence's line, but no occurrence."""
        lines = LINE_END.split(decoded(data, encoding)) if self._ends else []
        widths = [len(CELL_END.findall(line)) for line in lines]
        usual = {width for number, width in enumerate(widths, 1) if number in matched}
        others = [number for number, width in enumerate(widths, 1) if width in usual and number not in matched]
        return [number for number in others if re.search(r"(?<![\w@-])\d", lines[number - 1])]

    def _in_line(self, line: str) -> Iterator[Found]:
        pieces = CELL_END.split(line)
        texts, ends, width = pieces[::2], pieces[1::2], len(self._ends)
        offsets = [0, *accumulate(len(text) + 1 for text in texts[:-1])]
        if not width:
            for text, offset in zip(texts, offsets, strict=True):
                start = 0
                while start < len(text) and (hit := self._cells[0].match(text, offset, start)):
                    yield hit[0]
                    start = max(hit[1], start + 1)
            return
        at = 0
        while at + width < len(texts):
            found = self._across(texts, offsets, at) if ends[at : at + width] == self._ends else None
            if found is not None:
                yield found
            at += 1 if found is None else width

    def _across(self, texts: list[str], offsets: list[int], first: int) -> Found | None:
        found: Found = []
        for at, cell in enumerate(self._cells, first):
            if (hit := cell.match(texts[at], offsets[at])) is None:
                return None
            found += hit[0]
        return found
