"""A diff as text."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import TypeVar

from vac.diffing.model import Change, CountChange, Diff, MethodChange, NumberChange, Population
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen, plain_lines
from vac.terminal.tables import brief
from vac_verifier.report import Row
from vac_verifier.values import describe, plain, shorten

T = TypeVar("T")
_LINES = 40
_EXAMPLES = 3
_FILE_FACT = 40


def render(diff: Diff, names: tuple[str, str], *, everything: bool) -> Iterator[str]:
    screen = Screen()
    for label, side, name in zip(("old", "new"), (diff.old, diff.new), names, strict=True):
        screen.heading(side.verdict.upper(), f"{label}: {name}", "bold red" if side.refusals else "bold green")
        show_refusals(screen, side.refusals, everything=everything)
    yield screen.text()
    declared = "" if diff else "as declared, not verified"
    population = None if diff.population is None else list(_population(diff.population, everything=everything))
    most, spell = None if everything else _LINES, partial(_number, everything=everything)
    numbers = None if diff.numbers is None else _some(diff.numbers, spell, most)
    # However long, no change of method is left out.
    yield _section("Method", None if diff.method is None else list(map(_method, diff.method)), declared)
    yield _section("Population", population, "")
    yield _section("Numbers", numbers, "")
    yield _section("Prose", None if diff.prose is None else list(map(_change, diff.prose)), declared)


def _section(title: str, lines: list[str] | None, note: str) -> str:
    screen = Screen()
    state = "not compared, since a bundle is refused" if lines is None else "changed" if lines else "unchanged"
    screen.heading(title, state + (f" ({note})" if note and lines is not None else ""))
    return "\n" + screen.text() + plain_lines(lines or [])


def _some(items: Sequence[T], spell: Callable[[T], str], most: int | None) -> list[str]:
    lines = list(map(spell, items[:most]))
    return lines + [f"… and {len(items) - len(lines):,} more: add --all"] * (len(items) > len(lines))


def _change(change: Change, width: int | None = None) -> str:
    old, new = (text and shorten(text, width or len(text)) for text in (change.old, change.new))
    if old is None or new is None:
        return f"{change.where} {'added' if old is None else 'removed'}" + (f": {old or new}" if old or new else "")
    return f"{change.where}: {old} -> {new}"


def _method(change: MethodChange) -> str:
    return _change(change) + " (a threshold: it decides which rows count)" * (change.kind == "threshold")


def _named(where: str, key: Row) -> str:
    return f"{where} ({describe(key)})" if key else where


def _population(population: Population, *, everything: bool) -> Iterator[str]:
    most = None if everything else _LINES
    for rows in population.rows:
        yield f"{rows.where}: {rows.rows:,} row{'s' * (rows.rows != 1)} {rows.change}"
        yield from (f"  such as {example}" for example in rows.examples[: None if everything else _EXAMPLES])
    yield from (f"{where}: its rows cannot be matched, since its key changed" for where in population.not_compared)
    by_place = groupby(sorted(population.counts, key=lambda c: bool(c.key)), lambda c: (c.where, c.key))
    yield from _some([list(counts) for _, counts in by_place], _counts, most)
    yield from _some(population.files, partial(_change, width=None if everything else _FILE_FACT), most)


def _counts(of_one_place: list[CountChange]) -> str:
    return f"{_named(of_one_place[0].where, of_one_place[0].key)}: {'; '.join(map(_count, of_one_place))}"


def _count(change: CountChange) -> str:
    old, new = (f"{n:,}" if type(n) is int else "none" if n is None else plain(n) for n in (change.old, change.new))
    return f"{change.count} {old} -> {new}"


def _number(change: NumberChange, *, everything: bool) -> str:
    name = _named(f"{change.table}.{change.column}", change.key)
    old, new, step = (brief(value, everything=everything) for value in (change.old, change.new, change.difference))
    if change.change != "changed":
        return f"{name} {change.change}: {new if change.change == 'added' else old}"
    return f"{name}: {old} -> {new}" + ("" if change.difference is None else f" ({'+' * (step[0] != '-')}{step})")
