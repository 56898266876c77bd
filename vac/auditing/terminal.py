"""An audit as text. Like survivors share a line, and the cheapest come first."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import get_args

from vac.auditing.model import Attempt, AuditReport, Operation, Survivor, Target
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen, plain_lines

_GROUPS = 12
_NAMES = 15


def render(report: AuditReport, name: str, *, everything: bool) -> str:
    screen = Screen()
    if report.verdict == "refused":
        screen.heading("REFUSED", f"{name} does not verify as it is, so no edit was tried", "bold red")
        show_refusals(screen, report.refusals, everything=everything)
        return screen.text()
    view = _View(screen, report, everything=everything)
    view.opening(name)
    view.crashes()
    view.unbound_numbers()
    view.unread_fields()
    view.groups("Numbers", "in which some changes survive", lambda each: each.number)
    view.groups("Edits", "that change the report", lambda each: each.report_changed)
    view.groups("Edits", "that leave the report as it is", lambda _: True)
    view.rest()
    view.closing()
    listed = map(_survivor, report.survivors) if everything else ()
    return screen.text() + ("\nEvery survivor\n" * bool(everything and report.survivors)) + plain_lines(listed)


class _View:
    """Each section takes the fields that it shows, so that none is shown twice."""

    def __init__(self, screen: Screen, report: AuditReport, *, everything: bool) -> None:
        self._screen, self._report, self._everything = screen, report, everything
        self._tallies = {_key(tally): tally for tally in report.targets}
        self._left: dict[tuple[str, ...], list[Survivor]] = defaultdict(list)
        self._swaps = 0
        for survivor in report.survivors:
            if survivor.operation == "reorder" and not survivor.report_changed:
                self._swaps += 1
            else:
                self._left[_key(survivor)].append(survivor)

    def _take(self, wanted: Callable[[Survivor], bool]) -> list[tuple[Survivor, list[Survivor]]]:
        """The cheapest wanted survivor of each field that has one, beside all of that field's."""
        firsts = (next(filter(wanted, group), None) for group in self._left.values())
        return [(first, self._left.pop(_key(first))) for first in sorted(filter(None, firsts), key=lambda s: s.size)]

    def _some(self, lines: list[str], most: int) -> list[str]:
        if self._everything or len(lines) <= most:
            return lines
        return [*lines[:most], f"… and {len(lines) - most:,} more: add --all"]

    def opening(self, name: str) -> None:
        report = self._report
        self._screen.heading("AUDITED", name)
        self._screen.line(
            f"Tried {report.tried:,} of {'about ' * report.estimated}{report.edits:,} edits, with seed {report.seed}: "
            f"{report.refused:,} refused, {len(report.survivors):,} survived, {len(report.crashes):,} crashed."
        )
        if report.signature_removed:
            self._screen.line("The copy's signature was removed, as a forger's would be. --signers demands it.")

    def crashes(self) -> None:
        if crashes := self._report.crashes:
            self._screen.heading("Crashes", "of the verifier, which are faults in vac", "bold red")
            for line in self._some([f"{_example(crash)}: {crash.error}" for crash in crashes], _GROUPS):
                self._screen.line(line)

    def unbound_numbers(self) -> None:
        def is_unbound(survivor: Survivor) -> bool:
            tally = self._tallies[_key(survivor)]
            return survivor.part == "surface" and survivor.number and tally.survived["change"] == tally.tried["change"]

        named = ((each, f"{each.field} ({each.before} -> {each.after})") for each, _ in self._take(is_unbound))
        self._names("Numbers", "on a surface that nothing binds: every change that was tried survives", named)

    def unread_fields(self) -> None:
        self._names(
            "Fields", "that no source reads", ((each, _name(each)) for each, _ in self._take(lambda s: not s.read))
        )

    def _names(self, ours: str, rest: str, named: Iterable[tuple[Target, str]]) -> None:
        files: dict[str, list[str]] = defaultdict(list)
        for target, name in named:
            files[target.files].append(name)
        if files:
            self._screen.heading(ours, rest)
        lines = [
            f"{file}: {', '.join(self._some(sorted(names, key=_by_numbers), _NAMES))}"
            for file, names in sorted(files.items())
        ]
        for line in self._some(lines, _GROUPS):
            self._screen.line(line)

    def groups(self, ours: str, rest: str, wanted: Callable[[Survivor], bool]) -> None:
        if groups := self._take(wanted):
            self._screen.heading(ours, rest)
        shown = groups[: None if self._everything else _GROUPS]
        for first, group in shown:
            counts, tried = Counter(each.operation for each in group), self._tallies[_key(first)].tried
            shares = ", ".join(f"{op} {counts[op]:,} of {tried[op]:,}" for op in get_args(Operation) if counts[op])
            self._screen.line(f"{first.files}, {_name(first)}: {shares}")
            self._screen.line(_survivor(first), "dim", depth=2)
        if len(shown) < len(groups):
            self._screen.line(f"… and {len(groups) - len(shown):,} more fields: add --all", "dim")

    def rest(self) -> None:
        report = self._report
        if self._swaps:
            self._screen.heading("Order", f"{self._swaps:,} swaps of neighbours leave the report as it is")
        if self._everything:
            self._names("Not tried", "", ((each, _name(each)) for each in report.untried_targets))
        elif untried := len(report.untried_targets):
            self._screen.heading("Not tried", f"{untried:,} of {untried + len(report.targets):,} fields: raise --edits")
        if report.not_edited:
            self._screen.heading("Not edited")
        for line in self._some(report.not_edited, _GROUPS):
            self._screen.line(line)

    def closing(self) -> None:
        report = self._report
        of_all = f"of the {report.tried:,} edits that were tried"
        if report.crashes:
            self._screen.heading("CRASHED", f"on {len(report.crashes):,} {of_all}", "bold red")
        elif report.survivors:
            seen = sum(each.report_changed for each in report.survivors)
            text = f"{len(report.survivors):,} {of_all}; a reader sees another report after {seen:,}"
            self._screen.heading("SURVIVED", text, "bold yellow")
        else:
            self._screen.heading("NONE SURVIVED", of_all, "bold green")
        self._screen.identifier(f"bundle {report.bundle}")


def _key(target: Target) -> tuple[str, ...]:
    return target.part, target.files, target.field


def _by_numbers(name: str) -> str:
    """So that line 9 sorts before line 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name)


def _name(target: Target) -> str:
    return {"doc": "whole rows or documents"}.get(target.field, target.field.removeprefix("doc."))


def _example(edit: Attempt) -> str:
    before, after = (" ".join(text.split()) or "nothing" for text in (edit.before, edit.after))
    what = f"{edit.operation} {before}" if edit.operation in ("delete", "repeat") else f"{before} -> {after}"
    return f"{edit.size:,} byte{'s' * (edit.size != 1)} at {edit.place}: {what}"


def _survivor(survivor: Survivor) -> str:
    return _example(survivor) + (f" (changes {', '.join(survivor.changed)})" if survivor.changed else "")
