"""What one entry gives to its board: a few rows of each published table, each with its denominators."""

from dataclasses import dataclass, replace

from vac.page.rows import ShownRow, outages_first
from vac.page.tables import Tables, TableView
from vac_verifier.budget import Budget
from vac_verifier.examined import Examined
from vac_verifier.report import Report

_MOST_TABLES = 10
_MOST_ROWS = 25


@dataclass(frozen=True)
class Scores:
    table: str
    keys: list[str]
    columns: list[str]
    textual: list[str]
    rows: list[ShownRow]
    rows_left_out: int
    included: int
    excluded: int
    excluded_upstream: int
    absent: int
    outages_upstream: int


@dataclass(frozen=True)
class Standing:
    statement: str
    scores: list[Scores]


def standing_of(examined: Examined, budget: Budget) -> Standing:
    # With no plan, no chart is drawn.
    report, tables = examined.report, Tables(replace(examined, plan=None), budget)
    return Standing(
        statement=report.claim.statement if report.claim else "",
        scores=[_scores(view, report) for view in tables.views if view.published and view.ledger][:_MOST_TABLES],
    )


def _scores(view: TableView, report: Report) -> Scores:
    tables, sources = report.ledger.tables, report.ledger.sources
    # A table without groups passes its marks on, so they are counted again by the table that reads it.
    ends = {step.owner for step in view.steps if step.kind == "group"} | {
        s.name for s in view.steps if s.kind == "lookup"
    }
    rows = sorted(outages_first(view.rows, _MOST_ROWS), key=lambda row: row.position)
    return Scores(
        table=view.name,
        keys=view.keys,
        columns=view.columns,
        textual=[column for column in view.columns if column not in view.numeric],
        rows=rows,
        rows_left_out=view.rows_in_all - len(rows),
        included=tables[view.name].included,
        excluded=tables[view.name].excluded,
        excluded_upstream=sum(tables[name].excluded for name in (ends & tables.keys()) - {view.name}),
        outages_upstream=sum(tables[name].outages for name in view.ordered_upstream),
        absent=sum(sources[step.owner].absent for step in view.steps if step.kind == "source"),
    )
