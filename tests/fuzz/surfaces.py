"""A template on the first line, and below it the text to search."""

import re
from fractions import Fraction
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fuzz.common import encoded, may_refuse, text_of, unrefused
from refusals.surfaces import ROWS
from vac.api import examine_bundle
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import TextSurface
from vac_verifier.checks.matching import LINE_END, UNSEEN, decoded
from vac_verifier.checks.templates import parse_template, slots
from vac_verifier.checks.text_surface import TextCheck


@cache
def plan():
    with TemporaryDirectory() as folder:
        return examine_bundle(ROWS.bundle(Path(folder))).plan


@may_refuse
def template(data):
    first, _, page = data.partition(b"\n")
    text, meter = text_of(first), Meter(Budget())
    parts = parse_template(text, "board", plan(), meter, "surface")
    assert "".join(re.sub("([{}])", r"\1\1", part) if isinstance(part, str) else part.text for part in parts) == text
    for slot in slots(parts):
        if slot.is_number:
            places = 17 if slot.places is None else slot.places + 2 * slot.percent
            shown = Fraction(re.sub("[,%]", "", slot.show(Fraction(12345, 8)))) / 100**slot.percent
            assert abs(shown - Fraction(12345, 8)) <= Fraction(1, 2 * 10**places)
    surface = TextSurface(files=[], text=text, table="board", null="n/a" if len(data) % 2 else None)
    check, lines = TextCheck(surface, plan(), meter, "surface"), LINE_END.split(decoded(page, "utf-8"))
    occurrences = list(check.matcher.search(page, "utf-8", meter, "page"))
    for number, found in occurrences:
        assert_found_in(UNSEEN.sub("", lines[number - 1]), found)
        assert [s.text for s, *_ in found if not s.is_wildcard] == [s.text for s in slots(parts) if not s.is_wildcard]
        unrefused(check._shown, found)  # noqa: SLF001
    return bool(occurrences)


def assert_found_in(line, found):
    """Each text is where it is said to be, and no number is part of a longer one."""
    for slot, text, start in found:
        if text:
            before, after = line[:start], line[start + len(text) :]
            assert before + text + after == line
            assert not set("|\t") & set(text)
            if slot.is_number:
                assert not (text[-1].isdecimal() and re.match(r"\d" if "e" in text.lower() else r"\.?\d", after))
                assert not re.search(r"\d\.?\Z", before) or re.search(r"%[0-9A-Fa-f]{2}\Z", before)


def template_seeds():
    return encoded(
        "| {model} | {score:.1%} |\n| a | **62.5%** |\n|b|n/a|\n",
        "{{{score:+,.2f}}} of {_} = {board[a].score}\n{+1,234.50} of all=\u22120.5e3\n",
        '{score},{floor} {board["a"].score:d}\n1,2 <b>3</b>\r0\u200b.5,$-$1 7',
        "{score\n1",
    )
