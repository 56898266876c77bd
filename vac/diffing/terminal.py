"""A diff as text."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from vac.diffing.model import Change, CountChange, Diff, MethodChange, NumberChange, Population
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen, plain_lines
from vac.terminal.tables import brief
from vac_verifier.report import Row
from vac_verifier.values import describe, plain, shorten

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
    numbers = None if diff.numbers is None else [_number(each, everything=everything) for each in diff.numbers]
    # However long, no change of method is left out.
    yield _section("Method", None if diff.method is None else list(map(_method, diff.method)), declared, None)
    yield _section("Population", population, "", None)
    yield _section("Numbers", numbers, "", None if everything else _LINES)
    yield _section("Prose", None if diff.prose is None else list(map(_change, diff.prose)), declared, None)


def _section(title: str, lines: list[str] | None, note: str, most: int | None) -> str:
    screen = Screen()
    state = "not compared, since a bundle is refused" if lines is None else "changed" if lines else "unchanged"
    screen.heading(title, state + (f" ({note})" if note and lines is not None else ""))
    return "\n" + screen.text() + plain_lines(_some(lines or [], most))


def _some(lines: Iterable[str], most: int | None) -> list[str]:
    lines = list(lines)
    return (
        lines if most is None or len(lines) <= most else [*lines[:most], f"… and {len(lines) - most:,} more: add --all"]
    )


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
    by_place = groupby(sorted(population.counts, key=lambda c: bool(c.key)), lambda c: _named(c.where, c.key))
    yield from _some((f"{place}: {'; '.join(map(_count, counts))}" for place, counts in by_place), most)
    yield from _some((_change(file, None if everything else _FILE_FACT) for file in population.files), most)


def _count(change: CountChange) -> str:
    old, new = (f"{n:,}" if type(n) is int else "none" if n is None else plain(n) for n in (change.old, change.new))
    return f"{change.count} {old} -> {new}"


def _number(change: NumberChange, *, everything: bool) -> str:
    name = _named(f"{change.table}.{change.column}", change.key)
    old, new, step = (brief(value, everything=everything) for value in (change.old, change.new, change.difference))
    if change.change != "changed":
        return f"{name} {change.change}: {new if change.change == 'added' else old}"
    return f"{name}: {old} -> {new}" + ("" if change.difference is None else f" ({'+' * (step[0] != '-')}{step})")
