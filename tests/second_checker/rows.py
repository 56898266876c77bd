"""Sections 7 and 8: the rows and the childless parents of one file."""

from contextlib import suppress

from naive import Refusal, written
from second_checker.cells import cell
from second_checker.findings import demand
from second_checker.method import WALKS

CHILDLESS = object()


def select(value, steps, bound):
    for step in steps:
        at = bound[step["arg"]] if step["op"] == "bound" else step["arg"]
        if isinstance(at, str):
            value = value.get(at) if isinstance(value, dict) else None
        else:
            value = value[at] if isinstance(value, list) and -len(value) <= at < len(value) else None
    return value


def reach(value, steps, bound):
    """Each row or childless parent, with the brackets walked so far."""
    if not steps:
        yield value, bound
        return
    step, *rest = steps
    if step["op"] not in WALKS:
        value = select(value, [step], bound)
        yield from reach(CHILDLESS if value is None and not rest else value, rest, bound)
        return
    demand(value is None or isinstance(value, dict if step["op"] == "map" else list), "SRC-24")
    if not value:
        yield CHILDLESS, bound
        return
    for at, member in value.items() if step["op"] == "map" else enumerate(value):
        yield from reach(member, rest, bound | {step["arg"]: at})


def read_file(source, file, documents):
    def value(name, row, document, bound):
        column = source["columns"][name]
        raw = select(document if "root" in column else row, column["at"], bound)
        return cell(raw, name, column, file.dialect, file.format in {"csv", "xml"})

    def parent(document, bound):
        known = file.labels | bound
        for name, column in source["columns"].items():
            followed = {step["arg"] for step in column["at"] if step["op"] == "bound"}
            if "root" in column and followed <= bound.keys():
                with suppress(Refusal):
                    known[name] = value(name, None, document, bound)
        named = {name: written(known[name]) for name in source["key"] if name in known}
        return named or {"@file": file.name, **bound}

    rows, parents = [], []
    for document in documents:
        for found, bound in reach(document, source.get("rows", []), {}):
            if found is CHILDLESS:
                parents.append(parent(document, bound))
            else:
                row = {name: value(name, found, document, bound) for name in source["columns"]}
                rows.append(row | file.labels | bound | {"@file": file.name, "@row": len(rows) + 1, "#": frozenset()})
    return rows, parents if rows or parents else [parent(None, {})]
