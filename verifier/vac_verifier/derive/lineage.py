"""Everything that stands between a column and the files."""

from collections.abc import Iterator

from vac_verifier.budget import Meter
from vac_verifier.derive.expressions import AGGREGATES, Node
from vac_verifier.derive.formulas import formula, literal
from vac_verifier.derive.plan import Plan, Shape
from vac_verifier.report import LineageStep
from vac_verifier.rows.walk import path_text

_Item = tuple[str, str | None]
"""A column of a source or table, its rows as a whole (None), or a pinned value (no owner)."""
_Link = LineageStep | _Item


class Lineage:
    def __init__(self, plan: Plan, meter: Meter) -> None:
        self._plan, self._meter = plan, meter
        self._links: dict[_Item, list[_Link]] = {}

    def of_published(self, others: list[tuple[str, str]]) -> dict[str, dict[str, list[LineageStep]]]:
        """By table and column: of each published column, and of the others given."""
        published = [
            (table, column) for table in self._plan.method.publish for column in self._plan.shapes[table].fields
        ]
        lineage: dict[str, dict[str, list[LineageStep]]] = {}
        for table, column in dict.fromkeys([*published, *others]):
            lineage.setdefault(table, {})[column] = self.of(table, column)
        return lineage

    def of(self, table: str, column: str) -> list[LineageStep]:
        """From the column back to the files."""
        pending: list[_Item] = [(self._plan.shapes[table].fields[column].owner, column), (table, None)]
        seen, steps = set(pending), []
        for item in pending:
            if item not in self._links:
                self._links[item] = list(self._expand(*item))
            self._meter.charge("steps", 20 * len(self._links[item]), f"tables.{table}")
            for link in self._links[item]:
                if isinstance(link, LineageStep):
                    self._meter.charge("steps", len(link.text) + len(link.reason or ""), f"tables.{table}")
                    steps.append(link)
                elif link not in seen:
                    seen.add(link)
                    pending.append(link)
        return steps

    def _expand(self, owner: str, name: str | None) -> Iterator[_Link]:
        if not owner and name:
            value = self._plan.method.values[name]
            yield LineageStep(kind="value", owner="", name=name, text=literal(value.exact, value.type))
        elif owner in self._plan.method.sources:
            yield from self._source(owner, name)
        elif name is None:
            yield from self._clauses(owner)
        else:
            table = self._plan.tables[owner]
            yield LineageStep(kind="formula", owner=owner, name=name, text=formula(table.columns[name]))
            yield from _reads(table.columns[name], self._plan.shapes[owner], table.input)
            yield owner, None

    def _source(self, owner: str, name: str | None) -> Iterator[_Link]:
        source = self._plan.method.sources[owner]
        if name is None:
            places = [
                " and ".join(p.glob + "".join(f" as {v}" for v in p.labels.values()) for p in patterns)
                for patterns in (source.members, source.files)
                if patterns
            ]
            spelled = [f"decimal mark {each.decimal!r}" for each in source.dialects if each.decimal != "."]
            spelled += [f"thousands mark {each.thousands!r}" for each in source.dialects if each.thousands]
            spelled += [
                f"{column} as {form!r}" for each in source.dialects for column, form in each.time_formats.items()
            ]
            text = ", ".join([" in ".join([path_text("doc", source.rows), *places]), *dict.fromkeys(spelled)])
            yield LineageStep(kind="source", owner=owner, name=owner, text=text)
        elif spec := source.columns.get(name):
            settings = [f"{spec.type}{'?' * spec.nullable} at {path_text(spec.root, spec.at)}"]
            bounds = {"min": spec.min, "max": spec.max, "one of": spec.one_of}
            settings += [f"{key} {literal(bound.exact, bound.type)}" for key, bound in bounds.items() if bound]
            settings += [f"{text!r} as {literal(value.exact, value.type)}" for text, value in spec.map or []]
            settings += [f"{text!r} as null" for text in spec.null]
            yield LineageStep(kind="column", owner=owner, name=name, text=", ".join(settings))

    def _clauses(self, owner: str) -> Iterator[_Link]:
        table = self._plan.tables[owner]
        spec, rows = table.spec, table.input
        yield LineageStep(kind="input", owner=owner, name=spec.input, text=spec.input)
        yield spec.input, None
        if spec.lookup:
            other = self._plan.shapes[spec.lookup.input]
            yield LineageStep(kind="lookup", owner=owner, name=spec.lookup.input, text=", ".join(spec.lookup.on))
            yield from [
                (spec.lookup.input, None),
                *((side.fields[c].owner, c) for c in spec.lookup.on for side in (rows, other)),
            ]
        for rule, node in table.exclude.items():
            yield LineageStep(
                kind="exclusion", owner=owner, name=rule, text=formula(node), reason=spec.exclude[rule].reason
            )
            yield from _reads(node, rows, rows)
        for rule, node in table.require.items():
            yield LineageStep(kind="requirement", owner=owner, name=rule, text=formula(node))
            yield from _reads(node, rows, rows)
        if spec.by is not None:
            yield LineageStep(kind="group", owner=owner, name="by", text=", ".join(spec.by))
        if spec.order:
            yield LineageStep(kind="order", owner=owner, name="order", text=spec.order)
        yield from ((rows.fields[column].owner, column) for column in [*(spec.by or []), *filter(None, [spec.order])])


def _reads(node: Node, scope: Shape, inside: Shape) -> Iterator[_Item]:
    if node.pinned:
        yield "", node.pinned
    elif node.op == "column":
        yield scope.fields[node.value].owner, node.value
    for arg in node.args:
        yield from _reads(arg, inside if node.op in AGGREGATES else scope, inside)
