"""An explanation as text, in pieces, so that a million rows need not be held at once."""

from collections.abc import Iterator

from vac.explaining.listing import as_text
from vac.explaining.model import Explanation
from vac.explaining.run import Outline
from vac.explaining.trace import Traced
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import GridColumn, Screen, plain_lines
from vac_verifier.report import Counts, Scalar
from vac_verifier.values import describe, plain, shorten

_ROWS = 50
_STEPS = {
    "formula": "{0.owner}.{0.name} = {0.text}",
    "input": "{0.owner} reads {0.name}",
    "lookup": "{0.owner} looks up {0.name} on ({0.text})",
    "exclusion": "{0.owner} excludes as {0.name}, when {0.text}: {0.reason}",
    "requirement": "{0.owner} requires {0.text}",
    "group": "{0.owner} is grouped by ({0.text})",
    "order": "{0.owner} is in order of {0.text}",
    "value": "{0.name} = {0.text} (pinned)",
    "column": "{0.owner}.{0.name} is {0.text}",
    "source": "{0.owner} is {0.text}",
}


def render(found: Outline, name: str, *, everything: bool) -> Iterator[str]:
    explanation, screen = found.explanation, Screen()
    most = None if everything or explanation.key else _ROWS
    _verdict(screen, explanation, name)
    show_refusals(screen, explanation.refusals, everything=everything)
    if explanation.table is None:
        _overview(screen, explanation)
    else:
        _table(screen, explanation, explanation.table, most)
    yield screen.text()
    for traced in found.stages:
        yield from _stage(traced, most)
    screen = Screen()
    _verdict(screen, explanation, name)
    yield "\n" + screen.text()


def _verdict(screen: Screen, explanation: Explanation, name: str) -> None:
    if explanation:
        screen.heading("VERIFIED", name, "bold green")
    else:
        screen.heading("REFUSED", f"{name}: no number here is verified", "bold red")


def _counts(counts: Counts) -> str:
    return f"{counts.included:,} of {counts.observed:,} rows counted, {counts.excluded:,} excluded"


def _overview(screen: Screen, explanation: Explanation) -> None:
    if explanation.sources:
        screen.heading("Sources")
    for name, source in explanation.sources.items():
        absent = f"; {source.absent:,} absent: {source.absent_reason}" if source.absent else ""
        screen.line(f"{name}: {source.rows:,} rows{absent}")
    if explanation.values:
        screen.heading("Pinned", "values, which are declared, not verified")
    for name, value in explanation.values.items():
        screen.line(f"{name} = {f'[{_listed(value)}]' if isinstance(value, list) else plain(value)}")
    for name, table in explanation.tables.items():
        screen.heading("Table", f"{name}{'' if table.published else ' (not published)'}: {_counts(table)}")
        screen.line(f"from {' with '.join(table.inputs)}; key ({', '.join(key.lstrip('@') for key in table.key)})")
        screen.line(f"columns: {', '.join(table.columns)}")
        for rule, count in table.rules.items():
            screen.line(f"{count:,} excluded as {rule}")
    if explanation.tables:
        screen.heading("Next", "`vac explain BUNDLE TABLE [KEY…]` gives the formulas and rows of a table or a group.")


def _listed(values: list[Scalar]) -> str:
    return shorten(", ".join(map(plain, values)), 200)


def _table(screen: Screen, explanation: Explanation, name: str, most: int | None) -> None:
    screen.heading("Table", name + (f", where {describe(explanation.key)}" if explanation.key else ""))
    if groups := explanation.groups[:most]:
        rows = [group.values | {"(counted)": group.included, "(excluded)": group.excluded} for group in groups]
        columns = {column: GridColumn(column, [shorten(plain(row[column])) for row in rows]) for column in rows[0]}
        key = explanation.tables[name].key
        screen.grid([columns[each] for each in key], [column for each, column in columns.items() if each not in key])
    if left := len(explanation.groups) - len(groups):
        screen.line(f"… and {left:,} more groups: give a key, or add --all", "dim")
    screen.heading("Lineage")
    steps = [*dict.fromkeys(step for each in explanation.lineage.values() for step in each)]
    owners = [*reversed(explanation.tables), *explanation.sources, ""]
    places = {owner: place for place, owner in enumerate(owners)}
    for step in sorted(steps, key=lambda step: (places[step.owner], step.kind in ("formula", "column"))):
        screen.line(_STEPS[step.kind].format(step))


def _stage(traced: Traced, most: int | None) -> Iterator[str]:
    stage, screen = traced.stage, Screen()
    screen.heading("Rows", f"of {stage.input} that {stage.table} reads: {_counts(stage)}")
    for name, rule in stage.rules.items():
        screen.line(f"{rule.rows:,} excluded as {name}, when {rule.when}: {rule.reason}", "yellow" * bool(rule.rows))
    if stage.listed_under:
        screen.line(f"They are listed above, with the rows that {stage.listed_under} reads.", "dim")
    yield "\n" + screen.text()
    for label, rows, limit in (("Counted:", traced.counted, most), ("Excluded:", traced.excluded, None)):
        if len(rows):
            yield plain_lines([label])
            yield from (plain_lines(block, 2) for block in as_text(traced.frame, rows[:limit], stage.rules))
        if left := len(rows) - len(rows[:limit]):
            yield plain_lines([f"… and {left:,} more: give a key, or add --all"], 2)
