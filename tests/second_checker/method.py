"""Section 5: the checks of a method, which give each source and table its heading."""

from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from naive import nodes
from second_checker.findings import demand, distinct, refusing
from second_checker.globs import label_names
from second_checker.manifest import each
from second_checker.typing_rules import Typed, check_expression, check_matched, typed_constant

WALKS = {"map": "text", "array": "int"}


@dataclass
class Heading:
    """`origins` names the source or table that defines each column."""

    columns: dict
    key: list
    origins: dict
    rules: list = field(default_factory=list)
    ambiguous: frozenset = frozenset()

    def column(self, name):
        demand(name not in self.ambiguous, "MET-4")
        demand(name in self.columns, "MET-2")
        return self.columns[name]

    def listed(self, names):
        demand(distinct(names), "MET-1")
        return [self.column(name) for name in names]

    def types(self):
        return {name: column.type for name, column in self.columns.items()}


def brackets(source):
    return [(step["arg"], WALKS[step["op"]]) for step in each(source, "rows") if step["op"] in WALKS]


def column_type(column):
    return column["type"].replace("present", "bool")


def check_column(column, walked):
    demand(all(step["op"] not in WALKS for step in column["at"]), "MET-17")
    demand(all(step["arg"] in walked for step in column["at"] if step["op"] == "bound"), "MET-17")
    demand(distinct([text for text, _ in each(column, "map")] + each(column, "null")), "MET-1")
    singles = [column[name] for name in ("min", "max") if name in column] + [to for _, to in each(column, "map")]
    type_ = column["type"]
    for constant in [*singles, *filter(None, [column.get("one_of")])]:
        demand(constant["type"] == type_ or (constant["type"], type_) == ("int", "number"), "MET-18")
        demand(isinstance(constant["value"], list) == (constant is column.get("one_of")), "MET-18")


def source_heading(name, source):
    demand(all(step["op"] != "bound" for step in each(source, "rows")), "MET-17")
    labels = label_names(source["files"]) + label_names(each(source, "members"))
    pairs = [(label, "text") for label in labels] + brackets(source)
    pairs += [(column, column_type(declared)) for column, declared in source["columns"].items()]
    demand(distinct(column for column, _ in pairs), "MET-1")
    demand(distinct((dialect["file"], dialect.get("member")) for dialect in each(source, "dialects")), "MET-1")
    for column in source["columns"].values():
        check_column(column, dict(brackets(source)))
    columns = {column: Typed(type_, from_rows=True) for column, type_ in pairs}
    heading = Heading(columns, source["key"] or ["@file", "@row"], dict.fromkeys(columns, name))
    heading.listed(source["key"])
    return heading


def check_roster(name, method, headings):
    roster = method["sources"][name]["roster"]
    demand(roster["of"] in method["sources"], "MET-3")
    demand(roster["of"] != name or "per" in roster, "MET-19")
    headings[name].listed(roster["on"] + each(roster, "per"))
    for column in roster["on"]:
        check_matched(headings[name].column(column), headings[roster["of"]].column(column))


def input_heading(table, headings):
    left = headings[table["from"]]
    if "lookup" not in table:
        return left
    right, on = headings[table["lookup"]["from"]], table["lookup"]["on"]
    for pair in zip(left.listed(on), right.listed(on), strict=True):
        check_matched(*pair)
    ambiguous = left.ambiguous | right.ambiguous | (left.columns.keys() & right.columns.keys() - set(on))
    both = right.columns | left.columns
    columns = {name: column for name, column in both.items() if name not in ambiguous or name in left.key}
    return Heading(columns, left.key, right.origins | left.origins, left.rules, frozenset(ambiguous))


def check_rules(table, inherited, pinned, inside):
    demand(distinct([*inherited, *table.get("exclude", {})]), "MET-1")
    exclusions = [rule["when"] for rule in each(table, "exclude")]
    for rule in exclusions + each(table, "require"):
        found = check_expression(rule, inside)
        demand(found.type == "bool" and not found.is_list, "MET-9")
    for bound in (node for rule in exclusions for node in nodes(rule) if node["op"] in {"lt", "le", "gt", "ge"}):
        under = list(nodes(bound))
        has_literal = any(node["op"] == "literal" for node in under)
        demand(not has_literal or any(node.get("name") in pinned for node in under), "MET-15")


def table_heading(name, table, start, pinned):
    def inside(column):
        return pinned[column] if column in pinned else start.column(column)

    def outside(column):
        if column in formulas and column not in heading.columns:
            demand(column not in begun, "MET-6")
            begun.add(column)
            found = check_expression(formulas[column], outside, inside, table)
            demand(not found.is_list, "MET-9")
            heading.columns[column] = found._replace(constant=None)
        demand(column in heading.columns or column not in start.columns, "MET-5")
        return pinned[column] if column in pinned else heading.column(column)

    demand(not pinned.keys() & start.columns.keys(), "MET-1")
    check_rules(table, start.rules, pinned, inside)
    if "order" in table:
        demand("by" in table, "MET-14")
        start.column(table["order"])
    if "by" in table:
        heading = Heading(dict(zip(table["by"], start.listed(table["by"]), strict=True)), table["by"], {})
    else:
        heading = replace(start, columns=dict(start.columns), rules=[*start.rules, *table.get("exclude", {})])
    own = [column["name"] for column in each(table, "columns")]
    demand(distinct([*pinned, *heading.columns, *heading.ambiguous - heading.columns.keys(), *own]), "MET-1")
    formulas, begun = {column["name"]: column["formula"] for column in each(table, "columns")}, set()
    for column in formulas:
        outside(column)
    heading.origins = start.origins | dict.fromkeys(formulas, name)
    return heading


def inputs(table):
    return [table["from"], *([table["lookup"]["from"]] if "lookup" in table else [])]


def table_order(method):
    graph = {name: inputs(table) for name, table in method["tables"].items()}
    with refusing("MET-6", CycleError):
        return [name for name in TopologicalSorter(graph).static_order() if name in graph]


def pinned_values(method):
    return {name: typed_constant(constant) for name, constant in method.get("values", {}).items()}


def check_method(method):
    sources, tables = method["sources"], method["tables"]
    demand(distinct([*sources, *tables]) and distinct(method["publish"]), "MET-1")
    demand(all(name in sources | tables for table in tables.values() for name in inputs(table)), "MET-3")
    demand(set(method["publish"]) <= tables.keys(), "MET-3")
    headings = {name: source_heading(name, source) for name, source in sources.items()}
    for name, source in sources.items():
        if "roster" in source:
            check_roster(name, method, headings)
    for name in table_order(method):
        headings[name] = table_heading(name, tables[name], input_heading(tables[name], headings), pinned_values(method))
    for name in method["publish"]:
        demand(all(column.from_rows for column in headings[name].columns.values()), "MET-16")
    return headings
