"""The names of entries: free text, of which no path is ever made directly."""

import hashlib
import re
import unicodedata

from vac.errors import VacError
from vac.terminal.escape import escape
from vac_verifier.report import Report
from vac_verifier.values import shorten

_LONGEST = 100
_PLAIN = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9]+(-[a-z0-9]+)*")
_LOOK_ALIKE = {"LATIN", "CYRILLIC", "GREEK"}
_DASH = re.compile("[\u02d7\u2010-\u2015\u2043\u2212]")
_INVISIBLE = re.compile("[\u034f\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def check_name(name: str) -> None:
    shown = escape(shorten(name, _LONGEST))
    if not 0 < len(name) <= _LONGEST or escape(name) != name or " ".join(name.split()) != name or not folded(name):
        raise VacError(f"`{shown}` is no name: give 1 to {_LONGEST} visible characters, with single spaces between.")
    for word in re.findall(r"[^\W\d_]+", folded(name)):
        if len({unicodedata.name(letter, "").partition(" ")[0] for letter in word} & _LOOK_ALIKE) > 1:
            raise VacError(f"`{shown}` mixes alphabets within a word, so it could pass for another name.")


def given_name(report: Report) -> str | None:
    """The entry that the signed manifest says it is for."""
    return report.claim.subject.get("entry") if report.claim else None


def folded(name: str) -> str:
    """The same for names that differ only by case, Unicode form or kind of dash, which are therefore one name."""
    visible = _INVISIBLE.sub("", name.encode(errors="backslashreplace").decode())
    return _DASH.sub("-", unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()))


def slug(name: str) -> str:
    """A folder's name for it, on any system. Only a digest is ever preceded by `_`, so no two are alike."""
    key = folded(name)
    if _PLAIN.fullmatch(key) and len(key) <= _LONGEST:
        return key
    return "-".join(re.findall("[a-z0-9]+", key))[:40] + "_" + hashlib.sha256(key.encode()).hexdigest()[:24]
