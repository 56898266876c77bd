"""A published table: its numbers, the rows behind them, its outages and its formulas."""

import re

from vac.terminal.screen import GridColumn, Screen
from vac_verifier.report import GroupLedger, LineageStep, Report, Scalar, TableLedger
from vac_verifier.values import describe, plain, shorten

_ROWS = 30
_DIGITS = 5
DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def show_table(screen: Screen, name: str, report: Report, *, everything: bool) -> None:
    ledger, lineage = report.ledger.tables.get(name), report.lineage.get(name, {})
    counts = (
        f": {ledger.included:,} of {ledger.observed:,} rows included, {ledger.excluded:,} excluded" if ledger else ""
    )
    screen.heading("Table", name + counts)
    rows, groups = report.tables.get(name, []), ledger.groups if ledger else []
    # However long the table, an outage is never among the rows that are left out.
    shown = [at for at in range(len(rows)) if everything or at < _ROWS or (groups and is_outage(groups[at]))]
    steps = [*{(step.kind, step.owner, step.name): step for each in lineage.values() for step in each}.values()]
    formulas = {step.name: step.text for step in steps if (step.kind, step.owner) == ("formula", name)}
    if rows and groups and not groups[0].key:
        cells = [brief(rows[0][column], everything=everything) for column in formulas]
        screen.grid(
            [],
            [
                GridColumn("", [*formulas]),
                GridColumn("", cells, right=True, style="bold"),
                GridColumn("", [f"= {text}" for text in formulas.values()]),
            ],
        )
        steps = [step for step in steps if (step.kind, step.owner) != ("formula", name)]
    elif len(rows) == 1 and not groups:
        cells = [brief(value, everything=everything) for value in rows[0].values()]
        screen.grid([], [GridColumn("", [*rows[0]]), GridColumn("", cells, right=True)])
    elif rows:
        keys = list(groups[0].key) if groups else list(rows[0])[:1]
        columns = {c: _column(c, [rows[at][c] for at in shown], everything=everything or c in keys) for c in rows[0]}
        counted = _denominators([groups[at] for at in shown]) if groups else []
        screen.grid([columns[key] for key in keys], [*(columns[c] for c in columns if c not in keys), *counted])
    if len(shown) < len(rows):
        screen.line(f"… and {len(rows) - len(shown):,} more rows: add --all", "dim")
    for owner in dict.fromkeys(step.owner for step in steps if step.kind == "order"):
        _show_outages(
            screen, "" if owner == name else f" in {owner}", report.ledger.tables[owner], everything=everything
        )
    _show_derivation(screen, name, steps, report, everything=everything)


def is_outage(group: GroupLedger) -> bool:
    return group.latest is not None and not group.latest.qualifies


def brief(value: Scalar, *, everything: bool) -> str:
    """Digits are cut, not rounded, and `…` says so: every digit shown is true."""
    text = "—" if value is None else plain(value)
    if everything:
        return text
    if DECIMAL.fullmatch(text) and "." in text:
        keep = max(
            len(text) - len(text.lstrip("-0.")) + _DIGITS + 1 - text.lstrip("-").startswith("0"), text.index(".") + 3
        )
        return shorten(text, keep) if len(text) > keep + 1 else text
    return shorten(text, 60)


def _column(name: str, values: list[Scalar], *, everything: bool) -> GridColumn:
    numeric = all(value is None or DECIMAL.fullmatch(plain(value)) for value in values)
    return GridColumn(name, [shorten(brief(value, everything=everything), 200) for value in values], right=numeric)


def _denominators(groups: list[GroupLedger]) -> list[GridColumn]:
    """In brackets, which no column of the publisher's can have in its name."""
    columns = [
        GridColumn("(included)", [f"{group.included:,}" for group in groups], right=True),
        GridColumn("(excluded)", [f"{group.excluded:,}" for group in groups], right=True),
    ]
    if any(map(is_outage, groups)):
        columns.append(GridColumn("(latest)", ["OUTAGE" * is_outage(group) for group in groups], style="bold yellow"))
    return columns


def _show_outages(screen: Screen, place: str, ledger: TableLedger, *, everything: bool) -> None:
    groups = [*filter(is_outage, ledger.groups)][: None if everything else _ROWS]
    for group in groups:
        whose, latest = describe(group.key) or "all", describe(group.latest.row if group.latest else {})
        standing = "its numbers are from earlier runs" if group.included else "no run of it counts"
        screen.line(f"Outage{place}: the latest run of {whose} is excluded, so {standing} ({latest}).", "yellow")
    if len(groups) < ledger.outages:
        screen.line(f"… and {ledger.outages - len(groups):,} more outages{place}", "yellow")


def _show_derivation(screen: Screen, name: str, steps: list[LineageStep], report: Report, *, everything: bool) -> None:
    """Back through every table that it reads, so that no chain of them hides an exclusion."""
    for step in steps:
        if step.kind == "formula":
            screen.line(f"{'' if step.owner == name else step.owner + '.'}{step.name} = {step.text}", "dim")
    for owner in dict.fromkeys(step.owner for step in steps if step.kind == "input"):
        own, ledger = [step for step in steps if step.owner == owner], report.ledger.tables[owner]
        words = {
            "input": "from {0.name}",
            "lookup": "with {0.name} on ({0.text})",
            "group": "by ({0.text})",
            "order": "in order of {0.text}",
        }
        clauses = [
            words[step.kind].format(step) for step in own if step.kind in words and (step.text or step.kind != "group")
        ]
        unmatched = f"; {ledger.lookup_unmatched:,} lookup rows never matched" if ledger.lookup_unmatched else ""
        counts = "" if owner == name else f": {ledger.included:,} of {ledger.observed:,} rows included"
        screen.line(f"{owner} is {', '.join(clauses)}{counts}{unmatched}", "dim")
        for step in own:
            if step.kind == "exclusion":
                screen.line(
                    f"{owner} excludes {ledger.rules[step.name]:,} as {step.name}, when {step.text}: {step.reason}"
                )
            elif step.kind == "requirement":
                screen.line(f"{owner} requires {step.text}", "dim")
    for step in steps:
        # A column that is not simply the field of its own name changes what the formulas mean.
        if step.kind == "column" and (
            everything or not re.fullmatch(rf"\w+\?? at row\.{step.name}(, (min|max|one of) [^']*)?", step.text)
        ):
            screen.line(f"{step.owner}.{step.name} is {step.text}", "dim")
