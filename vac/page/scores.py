"""A column of a table as bars, with error bars where the table has them."""

from dataclasses import dataclass
from decimal import Decimal

from markupsafe import Markup

from vac.page.axes import Axis, value_axis
from vac.page.plot import Marks, Point, draw
from vac.page.rows import ShownRow, outages_first
from vac.page.wording import brief
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.plan import Plan
from vac_verifier.report import Scalar
from vac_verifier.values import Number, exact

_MOST_COLUMNS = 6
_MOST_BARS = 20
_ACROSS = Axis(-3, 3, {})


@dataclass(frozen=True)
class Bar:
    row: ShownRow
    text: str
    svg: Markup


@dataclass(frozen=True)
class ScoreChart:
    column: str
    error: str | None
    error_formula: str | None
    bars: list[Bar]


@dataclass(frozen=True)
class Scores:
    charts: list[ScoreChart]
    columns_left_out: int


def draw_scores(plan: Plan, table: str, rows: list[ShownRow], errors: dict[str, str], room: int) -> Scores:
    """`room` is the number of bars that the page can still take."""
    shape = plan.shapes[table]
    types = {name: field.type for name, field in shape.fields.items() if name not in shape.key}
    errors = {score: error for score, error in errors.items() if {score, error} <= types.keys()}
    numbers = [name for name in types if types[name] == "number"] or [name for name in types if types[name] == "int"]
    others = [name for name in numbers if name not in errors and name not in errors.values()]
    # Without errors, bars only compare rows: one alone says nothing, and the first few of many mislead.
    columns = [*(name for name in types if name in errors), *(others if 1 < len(rows) <= _MOST_BARS else [])]
    rows = sorted(outages_first(rows, _MOST_BARS), key=lambda row: row.position)
    most = _MOST_COLUMNS if errors else _MOST_COLUMNS // 2
    drawn = columns[: min(most, room // len(rows))]
    charts = []
    for column in drawn:
        error = errors.get(column)
        text = formula(plan.tables[shape.fields[error].owner].columns[error]) if error else None
        charts.append(ScoreChart(column, error, text, _bars(rows, column, error)))
    return Scores(charts, len(columns) - len(drawn))


def _number(written: Scalar) -> Number | None:
    return None if written is None else exact(Decimal(written))


def _bars(rows: list[ShownRow], column: str, error: str | None) -> list[Bar]:
    spans = [(_number(row.values[column]), _number(row.values[error]) if error else None) for row in rows]
    axis = value_axis(value + side * (half or 0) for value, half in spans if value is not None for side in (-1, 1))
    bars = []
    for row, (value, half) in zip(rows, spans, strict=True):
        text, marks = brief(row.values[column]), []
        if value is not None:
            marks.append(Marks("bar stale" if row.outage else "bar", [(0, 0), (value, 0)], line=True))
            if error and half is not None:
                text += f" ± {brief(row.values[error])}"
                marks.append(Marks("error", _whiskers(value - half, value + half), line=True))
        svg = draw(marks, axis, _ACROSS, height=14, label_x=row is rows[-1], description=f"{column}: {text}")
        bars.append(Bar(row, text, svg))
    return bars


def _whiskers(low: Number, high: Number) -> list[Point]:
    return [(low, -2), (low, 2), (low, 0), (high, 0), (high, 2), (high, -2)]
