"""`rows-aggregate-v1`: aggregates that the issuer defines, over one array of rows."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from vac.vac0.check import Check, Outcome, require_some, wrong_shape
from vac.vac0.sites import Reason
from vac.vac0.sums import compensated_sum, plain_sum
from vac.vac0.values import Object, as_object, is_number, is_one_of, is_text, listing, show
from vac_verifier.values import shorten

PROFILE = "rows-aggregate-v1"
_OPERATIONS = "count", "rate_true", "sum", "mean", "min", "max"


class Aggregate(NamedTuple):
    op: str
    field: str | None
    places: int | None

    @property
    def formula(self) -> str:
        return f"{self.op}({shorten(self.field or '')})"


def run(check: Check) -> Outcome:
    path = check.spec["artifact"]
    rows = _rows(check, path)
    aggregates = read_aggregates(check.spec, check.where)
    quantities, alternatives, formulas = {}, {}, list[Object]()
    for name, aggregate in aggregates.items():
        check.files.meter.charge("steps", len(rows) * (4 + len(aggregate.field or "") // 64), path)
        column = _column(rows, aggregate, path)
        exact, quantities[name] = _evaluate(aggregate, column, plain_sum, path)
        if aggregate.op in ("sum", "mean"):
            _, alternatives[name] = _evaluate(aggregate, column, compensated_sum, path)
        formulas.append({"name": name, "formula": aggregate.formula, "unrounded": exact, "value": quantities[name]})
    outcome = Outcome(quantities, {"formulas": formulas}, alternatives=alternatives)
    check.expect(outcome)
    meanings = [f"{shorten(row['name'], 60)} = {row['formula']}" for row in formulas]
    check.leave_unverified(f"That each of the issuer's formulas over {path} deserves its name: {listing(meanings)}.")
    if moved := [row for row in formulas if not math.isclose(row["unrounded"], row["value"])]:
        rounded = [f"{shorten(row['name'], 60)} from {row['unrounded']} to {row['value']}" for row in moved]
        check.leave_unverified(f"That the issuer's rounding is fair. It moves {listing(rounded)}.")
    return outcome


def _rows(check: Check, path: str) -> list[Object]:
    found, where = check.files.json(path), path
    if isinstance(found, dict):
        if not is_text(key := check.spec.get("rows_key")):
            raise wrong_shape(f"{check.where}.rows_key", f"the key of the rows in {path}", key)
        found, where = found.get(key), f"{path} {shorten(key)}"
    rows = check.rows(found, where)
    require_some(len(rows), where, "row")
    return rows


def read_aggregates(spec: Object, where: str) -> dict[str, Aggregate]:
    if not (recipes := as_object(spec.get("recompute"))):
        raise _wrong_recipe(f"{where}.recompute", "a non-empty object", spec.get("recompute"))
    return {name: _aggregate(recipes[name], f"{where}.recompute.{shorten(name)}") for name in sorted(recipes)}


def _aggregate(recipe: Any, where: str) -> Aggregate:
    if not isinstance(recipe, dict):
        raise _wrong_recipe(where, "an object", recipe)
    op, field, places = recipe.get("op"), recipe.get("field"), recipe.get("round")
    if not is_one_of(op, _OPERATIONS):
        raise _wrong_recipe(f"{where}.op", f"one of {', '.join(_OPERATIONS)}", op)
    if op != "count" and not is_text(field):
        raise _wrong_recipe(f"{where}.field", "text", field)
    if places is not None and type(places) is not int:
        raise _wrong_recipe(f"{where}.round", "an integer", places)
    # A `count` that names a field would read as a count of the rows where it is true.
    for key in sorted(recipe.keys() - {"op", "round"}):
        if key != "field" or (op == "count" and field is not None):
            raise _wrong_recipe(f"{where}.{shorten(key)}", f"left out, since `{op}` does not read it", recipe[key])
    return Aggregate(op, None, None) if op == "count" else Aggregate(op, field, places)


def _wrong_recipe(where: str, wanted: str, value: Any) -> Reason:
    return Reason("vac0-rows-recipe", where, f"It must be {wanted}, but is {show(value)}.")


def _column(rows: list[Object], aggregate: Aggregate, path: str) -> list[Any]:
    if aggregate.field is None:
        return rows
    column, wants_flag = [row.get(aggregate.field) for row in rows], aggregate.op == "rate_true"
    for at, value in enumerate(column):
        if not (isinstance(value, bool) if wants_flag else is_number(value)):
            wanted = "true or false" if wants_flag else "a number"
            message = f"`{aggregate.formula}` needs {wanted}, but here it is {show(value)}."
            raise Reason("vac0-rows-field", f"{path} row {at + 1:,}", message)
    return column


def _evaluate(
    aggregate: Aggregate, column: list[Any], add: Callable[[list[Any]], float], path: str
) -> tuple[float, float]:
    """The value before and after rounding."""
    operations: dict[str, Callable[[list[Any]], float]] = {"count": len, "sum": add, "min": min, "max": max}
    try:
        operation = operations.get(aggregate.op)
        exact = float(operation(column)) if operation else add(column) / len(column)
        value = exact if aggregate.places is None else round(exact, aggregate.places)
    except OverflowError:
        exact = value = math.inf
    if not math.isfinite(value):
        raise Reason("vac0-rows-overflow", path, f"`{aggregate.formula}` is too large for a double.")
    return exact, value
