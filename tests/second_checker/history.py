"""Section 17."""

from naive import pick
from second_checker.findings import demand
from second_checker.manifest import all_nodes, each
from second_checker.method import brackets, inputs
from second_checker.summaries import Summary


def sources_of_rows(method, displays):
    pending, seen = list(method["publish"]), set()
    for display in displays:
        pending += [display.surface["table"]] if isinstance(display, Summary) else display.reads
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            if name in method["tables"]:
                pending += inputs(method["tables"][name])
            elif "roster" in method["sources"][name]:
                pending.append(method["sources"][name]["roster"]["of"])
    return seen & method["sources"].keys()


def named_columns(method, headings):
    names = {node.get("name") for node in all_nodes(method)}
    for table in each(method, "tables"):
        names |= {*each(table, "by"), table.get("order"), *each(table.get("lookup", {}), "on")}
    for source in each(method, "sources"):
        names |= {*each(source.get("roster", {}), "on"), *each(source.get("roster", {}), "per")}
    return names.union(*(headings[name].columns for name in method["publish"]))


def check_history(earlier, later, findings):
    demand(not earlier.findings, "HIS-1")
    demand(earlier.method_id == later.method_id, "HIS-2")
    method = earlier.manifest["method"]
    for name in sources_of_rows(method, earlier.displays):
        with findings.step():
            source, old = method["sources"][name], earlier.relations[name]
            demand(source["key"], "HIS-3")
            demand(name in later.relations, "HIS-4")
            new = later.relations[name]
            positions = {bracket for bracket, type_ in brackets(source) if type_ == "int"}
            compared = old.types.keys() - (positions - named_columns(method, earlier.headings))
            rows = {pick(row, new.key): row for row in new.rows}
            for row in old.rows:
                match = rows.get(pick(row, old.key))
                demand(match, "HIS-5")
                demand(all(column in match and match[column] == row[column] for column in compared), "HIS-6")
