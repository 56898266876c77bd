"""What the page shows of each table, within the room that one page has."""

from dataclasses import dataclass

from vac.page.error_bars import error_columns
from vac.page.rows import ShownRow, choose_rows
from vac.page.scores import Scores, draw_scores
from vac.page.timelines import Timelines, draw_timelines
from vac.terminal.tables import DECIMAL, is_outage
from vac_verifier.budget import Budget
from vac_verifier.examined import Examined
from vac_verifier.refusals import OverBudget
from vac_verifier.report import LineageStep, TableLedger
from vac_verifier.values import plain

_MOST_TABLES = 100
_MOST_ROWS = 200
_MOST_COLUMNS = 40
_CELLS = 20_000
_BARS = 400
_CARDS = 48
_CLAUSES = ("input", "lookup", "exclusion", "requirement", "group", "order", "formula", "source", "column", "value")


@dataclass(frozen=True)
class TableView:
    name: str
    published: bool
    ledger: TableLedger | None
    keys: list[str]
    columns: list[str]
    numeric: set[str]
    rows: list[ShownRow]
    rows_in_all: int
    columns_left_out: int
    outages: int
    steps: list[LineageStep]
    scores: Scores | None
    timelines: Timelines | None
    timelines_too_costly: bool

    @property
    def formulas(self) -> dict[str, str]:
        return {step.name: step.text for step in self.steps if (step.kind, step.owner) == ("formula", self.name)}

    @property
    def ordered_upstream(self) -> list[str]:
        """The earlier tables in which an outage would leave this one's numbers resting on older runs."""
        return [step.owner for step in self.steps if step.kind == "order" and step.owner != self.name]


class Tables:
    def __init__(self, examined: Examined, budget: Budget) -> None:
        self._examined, self._budget = examined, budget
        self._bars, self._cards = _BARS, _CARDS
        self._errors = error_columns(examined.plan) if examined.plan else {}
        # The claim may quote a table that is not published, and its exclusions matter as much.
        names = [*dict.fromkeys([*examined.report.tables, *examined.report.lineage])]
        shown = names[:_MOST_TABLES]
        self.views = [self._view(name, _CELLS // len(shown)) for name in shown]
        self.left_out = len(names) - len(shown)
        self.outages = sum(ledger.outages for ledger in examined.report.ledger.tables.values())

    def _view(self, name: str, cells: int) -> TableView:
        report, plan = self._examined.report, self._examined.plan
        published, ledger = report.tables.get(name, []), report.ledger.tables.get(name)
        groups = ledger.groups if ledger and published else []
        names = [*dict.fromkeys(column for row in published[:_MOST_ROWS] for column in row)]
        frame = self._examined.frames.get(name)
        keys = frame.key if frame else list(groups[0].key) if groups else names[: len(published) > 1]
        others = [column for column in names if column not in keys]
        columns = others[:_MOST_COLUMNS]
        rows = choose_rows(published, groups, keys, max(1, min(_MOST_ROWS, cells // (1 + len(keys) + len(columns)))))
        scores, timelines, too_costly = None, None, False
        if plan and rows:
            scores = draw_scores(plan, name, rows, self._errors[name], self._bars)
            self._bars -= sum(len(chart.bars) for chart in scores.charts)
            try:
                timelines = draw_timelines(plan, self._examined.frames, name, rows, self._cards, self._budget)
            except OverBudget:
                # A chart evaluates formulas on excluded rows too, which verifying never had to.
                too_costly = True
            self._cards -= len(timelines.cards) if timelines else 0
        return TableView(
            name=name,
            published=name in report.tables,
            ledger=ledger,
            keys=keys,
            columns=columns,
            numeric={column for column in columns if _is_numeric(rows, column)},
            rows=rows,
            rows_in_all=len(published),
            columns_left_out=len(others) - len(columns),
            outages=sum(map(is_outage, groups)),
            steps=_steps(name, report.lineage.get(name, {})),
            scores=scores,
            timelines=timelines,
            timelines_too_costly=too_costly,
        )


def _is_numeric(rows: list[ShownRow], column: str) -> bool:
    values = (row.values.get(column) for row in rows)
    return all(value is None or DECIMAL.fullmatch(plain(value)) for value in values)


def _steps(table: str, lineage: dict[str, list[LineageStep]]) -> list[LineageStep]:
    """Each once: the table's own first, and clauses in the order in which they apply."""
    steps = {(step.kind, step.owner, step.name): step for each in lineage.values() for step in each}
    return sorted(steps.values(), key=lambda step: (step.owner != table, _CLAUSES.index(step.kind)))
