"""Numbers shown in text: a README, a page, a constant in a program."""

import re
from fractions import Fraction
from itertools import pairwise

from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import Evidence, joined
from vac_verifier.bundle.method import SurfaceFile, TextSurface
from vac_verifier.checks.comparator import UNREADABLE, Comparator, DerivedRows, Shown, squeezed
from vac_verifier.checks.matching import GROUPING, MINUS, Found, Matcher
from vac_verifier.checks.templates import Slot, Values, parse_template, slots
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame, Place
from vac_verifier.refusals import Refused
from vac_verifier.rows.cells import read_numeral
from vac_verifier.values import Value, exact, quote, read_time

_DECIMALS = re.compile(r"\.([0-9]++)(?![eE])")


class TextCheck:
    """Building one checks the surface against the method. `run` checks it against the rows."""

    def __init__(self, surface: TextSurface, plan: Plan, meter: Meter, where: str) -> None:
        self._surface, self._where = surface, where
        self._key = plan.shape(surface.table, where, among=plan.tables).key if surface.table else []
        self._template = parse_template(surface.text, surface.table, plan, meter, where)
        self._slots = [slot for slot in slots(self._template) if not slot.is_wildcard]
        self._own = [slot for slot in self._slots if slot.is_of_row]
        if all(slot.column in self._key for slot in (self._own if surface.table else self._slots)):
            raise Refused("template-compares-nothing", where, "The template shows no value to compare.")
        lists = [s for s in self._slots if s.table is None and isinstance(plan.method.values[s.column].value, list)]
        joined_up = [
            a
            for a, b in pairwise(self._template)
            if isinstance(a, Slot) and isinstance(b, Slot) and a.is_number == b.is_number
        ]
        faults = {
            "The template has a line end.": {"\r", "\n"} & set(surface.text),
            "The template shows a list, which only the claim can.": lists,
            "The template has two placeholders of one kind with nothing between them.": joined_up,
            "`null` has a digit, so a missing value would read as a number.": re.search(r"\d", surface.null or ""),
        }
        if message := " ".join(fault for fault, found in faults.items() if found):
            raise Refused("template-unmatchable", where, message)
        self.matcher = Matcher(self._template, surface.null)

    def run(self, values: Values, frames: dict[str, Frame], evidence: Evidence, comparator: Comparator) -> None:
        surface, findings = self._surface, comparator.findings
        if not values.available(self._template):
            findings.not_run(self._where)
            return
        if not surface.files:
            raise Refused("template-nowhere", self._where, f"No file has a line like {quote(surface.text)}.")
        fixed = {slot: values.of(slot, self._where) for slot in self._slots if not slot.is_of_row}
        rows, identity = None, list[str]()
        if surface.table:
            rows = DerivedRows(
                surface.table, frames[surface.table], [s.column for s in self._own], evidence.meter, self._where
            )
            keys = {slot.column: slot.type for slot in self._own if slot.column in self._key}
            identity = rows.identify_by([[name for name in keys if keys[name] == "text"], list(keys)], squeezed)
        all_read = True
        for file in surface.files:
            occurrences = None
            with findings.attempt():
                occurrences = self._occurrences(file, evidence, comparator)
            all_read &= occurrences is not None
            for place, shown in occurrences or []:
                pairs = [(each, *fixed[each.slot]) for each in shown if each.slot in fixed]
                own = [each for each in shown if each.slot not in fixed]
                key = [next(each for each in own if each.slot.column == name) for name in identity]
                if rows and (row := rows.find(key, place, surface.partial, findings)) is not None:
                    pairs += [(e, rows.keys[row], rows.values[e.slot.column][row]) for e in own if e not in key]
                comparator.compare(place, pairs, squeezed)
        if rows and all_read:
            rows.check_all_shown(findings)

    def _occurrences(
        self, file: SurfaceFile, evidence: Evidence, comparator: Comparator
    ) -> list[tuple[Place, list[Shown]]]:
        with evidence.open(file.path) as blocks:
            data = joined(blocks, evidence.meter, "document_bytes", file.path)
        occurrences, skipped = [], []
        for line, found in self.matcher.search(data, file.encoding, evidence.meter, file.path):
            comparator.count_row(file.path)
            evidence.meter.charge(
                "steps", sum(40 + 4 * len(text or "") for slot, text, _ in found if not slot.is_wildcard), file.path
            )
            occurrences.append((Place(file.path, line), self._shown(found)))
            skipped += [text for slot, text, _ in found if slot.is_wildcard and text]
        if not occurrences:
            raise Refused("template-not-in-file", file.path, f"The file has no line like {quote(self._surface.text)}.")
        odd = self.matcher.lookalikes(data, file.encoding, {place.line or 0 for place, _ in occurrences})
        comparator.lookalikes.setdefault(file.path, set()).update((line, bool(self._own)) for line in odd)
        if skipped:
            examples = ", ".join(map(quote, list(dict.fromkeys(skipped))[:3]))
            comparator.findings.not_verified.append(
                f"{file.path}: {len(skipped):,} texts that `{{_}}` skips, such as {examples}."
            )
        return occurrences

    def _shown(self, found: Found) -> list[Shown]:
        null = self._surface.null
        return [
            Shown(slot, None, null, start=start) if text is None or text == null else _read(slot, text, start)
            for slot, text, start in found
            if not slot.is_wildcard
        ]


def _read(slot: Slot, text: str, start: int) -> Shown:
    value: Value = squeezed(text)
    if slot.is_number:
        numeral = text.removesuffix("%" * slot.percent).removesuffix("\\").rstrip()
        value = read_numeral(MINUS.sub("-", GROUPING.sub(",", numeral)), ".", ",")
        value = None if value is None or abs(value) == float("inf") else exact(value) * Fraction(1, 100**slot.percent)
    elif slot.type == "time":
        value = read_time(text)
    elif slot.type == "bool":
        value = {"true": True, "false": False}.get(text.lower())
    decimals = _DECIMALS.search(text)
    return Shown(slot, UNREADABLE if value is None else value, text, len(decimals[1]) if decimals else 0, start)
