"""Section 11: where a template occurs in a line, and what each placeholder takes there."""

import re

from second_checker.templates import placeholders

JOINING = ".,_'’\u066b\u066c\u2009\u202f"
SPACES = " \u00a0"
SPACE = f"[{SPACES}]"
OTHER_MINUS = r"[\u2010-\u2013\ufe63\uff0d]|&minus;|\$-\$"
INVISIBLE = re.compile(r"(?<=[\d.,])[\xad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]+(?=[\d.,])")
TAG = "(?:b|strong|em|i|u|code)>"
BEFORE = rf"""(?:[*_`$~≈("']|\\(?:textbf|mathbf|underline)\{{|<{TAG}){{0,3}}?"""
AFTER = rf"""(?:[*_`$)"'}}†‡]|</{TAG}){{0,4}}?"""


def cut(parts):
    """The parts of each cell, and the separators."""
    cells, separators = [[]], []
    for part in parts:
        if not isinstance(part, str):
            cells[-1].append(part)
            continue
        first, *rest = re.split(rf"{SPACE}*([|\t]){SPACE}*", part)
        cells[-1] += filter(None, [first])
        separators += rest[::2]
        cells += [[text] if text else [] for text in rest[1::2]]
    return cells, separators


def literal(text):
    pieces = re.findall(f"{SPACE}*={SPACE}*|{SPACE}+|.", text, re.DOTALL)
    spaced = (
        f"{SPACE}*={SPACE}*+" if "=" in piece else f"{SPACE}++" if piece[0] in SPACES else None for piece in pieces
    )
    return "".join(pattern or re.escape(piece) for pattern, piece in zip(spaced, pieces, strict=True))


def number(parts, index, null):
    placeholder, before, after = parts[index], parts[:index], parts[index + 1 :]
    in_list = (before and str(before[-1]).endswith(",")) or (len(after) > 1 and after[0] == ",")
    marks = JOINING.replace(",", "") if in_list and "," not in (placeholder.format or "") else JOINING
    start = rf"(?:(?<=%[0-9A-Fa-f]{{2}})|(?<!\d)(?<!\d[{marks}]))"
    numeral = rf"(?:[-+−]|(?<!\w)(?:{OTHER_MINUS}))?\.?\d+(?:(?:[{marks}]|\{{,\}}|\\,)\d+)*(?:\.?[eE][-+−]?\d+)?"
    percent = rf"{SPACE}?\\?%" if placeholder.is_percent else "" if after else "%?+"
    instead = "|" + re.escape(null) if null else ""
    return f"{BEFORE}({start}(?>{numeral}){percent}{instead}){AFTER}"


def cell_pattern(parts, null, is_first, is_last):
    """A placeholder of text opens an atomic group, since its choice is final."""
    pattern = "(?:" if is_first else f"(?:{SPACE}*+"
    for index, part in enumerate(parts):
        if isinstance(part, str):
            pattern += literal(part)
        elif part.is_number:
            pattern += number(parts, index, null)
        else:
            takes_rest = index == len(parts) - 1 and not part.is_wildcard
            pattern += ")(?>(.*)" if takes_rest else ")(?>(.*?)"
    return re.compile(pattern + (")" if is_last else rf"{SPACE}*\Z)"), re.DOTALL)


class Matcher:
    def __init__(self, parts, null):
        cells, self.separators = cut(parts)
        self.null, self.placeholders = null, [placeholders(cell) for cell in cells]
        self.patterns = [cell_pattern(cell, null, cell is cells[0], cell is cells[-1]) for cell in cells]

    def taken(self, index, match):
        texts = [text.strip(SPACES) for text in match.groups()]
        return [
            (part, None if text == self.null else text)
            for part, text in zip(self.placeholders[index], texts, strict=True)
        ]

    def in_cell(self, index, text):
        if text.strip(SPACES) == self.null and any(part.is_number for part in self.placeholders[index]):
            return [(part, None) for part in self.placeholders[index]]
        match = self.patterns[index].match(text) if index else self.patterns[0].search(text)
        return match and self.taken(index, match)

    def occurrences(self, line):
        """Each is a list of placeholders with their texts. None is the text of a null."""
        pieces = re.split(r"([|\t])", INVISIBLE.sub("", line))
        cells, separators, width, start = pieces[::2], pieces[1::2], len(self.separators), 0
        if not width:
            yield from (self.taken(0, match) for cell in cells for match in self.patterns[0].finditer(cell) if match[0])
            return
        while start + width < len(cells):
            found = [self.in_cell(index, cells[start + index]) for index in range(width + 1)]
            if separators[start : start + width] == self.separators and None not in found:
                yield [pair for cell in found for pair in cell]
                start += width
            else:
                start += 1
