"""A report, as one screen of text."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen
from vac.terminal.tables import show_table
from vac.terminal.trust import show_trust
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.report import Report, StatedClaim
from vac_verifier.values import describe, plain, shorten

T = TypeVar("T")
_NOTES = 25
_FILES = 10


def render(report: Report, name: str, *, everything: bool = False, wrote: bool = False) -> str:
    screen = Screen()
    view = _View(screen, report, everything=everything)
    if report:
        screen.heading("VERIFIED", name, "bold green")
        view.verified()
    else:
        screen.heading("REFUSED", name, "bold red")
        show_refusals(screen, report.refusals, everything=everything)
    show_trust(screen, report)
    view.not_verified()
    if wrote:
        screen.heading("Copied", "into the bundle, which is meant to be made public:")
        for artifact in report.artifacts:
            screen.line(f"{artifact.path} ({artifact.size:,} bytes)")
    view.closing()
    return screen.text()


class _View:
    def __init__(self, screen: Screen, report: Report, *, everything: bool) -> None:
        self._screen, self._report, self._everything = screen, report, everything

    def _some(self, items: Sequence[T], most: int) -> Sequence[T]:
        return items if self._everything else items[:most]

    def _more(self, items: Sequence[object], most: int) -> None:
        if left := len(items) - len(self._some(items, most)):
            self._screen.line(f"… and {left:,} more: add --all", "dim")

    def verified(self) -> None:
        report = self._report
        if report.claim:
            self._screen.line(report.claim.title, "bold")
            self._screen.line(report.claim.statement)
        for name in report.lineage or report.tables:
            show_table(self._screen, name, report, everything=self._everything)
        if report.ledger.sources:
            self._sources()
        self._surfaces()
        if report.claim:
            self._stated(report.claim)

    def _sources(self) -> None:
        screen, report = self._screen, self._report
        screen.heading("Read")
        steps = [step for table in report.lineage.values() for column in table.values() for step in column]
        places = {step.owner: f" from {step.text}" for step in steps if step.kind == "source"}
        for name, source in report.ledger.sources.items():
            facts = [f"{name}: {source.rows:,} rows{places.get(name, '')}"]
            facts += [f"null in {column}: {count:,}" for column, count in source.nulls.items()]
            facts += [f"{what.replace('_', ' ')} passed over: {count:,}" for what, count in source.passed_over.items()]
            screen.line("; ".join(facts))
            if source.absent:
                members = "; ".join(map(describe, self._some(source.absent_members, 3)))
                examples = f", such as {members}" if members else ""
                screen.line(f"{source.absent:,} absent{examples}: {source.absent_reason}", "yellow", depth=2)
        for name, value in report.values.items():
            text = f"[{', '.join(map(plain, value))}]" if isinstance(value, list) else plain(value)
            screen.line(f"{name} = {text if self._everything else shorten(text, 200)} (pinned)")

    def _surfaces(self) -> None:
        cells = [cell for cell in self._report.cells if cell.file != MANIFEST]
        files = [f"{file} ({count:,})" for file, count in Counter(cell.file for cell in cells).items()]
        if cells:
            self._screen.heading("Agreed", f"{len(cells):,} shown values, in {', '.join(self._some(files, _FILES))}")
            self._more(files, _FILES)
        for cell in self._some(cells, 0):
            place = cell.file if cell.line is None else f"{cell.file}:{cell.line}"
            name = " ".join(filter(None, [describe(cell.key), cell.column]))
            self._screen.line(f"{place}: {name} shown as {plain(cell.shown)}, exactly {plain(cell.exact)}")

    def _stated(self, claim: StatedClaim) -> None:
        self._screen.heading("Stated", "by the publisher")
        lines = [("Publisher", claim.publisher), *claim.subject.items(), ("Scope", claim.scope)]
        lines += [*(("Limitation", text) for text in claim.limitations), *(("Replay", text) for text in claim.replay)]
        for label, text in lines:
            if text:
                self._screen.line(f"{label}: {text}")

    def not_verified(self) -> None:
        # In a refused bundle nothing is verified, so only the steps that did not run are news.
        notes = [note for note in self._report.not_verified if self._report or note.startswith("Not run")]
        if notes:
            self._screen.heading("Not verified")
        for note in self._some(notes, _NOTES):
            self._screen.line(note)
        self._more(notes, _NOTES)

    def closing(self) -> None:
        """The verdict is the last heading as well as the first, so that scrolling cannot lose it."""
        report = self._report
        if report:
            self._screen.heading("VERIFIED", "the derived numbers follow from the pinned rows", "bold green")
        else:
            count = len(report.refusals) + report.unlisted_refusals
            self._screen.heading("REFUSED", f"for {count:,} reason{'s' * (count != 1)}", "bold red")
        for label, value in (("bundle", report.bundle), ("method", report.method)):
            if value:
                self._screen.identifier(f"{label} {value}")
