"""Section 4: the manifest's form, and the method id."""

import copy
import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from naive import ROOT, canonical, nodes, unless_empty
from second_checker import budget
from second_checker.container import EVIDENCE, check_path
from second_checker.findings import demand
from second_checker.strict_json import everything, id_of, parse_bytes
from second_checker.values import is_constant

NAME = "[A-Za-z_][A-Za-z0-9_]*"
TABLE_NAME = "[A-Za-z_][A-Za-z0-9_-]*"
PROSE = ("reason", "absent", "partial", "statement", "unbound")
SPELLING = ("decimal", "thousands", "time_formats", "title_rows", "trim")


@cache
def shape(without_defaults):
    schema = json.loads((ROOT / "schemas/manifest.schema.json").read_bytes())
    schema["properties"]["results"] = {"type": "object"}
    for rule in [rule for rule, _ in everything(schema) if isinstance(rule, dict)]:
        # Python's `$` also matches before a last line end.
        if "pattern" in rule:
            rule["pattern"] += r"\Z"
        if "patternProperties" in rule:
            rule["propertyNames"]["pattern"] = next(iter(rule["patternProperties"])) + r"\Z"
        if without_defaults and "default" in rule:
            rule["not"] = {"const": rule["default"]}
    return Draft202012Validator(schema)


def each(method, member):
    found = method.get(member, [])
    return list(found.values() if isinstance(found, dict) else found)


def expressions(table):
    rules = [rule["when"] for rule in each(table, "exclude")] + each(table, "require")
    return rules + [column["formula"] for column in each(table, "columns")]


def all_nodes(method):
    return [node for table in each(method, "tables") for root in expressions(table) for node in nodes(root)]


def source_columns(method):
    return [column for source in each(method, "sources") for column in each(source, "columns")]


def all_steps(method):
    steps = [step for source in each(method, "sources") for step in each(source, "rows")]
    return steps + [step for column in source_columns(method) for step in column["at"]]


def constants(method):
    yield from each(method, "values")
    yield from (node["literal"] for node in all_nodes(method) if "literal" in node)
    for column in source_columns(method):
        yield from (column[name] for name in ("min", "max", "one_of") if name in column)
        yield from (constant for _, constant in each(column, "map"))


def prose_places(method):
    holders = [rule for table in each(method, "tables") for rule in each(table, "exclude")]
    holders += each(method, "sources") + each(method, "surfaces") + each(method, "assumptions")
    return [(holder, name) for holder in holders for name in PROSE if name in holder]


def check_shape(manifest):
    if not shape(True).is_valid(manifest):
        demand(False, "MAN-8" if shape(False).is_valid(manifest) else "MAN-7")
    claim, method = manifest["claim"], manifest["method"]
    prose = [claim["title"], claim["statement"], claim["scope"], *claim["limitations"], claim.get("publisher", "-")]
    prose += [holder[name] for holder, name in prose_places(method)]
    demand(all(map(str.strip, prose)) and all(map(is_constant, constants(method))), "MAN-7")
    for step in all_steps(method):
        demand((step["op"] == "index") == isinstance(step["arg"], int), "MAN-7")
        demand(step["op"] in {"key", "index"} or (re.fullmatch(NAME, step["arg"]) and len(step["arg"]) <= 100), "MAN-7")
    for node in all_nodes(method):
        leaf = {node["op"]} & {"name", "literal"}
        demand(node.keys() - {"op"} == leaf if leaf else node.keys() <= {"op", "args"}, "MAN-7")
    demand(not any({"probe", "unbound"} <= found.keys() for found in each(method, "assumptions")), "MAN-7")


def read_manifest(data):
    budget.charge("manifest_bytes", len(data))
    manifest = parse_bytes(data, "MAN-1", "MAN-2")
    demand(isinstance(manifest, dict) and manifest.get("format") == "vac-bundle/1", "MAN-3")
    for value, _ in everything(manifest):
        demand(not isinstance(value, dict) or "".join(value).isascii(), "MAN-4")
        demand(not isinstance(value, float) and not (isinstance(value, int) and abs(value) >= 2**53), "MAN-5")
    demand(canonical(manifest).encode() == data, "MAN-6")
    check_shape(manifest)
    paths = [artifact["path"] for artifact in manifest["artifacts"]]
    for path in paths:
        check_path(path)
        demand(path.startswith(EVIDENCE), "MAN-9")
    demand(paths == sorted(set(paths)), "MAN-10")
    return manifest


def is_draft(manifest):
    values = everything([manifest["claim"], manifest["method"]])
    return any(isinstance(value, str) and value.startswith("TODO(") for value, _ in values)


def protected(manifest):
    paths = {EVIDENCE + path for path in each(manifest["claim"], "protected")}
    return [[artifact["path"], artifact["sha256"]] for artifact in manifest["artifacts"] if artifact["path"] in paths]


def in_canonical_order(objects):
    return [json.loads(text) for text in sorted({canonical(found) for found in objects if found})]


def method_id(manifest, placeholders):
    method = copy.deepcopy(manifest["method"])
    for holder, name in prose_places(method):
        holder[name] = True
    for surface in each(method, "surfaces"):
        surface.pop("files", None)
    for source in each(method, "sources"):
        labels = [pattern.get("labels") for pattern in source.pop("files")]
        spellings = [{name: found[name] for name in SPELLING if name in found} for found in source.pop("dialects", [])]
        source.update(unless_empty(labels=in_canonical_order(labels), spellings=in_canonical_order(spellings)))
    members = {"method": method, "placeholders": sorted(set(placeholders)), "protected": protected(manifest)}
    return id_of(canonical(members | {"format": manifest["format"]}))
