"""Other ways to derive a number, tried against the one that is shown."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from vac.errors import VacError
from vac.hints.averages import Average, Averages, Key, average_behind, by_key
from vac.hints.chance import explains, is_truncated, telling_digits
from vac.tracing.occurrences import Pair
from vac.tracing.rederive import derive_with, only, upstream
from vac_verifier.budget import Meter
from vac_verifier.checks.comparator import Shown
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.frame import Frame
from vac_verifier.refusals import Refused
from vac_verifier.values import Number, Value

_DEVIATIONS = {
    "with the population deviation (`pstdev`, which divides by n)": ("stdev", "stderr"),
    "with the sample deviation (`stdev`, which divides by n - 1)": ("pstdev",),
}


@dataclass
class _Tried:
    """What one column would be, for each of its rows."""

    values: dict[str, dict[Key, Value]] = field(default_factory=dict)
    denominators: dict[Key, tuple[Value, Value]] = field(default_factory=dict)


class Alternatives:
    """Each is derived once for a whole column. When the meter runs out, those found so far still serve."""

    def __init__(self, plan: Plan, frames: dict[str, Frame], meter: Meter) -> None:
        self._plan, self._frames, self._meter = plan, frames, meter
        self._averages = Averages(plan, frames, meter)
        self._tried: dict[tuple[str, str], _Tried] = {}

    def that_fit(self, pair: Pair) -> list[str]:
        """Each completes the words "it would match"."""
        shown, row, exact = pair
        slot, key = shown.slot, tuple(row.values())
        if not (slot.is_number and isinstance(shown.value, int | Fraction)):
            return []
        if exact is not None and is_truncated(shown, exact):
            return ["if truncated, not rounded"]
        if slot.table is None:
            return []
        if (slot.table, slot.column) not in self._tried:
            self._tried[slot.table, slot.column] = _Tried()
            with suppress(Refused, VacError):
                self._try(slot.table, slot.column, self._tried[slot.table, slot.column])
        tried = self._tried[slot.table, slot.column]
        fits = [words for words, values in tried.values.items() if explains(shown, exact, values.get(key))]
        if exact and key in tried.denominators:
            fits += _other_denominator(shown, exact, *tried.denominators[key])
        return fits

    def _try(self, table: str, column: str, tried: _Tried) -> None:
        self._meter.charge("steps", 100 * len(self._plan.tables), table)
        node = self._plan.shapes[table].node(column, table)
        if average := average_behind(self._plan, table, node):
            tried.denominators = self._averages.denominators(average)
        for words, changed in self._changed_methods(table):
            last = changed.get(table, self._plan.tables[table])
            pruned = only(last, {column: last.columns[column]} if column in last.columns else {})
            frame = derive_with(changed | {table: pruned}, table, self._plan, self._frames, self._meter)
            tried.values[words] = by_key(frame, column, self._meter)
        if average:
            exact, own = by_key(self._frames[table], column, self._meter), self._averages.values(average)
            for words, others in self._other_averages(average):
                tried.values[words] = {
                    key: Fraction(exact[key] * other, own[key])
                    for key, other in others.items()
                    if own.get(key) and exact.get(key) is not None
                }

    def _other_averages(self, average: Average) -> Iterator[tuple[str, dict[Key, Value]]]:
        yield (
            f"as a micro average, with each row of `{average.table.spec.input}` weighted by its size",
            (self._averages.micro(average)),
        )
        for name, values in self._averages.macro(average):
            yield f"as a macro average over `{name}`", values

    def _changed_methods(self, table: str) -> Iterator[tuple[str, dict[str, TablePlan]]]:
        tables = upstream(self._plan, table)
        for words, ops in _DEVIATIONS.items():
            swapped = {
                each.name: replace(each, columns={name: _swap(node, ops) for name, node in each.columns.items()})
                for each in tables
                if any(part.op in ops for node in each.columns.values() for part in node.walk())
            }
            if swapped:
                yield words, swapped
        rules = [(each, rule) for each in tables for rule in each.exclude]
        for each, rule in rules:
            kept = {name: node for name, node in each.exclude.items() if name != rule}
            yield f"without the exclusion `{rule}` of `{each.name}`", {each.name: replace(each, exclude=kept)}
        if len(rules) > 1:
            yield "with no exclusion at all", {each.name: replace(each, exclude={}) for each, _ in rules}


def _swap(node: Node, ops: tuple[str, ...]) -> Node:
    if node.op not in ops:
        return replace(node, args=tuple(_swap(arg, ops) for arg in node.args))
    other = replace(node, op="stdev" if node.op == "pstdev" else "pstdev")
    if node.op != "stderr":
        return other
    return Node("div", "number", (other, Node("sqrt", "number", (Node("count", "int", observed=node.observed),))))


def _other_denominator(shown: Shown, exact: Number, used: Value, observed: Value) -> list[str]:
    """One off, or every row observed. Any other is named only if the digits shown single it out."""
    if not isinstance(used, int) or not shown.value:
        return []
    solved = round(Fraction(exact * used, shown.value))
    singled_out = used <= 2 * solved <= 4 * used and telling_digits(shown) >= len(str(solved)) + 3
    for other in (observed, used - 1, used + 1, solved * singled_out):
        if other > 0 and explains(shown, exact, Fraction(exact * used, other)):
            return [f"with a denominator of {other:,}, not {used:,}"]
    return []
