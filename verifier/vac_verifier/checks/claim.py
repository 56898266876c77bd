"""The claim: every number in its title and statement is a placeholder, or is marked as unchecked."""

import re
import unicodedata

from vac_verifier.budget import Meter
from vac_verifier.bundle.manifest import Claim
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.checks.matching import JOINS
from vac_verifier.checks.templates import Slot, Template, Values, parse_template, slots
from vac_verifier.derive.plan import Plan
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Cell, StatedClaim
from vac_verifier.values import quote, write

_PLACEHOLDER = "\0"
_SPAN = re.compile(r"`[^`]*`")
# `GPT-4` and `pass@1` are names, but these read as figures although a letter comes first.
_LIKE_A_FIGURE = re.compile(r"(?<![A-Za-z\d@])(?<![A-Za-z\d][-._])\d|\d[%‰％]")
# `{n}{n}`, `{a}.{b}` and `{n}e3` each show one number, which nothing derives.
_RUN_TOGETHER = re.compile(rf"\0(?:[{JOINS},]?\0|[eE][-+]?[\d\0])")


class ClaimCheck:
    def __init__(self, claim: Claim, plan: Plan, meter: Meter, findings: Findings) -> None:
        self._claim, self._meter = claim, meter
        texts = {"claim.title": claim.title, "claim.statement": claim.statement}
        self._templates = {where: parse_template(text, None, plan, meter, where) for where, text in texts.items()}
        self.slots = [slot for template in self._templates.values() for slot in slots(template)]
        if any(slot.is_wildcard for slot in self.slots):
            raise Refused("claim-wildcard", "claim", "`{_}` has no value to show.")
        for where, template in self._templates.items():
            _check_numerals(template, where, findings)

    def state(self, values: Values, cells: list[Cell], findings: Findings) -> StatedClaim | None:
        if not all(map(values.available, self._templates.values())):
            findings.not_run("the numbers of the claim")
            return None

        def show(slot: Slot, where: str) -> str:
            key, value = values.of(slot, where)
            shown = slot.show(value)
            self._meter.charge("manifest_bytes", len(shown), where)
            exact = shown if isinstance(value, tuple) else write(value, slot.type)
            cells.append(
                Cell(
                    file=MANIFEST,
                    line=None,
                    table=slot.table,
                    key=key,
                    column=slot.column,
                    shown=shown,
                    exact=exact,
                    agrees=True,
                )
            )
            return shown

        title, statement = (
            "".join(part if isinstance(part, str) else show(part, where) for part in template)
            for where, template in self._templates.items()
        )
        stated = self._claim.model_dump(include={"scope", "limitations", "publisher", "replay"})
        return StatedClaim(title=title, statement=statement, subject=dict(self._claim.subject), **stated)


def _check_numerals(template: Template, where: str, findings: Findings) -> None:
    visible = (
        "".join(c for c in part if unicodedata.category(c) != "Cf") if isinstance(part, str) else _PLACEHOLDER
        for part in template
    )
    text = "".join(visible)
    unchecked = [span for span in _SPAN.findall(text) if "N" in _kinds(span) or _RUN_TOGETHER.search(span)]
    for word in _SPAN.sub(" ", text).split():
        # Each side of a placeholder is judged alone, or `a{x}9` would add a digit to a derived number.
        pieces = word.split(_PLACEHOLDER)
        bare = any(re.match("[^L]*N", _kinds(piece)) for piece in pieces)
        if bare or any(_kinds(piece[-1:]) == "N" for piece in pieces[:-1]) or _RUN_TOGETHER.search(word):
            findings.add("claim-numeral", where, f"{quote('{…}'.join(pieces))} is a number that nothing derives.")
        elif _LIKE_A_FIGURE.search(word):
            unchecked.append(word)
    findings.not_verified += (f"{where} says {quote(each.replace(_PLACEHOLDER, '{…}'))}." for each in unchecked)


def _kinds(text: str) -> str:
    """For each character, L if it is a letter and N if it is a digit of any script."""
    return "".join(unicodedata.category(character)[0] for character in text)
