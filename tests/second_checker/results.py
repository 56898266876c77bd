"""Sections 8 to 10: derive the results with `naive`, and compare the manifest's with them."""

import naive
from second_checker import budget
from second_checker.findings import demand
from second_checker.manifest import each
from second_checker.method import inputs, table_order
from second_checker.sources import read_source
from second_checker.strict_json import same


def combinations(relation, roster, member):
    return len({naive.pick(row, each(roster, member)) for row in relation.rows})


def derive(method, headings, evidence, findings):
    """The sources and tables that were not refused, and their entries in the ledger."""
    readings, relations, ledger, rows = {}, {}, {}, 0
    for name, source in method["sources"].items():
        with findings.step():
            readings[name] = read_source(source, headings[name], evidence)
            rows += len(readings[name].relation.rows)
            budget.charge("rows", rows)
    for name, (relation, childless, passed_over) in readings.items():
        source = method["sources"][name]
        roster = readings.get(source.get("roster", {}).get("of"))
        budget.charge("rows", source.get("count", 0))
        if roster:
            budget.charge(
                "rows",
                combinations(relation, source["roster"], "per") * combinations(roster.relation, source["roster"], "on"),
            )
        with findings.step():
            entry = naive.population(source, relation, roster and roster.relation, childless)
            rows += entry["absent"]
            budget.charge("rows", rows)
            if roster or "roster" not in source:
                relations[name], ledger[name] = relation, entry | naive.unless_empty(passed_over=+passed_over)
    for name in table_order(method):
        table = method["tables"][name]
        if set(inputs(table)) <= relations.keys():
            start, other = relations[table["from"]], "lookup" in table and relations[table["lookup"]["from"]]
            with findings.step():
                found = naive.derive_table(table, start, other, method.get("values", {}), name in method["publish"])
                relations[name], ledger[name] = found
    published = [relations[name] for name in method["publish"] if name in relations]
    budget.charge("published_rows", sum(len(table.unmarked()) for table in published))
    return relations, ledger


def has_entries(stated, names, derived):
    """An entry that could not be derived is not compared."""
    if not isinstance(stated, dict) or stated.keys() - set(names):
        return False
    return all(same(stated.get(name), derived[name]) for name in names if name in derived)


def without(value, member):
    if isinstance(value, dict):
        return {name: without(item, member) for name, item in value.items() if name != member}
    return [without(item, member) for item in value] if isinstance(value, list) else value


def compare(manifest, headings, relations, ledger, findings):
    method, results = manifest["method"], manifest["results"]
    for name, table in method["tables"].items():
        types = headings[name].types()
        findings.note(all(column.get("type") == types[column["name"]] for column in each(table, "columns")), "RES-1")
    values = {name: constant["value"] for name, constant in method.get("values", {}).items()}
    findings.note(same(results.get("values"), values), "RES-2")
    tables = {name: naive.published(relations[name]) for name in method["publish"] if name in relations}
    findings.note(has_entries(results.get("tables"), method["publish"], tables), "RES-3")
    findings.note(results.keys() <= {"values", "tables", "ledger"}, "RES-3")
    stated = results.get("ledger")
    demand(isinstance(stated, dict), "RES-5")
    findings.note(has_entries(stated.get("sources"), method["sources"], ledger), "RES-4")
    findings.note(stated.keys() <= {"sources", "tables"}, "RES-5")
    entries = stated.get("tables")
    if not has_entries(entries, method["tables"], ledger):
        for member, obligation in [("latest", "RES-7"), ("groups", "RES-6")]:
            if has_entries(without(entries, member), method["tables"], without(ledger, member)):
                findings.add(obligation)
                return
        findings.add("RES-5")
