"""Choosing the edits, and keeping only those that the core then agrees with."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from vac.syncing.document import Document
from vac.syncing.model import LineChange
from vac.syncing.spelling import Replacement, Unwritable, replacements
from vac.syncing.trial import Trial
from vac.tracing.occurrences import Occurrence
from vac_verifier.bundle.method import Encoding
from vac_verifier.checks.templates import slots

Spot = tuple[Path, int]
"""A file, whichever link leads to it, and a line."""


class _Edit(NamedTuple):
    start: int
    end: int
    data: bytes


class Repair:
    def __init__(self, trial: Trial, untouchable: dict[str, str]) -> None:
        """`untouchable` has the reason for each file that must be left alone."""
        self._trial, self._untouchable = trial, untouchable
        self._documents: dict[tuple[str, Encoding], Document] = {}
        self._edits: dict[Spot, set[_Edit]] = defaultdict(set)
        self._first: dict[Spot, Occurrence] = {}
        self.reasons: dict[Spot, str] = {}
        self.contents: dict[Path, bytes] = {}

    def run(self) -> None:
        found = self._trial.occurrences()
        self._propose([occurrence for occurrence in found if occurrence.wrong])
        for spot, edits in list(self._edits.items()):
            if any(left.end > right.start or left.start == right.start for left, right in pairwise(sorted(edits))):
                self._give_up(spot, "two surfaces want different text in the same place")
        self._apply()
        if not self._edits:
            return
        before, after = (self._by_line(each) for each in (found, self._trial.occurrences()))
        spoiled = [s for s in self._edits if not _is_mended(before[s], after[s], in_part=s in self.reasons)]
        for spot in spoiled:
            self._give_up(spot, "with the derived value in it, the line would not be read as its surfaces demand")
        if spoiled:
            self._apply()

    def changes(self) -> list[LineChange]:
        changes, rewritten = [], dict[tuple[Path, Encoding], Document]()
        for (path, line), occurrence in sorted((spot, self._first[spot]) for spot in self._edits):
            encoding = self._trial.encoding(occurrence)
            if (path, encoding) not in rewritten:
                rewritten[path, encoding] = Document(self.contents[path], encoding)
            cells = self._trial.checks[occurrence.surface].matcher.cell_templates
            changes.append(
                LineChange(
                    file=occurrence.place.file,
                    line=line,
                    before=self._document(occurrence).raw_line(line),
                    after=rewritten[path, encoding].raw_line(line),
                    unchecked_text=any(slot.is_wildcard for cell in cells for slot in slots(cell)),
                )
            )
        return changes

    def _spot(self, occurrence: Occurrence) -> Spot:
        return self._trial.real[occurrence.place.file], occurrence.place.line or 0

    def _document(self, occurrence: Occurrence) -> Document:
        file, encoding = key = occurrence.place.file, self._trial.encoding(occurrence)
        if key not in self._documents:
            self._documents[key] = Document(self._trial.originals[self._trial.real[file]], encoding)
        return self._documents[key]

    def _give_up(self, spot: Spot, reason: str) -> None:
        self._edits.pop(spot, None)
        self.reasons[spot] = reason

    def _propose(self, wrong: list[Occurrence]) -> None:
        wanted: dict[Document, list[tuple[Spot, Replacement]]] = defaultdict(list)
        for occurrence in wrong:
            spot = self._spot(occurrence)
            if reason := self._untouchable.get(occurrence.place.file):
                self.reasons[spot] = f"the file is evidence, since {reason}"
                continue
            self._first.setdefault(spot, occurrence)
            document, index = self._document(occurrence), occurrence.surface
            line, cells = document.line(spot[1]), self._trial.checks[index].matcher.cell_templates
            for each in replacements(occurrence, cells, self._trial.surfaces[index].null, line):
                if isinstance(each, Unwritable):
                    self.reasons[spot] = str(each)
                else:
                    wanted[document].append((spot, Replacement(*line.in_document(each.start, each.end), each.text)))
        for document, planned in wanted.items():
            self._encode(document, planned)

    def _encode(self, document: Document, planned: list[tuple[Spot, Replacement]]) -> None:
        offsets = document.byte_offsets(place for _, each in planned for place in (each.start, each.end))
        for spot, (start, end, text) in planned:
            old = document.data[offsets[start] : offsets[end]]
            try:
                if old.decode(document.codec, errors="replace") == document.text[start:end]:
                    edit = _Edit(offsets[start], offsets[end], text.encode(document.codec))
                    self._edits[spot].add(edit)
                else:
                    self.reasons[spot] = f"the bytes around the value are not valid {document.codec}"
            except UnicodeEncodeError:
                self.reasons[spot] = f"the value cannot be written in {document.codec}"

    def _apply(self) -> None:
        by_file: dict[Path, list[_Edit]] = defaultdict(list)
        for (path, _), edits in self._edits.items():
            by_file[path] += edits
        undone = {path: self._trial.originals[path] for path in self.contents}
        self.contents = {path: _spliced(self._trial.originals[path], edits) for path, edits in by_file.items()}
        self._trial.put(undone | self.contents)

    def _by_line(self, found: list[Occurrence]) -> dict[Spot, list[Occurrence]]:
        lines = defaultdict(list)
        for occurrence in found:
            lines[self._spot(occurrence)].append(occurrence)
        return lines


def _spliced(data: bytes, edits: Iterable[_Edit]) -> bytes:
    parts, done = [], 0
    for start, end, new in sorted(edits):
        parts += [data[done:start], new]
        done = end
    return b"".join([*parts, data[done:]])


def _is_mended(before: list[Occurrence], after: list[Occurrence], *, in_part: bool) -> bool:
    """The same things are shown, and none is wrong but those that were left as they were."""

    def shape(found: list[Occurrence]) -> list[object]:
        return [(each.surface, [(shown.slot, key) for shown, key, _ in each.pairs]) for each in found]

    def faults(found: list[Occurrence]) -> set[object]:
        return {(at, shown.slot, shown.text) for at, each in enumerate(found) for shown, _, _ in each.wrong}

    return shape(before) == shape(after) and faults(after) <= (faults(before) if in_part else set())
