"""The method, checked as a whole: the shape of every source and table, and the order to derive them in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from vac_verifier.budget import Meter
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.method import Constant, Expression, Method, Pattern, Roster, Source, SourceColumn, Table
from vac_verifier.derive.expressions import (
    AGGREGATES,
    Node,
    Scope,
    check,
    check_condition,
    check_thresholds,
    comparable,
    is_operation,
)
from vac_verifier.refusals import Findings, Refused, did_you_mean
from vac_verifier.values import Type


@dataclass(frozen=True)
class Field:
    """A column, and the source or table that defines it."""

    type: Type
    owner: str
    from_rows: bool = True


@dataclass
class Shape:
    fields: dict[str, Field]
    key: list[str]
    rules: list[str] = field(default_factory=list)
    ambiguous: set[str] = field(default_factory=set)
    """Names that both sides of a lookup have. One that is part of the key stays, as the input's."""

    def field(self, name: str, where: str) -> Field:
        if name in self.ambiguous:
            raise Refused("name-ambiguous", where, f"Both sides of a lookup have `{name}`, so it cannot be used.")
        if name not in self.fields:
            raise Refused("name-unknown", where, f"There is no `{name}` here.", did_you_mean(name, list(self.fields)))
        return self.fields[name]

    def node(self, name: str, where: str) -> Node:
        found = self.field(name, where)
        return Node("column", found.type, value=name, from_rows=found.from_rows)


@dataclass
class TablePlan:
    name: str
    spec: Table
    input: Shape
    """The input, with the columns that the lookup adds."""
    exclude: dict[str, Node]
    require: dict[str, Node]
    columns: dict[str, Node]
    """In the order to evaluate them."""


@dataclass
class Plan:
    method: Method
    shapes: dict[str, Shape] = field(default_factory=dict)
    tables: dict[str, TablePlan] = field(default_factory=dict)
    """In the order to derive them."""

    def shape(self, name: str, where: str, *, among: Iterable[str] | None = None) -> Shape:
        known = [*self.method.sources, *self.method.tables] if among is None else list(among)
        if name not in known:
            raise Refused(
                "table-unknown", where, f"`{name}` is not defined, or cannot stand here.", did_you_mean(name, known)
            )
        return self.shapes[name]

    def check_from_rows(self, table: str, column: str, where: str) -> None:
        if not self.shapes[table].field(column, where).from_rows:
            raise Refused("column-constant", where, f"`{table}.{column}` does not depend on any row.")


def make_plan(method: Method, meter: Meter, findings: Findings) -> Plan:
    """The plan is whole only if nothing was refused."""
    plan = Plan(method)
    with findings.attempt():
        check_unique([*method.sources, *method.tables], "tables")
        check_unique(method.publish, "claim.publish")
        for name, source in method.sources.items():
            with findings.attempt():
                plan.shapes[name] = _source_shape(name, source, meter)
        for name, source in method.sources.items():
            if source.roster and {name, source.roster.of} & method.sources.keys() <= plan.shapes.keys():
                with findings.attempt():
                    _check_roster(name, source.roster, plan)
        needs = {name: [t.input, *([t.lookup.input] if t.lookup else [])] for name, t in method.tables.items()}
        defined = method.sources.keys() | method.tables.keys()
        for name in _in_dependency_order(needs, "tables"):
            if defined.intersection(needs[name]) <= plan.shapes.keys():
                with findings.attempt():
                    _plan_table(name, method.tables[name], plan, meter)
        for name in method.publish:
            if name in plan.shapes or name not in defined:
                for column in plan.shape(name, "claim.publish", among=method.tables).fields:
                    with findings.attempt():
                        if column not in plan.shapes[name].ambiguous:
                            plan.check_from_rows(name, column, f"tables.{name}.columns.{column}")
    return plan


def check_unique(names: Iterable[str], where: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise Refused("name-twice", where, f"`{name}` has two meanings here, or is listed twice.")
        seen.add(name)


def check_matchable(left: Shape, right: Shape, names: Iterable[str], where: str) -> None:
    for name in names:
        types = left.field(name, where).type, right.field(name, where).type
        if "null" in types or not comparable(*types):
            raise Refused(
                "match-types", where, f"`{name}` is of type {types[0]} on one side and {types[1]} on the other."
            )


def _in_dependency_order(needs: Mapping[str, Iterable[str]], where: str) -> list[str]:
    try:
        return [name for name in TopologicalSorter(dict(sorted(needs.items()))).static_order() if name in needs]
    except CycleError as error:
        raise Refused("definition-cycle", where, f"These define each other: {' -> '.join(error.args[1])}.") from error


def _label_names(patterns: list[Pattern], where: str) -> list[str]:
    names = [[*sorted(pattern.labels), *Glob(pattern.glob, where).names] for pattern in patterns]
    if len({tuple(sorted(each)) for each in names}) > 1:
        raise Refused("glob-labels-differ", where, "The patterns do not all give the same labels.")
    return names[0] if names else []


def _source_shape(name: str, source: Source, meter: Meter) -> Shape:
    where = f"sources.{name}"
    paths = [source.rows, *(column.at for column in source.columns.values())]
    meter.charge("expression_nodes", sum(map(len, paths)) + len(paths), where)
    for glob in (pattern.glob for pattern in (*source.files, *source.members)):
        # `re` compiles a range of characters one by one.
        wide_ranges = 0 if glob.isascii() or "[" not in glob else glob.count("-")
        meter.charge("steps", 100 + 20 * len(glob) + 20_000 * wide_ranges, where)
    labels = [*_label_names(source.files, where), *_label_names(source.members, where)]
    meter.check("expression_nodes", len(labels), where)
    brackets = [step for step in source.rows if step.op in ("map", "array")]
    types: list[tuple[str, Type]] = [(label, "text") for label in labels]
    types += [(str(step.arg), "text" if step.op == "map" else "int") for step in brackets]
    types += [(column, spec.value_type) for column, spec in sorted(source.columns.items())]
    check_unique((column for column, _ in types), where)
    check_unique(source.key, f"{where}.key")
    check_unique((f"{d.file}/{d.member}" for d in source.dialects), f"{where}.dialects")
    for place, steps in enumerate(paths):
        for step in steps:
            follows = step.op == "bound" and place > 0 and any(step.arg == bracket.arg for bracket in brackets)
            if step.op not in ("key", "index", *(("map", "array") if place == 0 else ())) and not follows:
                raise Refused("bracket-unbound", where, f"`[{step.arg}]` is not a bracket that `rows` walks.")
    for column, spec in source.columns.items():
        _check_column(spec, f"{where}.columns.{column}")
    shape = Shape({column: Field(type_, name) for column, type_ in types}, source.key)
    for column in source.key:
        shape.field(column, f"{where}.key")
    return shape


def _check_column(spec: SourceColumn, where: str) -> None:
    def fits(constant: Constant, *, is_list: bool = False) -> bool:
        same = constant.type == spec.type or (constant.type, spec.type) == ("int", "number")
        return same and isinstance(constant.value, list) == is_list

    given = [("min", spec.min), ("max", spec.max), ("one_of", spec.one_of), *(("map", v) for _, v in spec.map or [])]
    for key, constant in given:
        if constant and not fits(constant, is_list=key == "one_of"):
            raise Refused(
                "column-setting-type", where, f"`{key}` holds {constant.type}, but the column is {spec.type}."
            )
    check_unique([*(text for text, _ in spec.map or []), *spec.null], where)


def _check_roster(name: str, roster: Roster, plan: Plan) -> None:
    where, shape = f"sources.{name}.roster", plan.shapes[name]
    check_unique([*roster.on, *roster.per], where)
    check_matchable(shape, plan.shape(roster.of, where, among=plan.method.sources), roster.on, where)
    for column in roster.per:
        shape.field(column, where)
    if roster.of == name and not roster.per:
        raise Refused("roster-of-itself", where, "A source always holds its own rows, so this checks nothing.")


def _with_lookup(table: Table, plan: Plan, where: str) -> Shape:
    left = plan.shape(table.input, f"{where}.from")
    if table.lookup is None:
        return left
    right, on = plan.shape(table.lookup.input, f"{where}.lookup"), table.lookup.on
    check_unique(on, f"{where}.lookup")
    check_matchable(left, right, on, f"{where}.lookup")
    shared = (left.fields.keys() | left.ambiguous) & right.fields.keys() - set(on)
    ambiguous = left.ambiguous | shared | (right.ambiguous - set(on))
    fields = left.fields | {name: found for name, found in right.fields.items() if name not in left.fields}
    fields = {name: found for name, found in fields.items() if name not in ambiguous or name in left.key}
    return Shape(fields, left.key, left.rules, ambiguous)


def _plan_table(name: str, table: Table, plan: Plan, meter: Meter) -> None:
    where, values = f"tables.{name}", plan.method.values
    rows = _with_lookup(table, plan, where)
    meter.charge("expression_nodes", 1, where)
    meter.charge("steps", 10 * len(rows.fields) + len(values) + len(rows.rules), where)
    own = [column.name for column in table.columns]
    check_unique([*values, *rows.fields, *(rows.ambiguous - rows.fields.keys())], where)
    check_unique([*values, *({*rows.fields, *rows.ambiguous} if table.by is None else table.by), *own], where)
    check_unique([*rows.rules, *table.exclude], f"{where}.exclude")
    if table.order is not None:
        rows.field(table.order, f"{where}.order")
        if table.by is None:
            raise Refused("order-without-groups", f"{where}.order", "`order` means nothing in a table without `by`.")

    def scope(at: str, shape: Shape) -> Scope:
        return Scope(f"{where}.{at}", meter, values, shape.node)

    exclude = {r: check_condition(e.when, scope(f"exclude.{r}", rows)) for r, e in sorted(table.exclude.items())}
    for rule, condition in exclude.items():
        check_thresholds(condition, f"{where}.exclude.{rule}")
    require = {r: check_condition(e, scope(f"require.{r}", rows)) for r, e in sorted(table.require.items())}
    if table.by is None:
        output = Shape(dict(rows.fields), rows.key, [*rows.rules, *exclude], rows.ambiguous)
    else:
        output = Shape({column: rows.field(column, f"{where}.by") for column in table.by}, table.by)
    formulas, columns, kept = {column.name: column.formula for column in table.columns}, {}, list(output.fields)
    needs = {column: _outer_names(formula) for column, formula in formulas.items()}
    hidden = rows.fields.keys() - output.fields.keys()
    for column, names in needs.items():
        for stray in sorted(name for name in hidden.intersection(names) if name == column or name not in formulas):
            message = f"`{stray}` is a column of the input, so in a table with `by` it needs an aggregate around it."
            raise Refused("name-needs-aggregate", f"{where}.columns.{column}", message)
    for column in _in_dependency_order(needs, f"{where}.columns"):
        at = f"columns.{column}"
        inside = None if table.by is None else scope(at, rows)
        outer = replace(scope(at, output), inside=inside, ordered=table.order is not None, may_rank=True)
        node = columns[column] = check(formulas[column], outer)
        output.fields[column] = Field(node.type, name, node.from_rows)
    output.fields = {column: output.fields[column] for column in (*kept, *own)}
    plan.shapes[name], plan.tables[name] = output, TablePlan(name, table, rows, exclude, require, columns)


def _outer_names(expression: Expression) -> list[str]:
    if expression.name is not None:
        return [expression.name]
    if not is_operation(expression):
        return []
    args = expression.args[1:] if expression.op in AGGREGATES and expression.op != "observed" else expression.args
    return [name for arg in args for name in _outer_names(arg)]
