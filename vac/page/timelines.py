"""An ordered table as time series: one card for each group, one panel for each quantity."""

from dataclasses import dataclass

from markupsafe import Markup

from vac.page.axes import Axis, order_axis, value_axis
from vac.page.floors import Floor, floors
from vac.page.plot import Marks, Point, draw
from vac.page.rows import ShownRow, outages_first
from vac.page.runs import Run, evaluated, latest_runs
from vac.page.wording import brief
from vac_verifier.budget import Budget, Meter
from vac_verifier.derive.expressions import AGGREGATES, Node
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.frame import Frame
from vac_verifier.values import NUMERIC, Number, Type, shorten, write

_MOST_GROUPS = 24
_MOST_RUNS = 120
_MOST_PANELS = 3
_MOST_FLOORS = 4
_MOST_DOTS = 45


@dataclass(frozen=True)
class Panel:
    quantity: str
    floors: list[str]
    svg: Markup


@dataclass(frozen=True)
class Timeline:
    row: ShownRow
    runs: int
    panels: list[Panel]


@dataclass(frozen=True)
class Timelines:
    order: str
    cards: list[Timeline]
    rules: list[str]
    """Those whose thresholds are drawn."""
    not_drawn: list[str]


def draw_timelines(
    plan: Plan, frames: dict[str, Frame], name: str, rows: list[ShownRow], room: int, budget: Budget
) -> Timelines | None:
    """None if the table has no order, or nothing numeric. `room` is the number of cards that the page can take."""
    table = plan.tables[name]
    if (order := table.spec.order) is None:
        return None
    bounds = list(floors(plan, name))
    terms = [term for term in _terms(table) if term.value != order]
    bounded = [floor.quantity for floor in bounds if floor.quantity.value != order]
    # The first term is the headline, and the floors explain its gaps.
    quantities = [*dict.fromkeys([*(terms[:1] if bounded else terms), *bounded])][:_MOST_PANELS]
    if not quantities:
        return None
    not_drawn = [formula(node) for node in dict.fromkeys([*terms, *bounded]) if node not in quantities]
    bounds = [floor for floor in bounds if floor.quantity in quantities]
    not_drawn += [formula(floor.threshold) for floor in bounds[_MOST_FLOORS:]]
    bounds, rows = bounds[:_MOST_FLOORS], outages_first(rows, min(_MOST_GROUPS, room))
    series = latest_runs(table, frames, [row.position for row in rows], quantities, _MOST_RUNS, budget) if rows else []
    cards = []
    if any(series):
        series, x = _placed(series, table.input.fields[order].type)
        levels = [_levels(bounds, quantity, budget) for quantity in quantities]
        painters = [_Painter(at, node, levels[at], series, x) for at, node in enumerate(quantities)]
        for row, runs in zip(rows, series, strict=True):
            cards.append(Timeline(row, len(runs), [each.panel(runs, last=each is painters[-1]) for each in painters]))
    return Timelines(order, cards, [*dict.fromkeys(formula(floor.rule) for floor in bounds)], not_drawn)


def _terms(table: TablePlan) -> list[Node]:
    """The numbers that the table's aggregates read, in the order of its columns. A condition is no measure."""
    nodes = (node for column in table.spec.columns for node in table.columns[column.name].walk())
    terms = (node.args[0] for node in nodes if node.op in AGGREGATES and not node.op.startswith("count"))
    return [term for term in terms if term.type in NUMERIC and term.from_rows]


def _levels(bounds: list[Floor], quantity: Node, budget: Budget) -> dict[str, Number]:
    levels = {}
    for threshold in (floor.threshold for floor in bounds if floor.quantity == quantity):
        (level,) = evaluated(threshold, {}, 1, Meter(budget))
        if level is not None:
            levels[f"{formula(threshold)} = {brief(write(level, threshold.type))}"] = level
    return levels


def _placed(series: list[list[Run]], type_: Type) -> tuple[list[list[Run]], Axis]:
    """One axis for all the groups. Text has an order but no distance, so it is evenly spaced."""
    moments = sorted({run.order for runs in series for run in runs})
    if type_ != "text":
        return series, order_axis(moments[0], moments[-1], is_time=type_ == "time")
    places, last = {moment: at for at, moment in enumerate(moments)}, len(moments) - 1
    axis = Axis(0, last, {0: shorten(moments[0], 16), last: shorten(moments[last], 16)})
    return [[run._replace(order=places[run.order]) for run in runs] for runs in series], axis


class _Painter:
    """One quantity, on the same axes in every card."""

    def __init__(self, index: int, quantity: Node, levels: dict[str, Number], series: list[list[Run]], x: Axis) -> None:
        self._index, self._name, self._levels, self._x = index, formula(quantity), levels, x
        values = (self._value(run) for runs in series for run in runs)
        self._y = value_axis([*levels.values(), *(value for value in values if value is not None)], steps=2)

    def _value(self, run: Run) -> Number | None:
        """An excluded run has no score. It is only shown against the floor that it missed."""
        return run.quantities[self._index] if run.counted or self._levels else None

    def panel(self, runs: list[Run], *, last: bool) -> Panel:
        x, y, excluded = self._x, self._y, [run for run in runs if not run.counted]
        line: list[Point] = [(run.order, self._value(run) if run.counted else None) for run in runs]
        bands: list[Point] = [(run.order, height) for run in excluded for height in (y.low, y.high, None)]
        levels: list[Point] = [
            point for level in self._levels.values() for point in ((x.low, level), (x.high, level), (x.high, None))
        ]
        missed = [(run.order, self._value(run)) for run in excluded]
        sparse = len(runs) <= _MOST_DOTS
        # A line through runs that share a moment would suggest an order that they do not have.
        joined = len({run.order for run in runs}) == len(runs)
        marks = [
            Marks("band" if sparse else "band narrow", bands, line=True),
            Marks("floor", levels, line=True),
            Marks("counted", line, line=joined, radius=2.2 if sparse else 1.2),
            Marks("missed", missed, radius=2.8 if sparse else 1.6),
        ]
        description = f"{self._name} over {len(runs)} runs, {len(excluded)} of them excluded"
        svg = draw(marks, x, y, height=64 if self._index else 88, label_x=last, description=description)
        return Panel(self._name, list(self._levels), svg)
