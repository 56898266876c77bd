"""Sections 5, 6, 8, 9 and 10 of SPEC.md, one row at a time. It is written from that text, and shares no code.

The method is taken to be well formed. A row is a dict of what Python's `json` would give for each column.
"""

import hashlib
import json
import math
import operator
import re
from bisect import bisect_right
from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

NUMERIC = {"bool", "int", "number"}
COMPARISONS = {"eq", "ne", "lt", "le", "gt", "ge"}
SPREADS = {"pstdev", "stdev", "stderr"}
AGGREGATES = {"count", "count_distinct", "sum", "mean", "median", "quantile", "min", "max", "first", "last"} | SPREADS
EPOCH = datetime(1970, 1, 1)
TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?(?: ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?))?)?"
)
LONG = 10**1000
DEFAULT_LIMITS = {"digits": 4000, "comb": 10_000, "exp": 1000}
LIMITS = ContextVar("limits", default=DEFAULT_LIMITS)
ROOT = Path(__file__).parent.parent
CODES = dict(
    re.findall(r"^- \*\*(\S+)\*\*(?:.|\n  )*\(`(\S+)`\)$", (ROOT / "SPEC.md").read_text("utf-8"), re.MULTILINE)
)


class Refusal(Exception):
    """Its arguments are obligations."""


class Fault(Exception):
    """Its arguments are the obligations that it breaks if it is not harmless."""


class Limit(Exception):
    """Its argument is an obligation."""


@dataclass(frozen=True, order=True)
class Time:
    nanoseconds: int


def read_time(text):
    *fields, decimals, sign, hours, minutes = TIME.fullmatch(text).groups()
    seconds = (datetime(*(int(field or 0) for field in fields)) - EPOCH) // timedelta(seconds=1)
    offset = (int(hours or 0) * 3600 + int(minutes or 0) * 60) * (-1 if sign == "-" else 1)
    return Time((seconds - offset) * 10**9 + int((decimals or "").ljust(9, "0")))


def read(raw, type_):
    if isinstance(raw, list):
        return [read(item, type_) for item in raw]
    if raw is None or type_ not in {"int", "number", "time"}:
        return raw
    return read_time(raw) if type_ == "time" else Fraction(repr(raw) if isinstance(raw, float) else raw)


def decimal(number, digits):
    return Context(prec=digits).divide(Decimal(number.numerator), Decimal(number.denominator))


def written(value):
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Time):
        seconds, rest = divmod(value.nanoseconds, 10**9)
        return (EPOCH + timedelta(seconds=seconds)).isoformat() + f".{rest:09}".rstrip("0").rstrip(".") + "Z"
    if value.denominator == 1:
        return int(value) if abs(value) < 2**53 else str(value)
    text = f"{decimal(value, 17):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def canonical(document):
    return json.dumps(document, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def pick(row, names):
    return tuple(row[name] for name in names)


def in_order(values):
    return [(value is not None, value) for value in values]


def shown(row, names):
    return {name: written(row[name]) for name in names}


def unless_empty(**members):
    return {name: member for name, member in members.items() if member}


def nodes(expression):
    yield expression
    for argument in expression.get("args", []):
        yield from nodes(argument)


def type_of(expression, outside, inside):
    """`outside` and `inside` give the type of a name, outside an aggregate and inside one."""
    op = expression["op"]
    if op in {"name", "literal"}:
        return outside(expression["name"]) if op == "name" else expression["literal"]["type"]
    types = [type_of(arg, inside if op in AGGREGATES else outside, inside) for arg in expression.get("args", [])]
    widest = "number" if "number" in types else "int"
    if op in {"if", "coalesce"}:
        choices = set(types[op == "if" :]) - {"null"}
        return widest if len(choices) > 1 else next(iter(choices), "null")
    if op in {"add", "sub", "mul", "neg", "abs", "sum"}:
        return widest
    if op in {"min", "max", "first", "last", "observed"} and types:
        return "int" if op in {"min", "max"} and types[0] == "bool" else types[0]
    if op in {"comb", "floor", "rank", "len", "count", "count_distinct", "observed"}:
        return "int"
    return "bool" if op in COMPARISONS | {"in", "and", "or", "not", "is_null"} else "number"


def real(op, x):
    if op == "exp" and abs(x) > LIMITS.get()["exp"]:
        raise Limit("LIM-12")
    if (op == "sqrt" and x < 0) or (op == "ln" and x <= 0):
        return None
    return Fraction(getattr(Context(prec=50), op)(decimal(x, 100)))


def comb(n, k):
    if min(n, k) < 0 or n.denominator != 1 or k.denominator != 1:
        return None
    if n > LIMITS.get()["comb"]:
        raise Limit("LIM-11")
    return math.comb(int(n), int(k))


STRICT = {
    **{op: getattr(operator, op) for op in COMPARISONS | {"add", "sub", "mul", "neg", "abs"}},
    **{op: partial(real, op) for op in ("sqrt", "exp", "ln")},
    "div": lambda a, b: Fraction(a) / b if b else None,
    "in": lambda a, b: a in b,
    "comb": comb,
    "floor": math.floor,
    "len": len,
}


@cache
def power_of_ten(digits):
    return 10**digits


def bounded(value):
    too_long = power_of_ten(LIMITS.get()["digits"])
    if isinstance(value, int | Fraction) and max(abs(value.numerator), value.denominator) >= too_long:
        raise Limit("LIM-10")
    return value


def every(function, items):
    """Each item is evaluated, so that a fault breaks the obligations of them all."""
    values, broken = [], set()
    for item in items:
        try:
            values.append(function(item))
        except Fault as fault:
            broken.update(fault.args)
    if broken:
        raise Fault(*broken)
    return values


def not_null(value, obligation="TAB-6"):
    if value is None:
        raise Fault(obligation)
    return value


def as_times(values):
    """Text that meets a time can only be a constant."""
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    if not any(isinstance(item, Time) for item in flat):
        return values
    convert = lambda value: read_time(value) if isinstance(value, str) else value  # noqa: E731
    return [list(map(convert, value)) if isinstance(value, list) else convert(value) for value in values]


def evaluate(expression, name, special=None):
    op, args = expression["op"], expression.get("args", [])
    again = partial(evaluate, name=name, special=special)
    match op:
        case "name":
            return name(expression["name"])
        case "literal":
            return read(expression["literal"]["value"], expression["literal"]["type"])
        case "and" | "or":
            return (all if op == "and" else any)(not_null(again(arg)) for arg in args)
        case "not" | "is_null":
            return not not_null(again(args[0])) if op == "not" else again(args[0]) is None
        case "if":
            return again(args[1] if not_null(again(args[0])) else args[2])
        case "coalesce":
            return next((value for value in map(again, args) if value is not None), None)
    if op not in STRICT:
        return special(expression)
    values = every(again, args)
    return None if None in values else bounded(STRICT[op](*as_times(values)))


def statistic(op, values, q):
    n = len(values)
    if op in {"count", "count_distinct"}:
        return sum(values) if op == "count" else len(set(values))
    if n == 0:
        return None
    if op in {"min", "max"}:
        return (min if op == "min" else max)(values)
    if op in {"median", "quantile"}:
        ordered, place = sorted(values), (n - 1) * (Fraction(1, 2) if op == "median" else q)
        low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
        return low + (high - low) * (place - math.floor(place))
    if math.lcm(*{value.denominator for value in values}) >= LONG:
        values = [Fraction(decimal(value, 50)) for value in values]
    total = Fraction(sum(values))
    if op in {"sum", "mean"}:
        return total if op == "sum" else total / n
    divisor = {"pstdev": n, "stdev": n - 1, "stderr": n * (n - 1)}[op]
    return real("sqrt", (sum(value * value for value in values) - total * total / n) / divisor) if divisor else None


def aggregate(expression, rows, order, scalar):
    op, args = expression["op"], expression.get("args", [])
    if not args:
        return len(rows)
    setting = scalar(args[1], {}) if len(args) > 1 else 1
    if op not in {"first", "last"}:
        return bounded(statistic(op, every(lambda row: not_null(scalar(args[0], row), "TAB-7"), rows), setting))
    pairs = every(lambda row: (not_null(row[order], "TAB-7"), scalar(args[0], row)), rows)
    if len(pairs) < setting:
        return None
    place, value = sorted(pairs, key=lambda pair: pair[0], reverse=op == "last")[int(setting) - 1]
    if any(other != value for at, other in pairs if at == place):
        raise Fault("TAB-8")
    return value


@dataclass
class Relation:
    """A row holds its marks under `#`."""

    types: dict
    key: list
    rules: list
    rows: list

    def unmarked(self):
        return [row for row in self.rows if not row["#"]]

    def ordered(self, rows):
        return sorted(rows, key=lambda row: in_order(pick(row, self.key)))


def read_source(source, rows):
    walks = {"map": "text", "array": "int"}
    types = {step["arg"]: walks[step["op"]] for step in source.get("rows", []) if step["op"] in walks}
    types |= {name: column["type"].replace("present", "bool") for name, column in source["columns"].items()}
    result, positions = [], Counter()
    for raw in rows:
        row = {name: read(raw.get(name), type_) for name, type_ in types.items()} | {"#": frozenset()}
        if not source["key"]:
            positions[raw["@file"]] += 1
            row |= {"@file": raw["@file"], "@row": positions[raw["@file"]]}
        result.append(row)
    return Relation(types, source["key"] or ["@file", "@row"], [], result)


def population(source, relation, roster, childless):
    rows, broken, missing = relation.rows, set(), []
    if not rows:
        raise Refusal("SRC-25")
    if len({pick(row, relation.key) for row in rows}) < len(rows):
        broken.add("POP-1")
    if roster:
        on, per = source["roster"]["on"], source["roster"].get("per", [])
        expected = {pick(row, on) for row in roster.rows}
        if any(pick(row, on) not in expected for row in rows):
            broken.add("POP-4")
        members = {pick(row, per) for row in rows}
        members = {start + end for start in members for end in expected} - {pick(row, per + on) for row in rows}
        missing = [dict(zip(per + on, map(written, each), strict=True)) for each in sorted(members, key=in_order)]
    parents = sorted((parent for parent in childless if parent not in missing), key=canonical)
    shortfall = source.get("count", len(rows)) - len(rows)
    if "absent" not in source:
        broken.update(
            name for name, short in [("POP-3", shortfall > 0), ("POP-5", missing), ("POP-6", parents)] if short
        )
    missing += parents
    absent = max(len(missing), shortfall)
    if shortfall < 0:
        broken.add("POP-2")
    if broken:
        raise Refusal(*broken)
    nulls = Counter(name for row in rows for name in relation.types if row[name] is None)
    return {"rows": len(rows), "absent": absent, "nulls": dict(nulls)} | unless_empty(
        absent_reason=absent and source["absent"], absent_members=missing[:1000]
    )


def look_up(left, right, on):
    both = set(left.types) & set(right.types) - set(on)
    added = [name for name in right.types if name not in left.types]
    candidates, used, rows = {}, set(), []
    for row in right.unmarked():
        candidates.setdefault(pick(row, on), []).append(row)
    for row in left.rows:
        found = candidates.get(pick(row, on), [])
        if len(found) == 1:
            used.add(pick(row, on))
        elif not row["#"]:
            raise Refusal("TAB-2" if found else "TAB-1")
        rows.append(row | {name: found[0][name] if len(found) == 1 else None for name in added})
    types = {name: type_ for name, type_ in (right.types | left.types).items() if name not in both or name in left.key}
    return Relation(types, left.key, left.rules, rows), len(right.unmarked()) - len(used)


def apply_rules(table, relation, scalar):
    def truth(expression, row):
        try:
            return scalar(expression, row)
        except Fault:
            return None

    rows, broken = [], set()
    for row in relation.rows:
        truths = {name: truth(rule["when"], row) for name, rule in table.get("exclude", {}).items()}
        marks = row["#"] | {name for name, value in truths.items() if value}
        if not marks:
            required = [truth(rule, row) for rule in table.get("require", {}).values()]
            broken |= {"TAB-3"} if None in truths.values() else set()
            broken |= {"TAB-4" if value is None else "TAB-5" for value in required if not value}
        rows.append(row | {"#": marks})
    return Relation(relation.types, relation.key, [*relation.rules, *table.get("exclude", {})], rows), broken


def tally(rows):
    excluded = sum(bool(row["#"]) for row in rows)
    return {"observed": len(rows), "included": len(rows) - excluded, "excluded": excluded}


def table_ledger(relation):
    marked = relation.ordered(row for row in relation.rows if row["#"])
    lines = [canonical([*shown(row, relation.key).values(), ",".join(sorted(row["#"]))]) + "\n" for row in marked]
    return {
        **tally(relation.rows),
        "rules": {rule: sum(rule in row["#"] for row in marked) for rule in relation.rules},
        **unless_empty(
            excluded_rows=[{"key": shown(row, relation.key), "rules": sorted(row["#"])} for row in marked[:1000]],
            excluded_digest=lines and "sha256:" + hashlib.sha256("".join(lines).encode()).hexdigest(),
        ),
    }


def group_ledger(table, types, rows):
    entry = {"key": shown(rows[0], table["by"]), **tally(rows)}
    entry |= unless_empty(rules=dict(Counter(rule for row in rows for rule in row["#"])))
    if order := table.get("order"):
        roots = [rule["when"] for rule in table.get("exclude", {}).values()]
        formulas = [column["formula"] for column in table.get("columns", [])]
        roots += [node for formula in formulas for node in nodes(formula) if node["op"] in AGGREGATES]
        names = sorted({node.get("name") for root in roots for node in nodes(root)} & set(types) - set(table["by"]))
        latest = max(rows, key=lambda row: in_order(pick(row, [order, *names])))
        if len({bool(row["#"]) for row in rows if row[order] == latest[order]}) > 1:
            raise Fault("TAB-9")
        entry["latest"] = {"row": shown(latest, [order, *names]), "qualifies": not latest["#"]}
    return entry


def column_types(table, input_types, pinned_types):
    formulas = {column["name"]: column["formula"] for column in table.get("columns", [])}
    inside = (input_types | pinned_types).__getitem__

    @cache
    def outside(name):
        return type_of(formulas[name], outside, inside) if name in formulas else inside(name)

    return {name: outside(name) for name in [*table.get("by", input_types), *formulas]}


def rank_arguments(expression, everything=False):
    for argument in expression.get("args", []):
        if expression["op"] == "rank":
            yield argument, everything
        yield from rank_arguments(argument, everything or expression["op"] == "observed")


def apply_formulas(table, result, groups, pinned, scalar):
    formulas = {column["name"]: column["formula"] for column in table.get("columns", [])}
    unmarked, ranked, done = [index for index, row in enumerate(result.rows) if not row["#"]], {}, set()

    def value(expression, index, everything=False):
        def special(node):
            args = node.get("args")
            if node["op"] == "observed":
                return value(args[0], index, True) if args else len(groups[index])
            if node["op"] == "rank":
                return rank(args[0], index, everything)
            rows = [row for row in groups[index] if everything or not row["#"]]
            return aggregate(node, rows, table.get("order"), scalar)

        return evaluate(expression, lambda name: cell(name, index), special)

    def rank(argument, index, everything):
        if result.rows[index]["#"]:
            return None
        if (id(argument), everything) not in ranked:
            found = (value(argument, at, everything) for at in unmarked)
            ranked[id(argument), everything] = sorted(other for other in found if other is not None)
        own, others = value(argument, index, everything), ranked[id(argument), everything]
        return None if own is None else 1 + len(others) - bisect_right(others, own)

    def cell(name, index):
        row = result.rows[index]
        if name in pinned:
            return pinned[name]
        if name in formulas and (name, index) not in done:
            try:
                found = value(formulas[name], index)
            except Fault:
                if not row["#"]:
                    raise
                found = None
            row[name] = int(found) if isinstance(found, bool) and result.types[name] != "bool" else found
            done.add((name, index))
        return row[name]

    # The argument of a rank is evaluated even if the rank is not.
    arguments = [found for formula in formulas.values() for found in rank_arguments(formula)]
    steps = [partial(value, argument, index, everything) for argument, everything in arguments for index in unmarked]
    every(operator.call, steps + [partial(cell, name, index) for name in formulas for index in range(len(result.rows))])


def derive_table(table, relation, other, constants, is_published):
    pinned = {name: read(constant["value"], constant["type"]) for name, constant in constants.items()}

    def scalar(expression, row):
        return evaluate(expression, lambda name: pinned[name] if name in pinned else row[name])

    unmatched = 0
    if other:
        relation, unmatched = look_up(relation, other, table["lookup"]["on"])
    relation, broken = apply_rules(table, relation, scalar)
    ledger = table_ledger(relation) | unless_empty(lookup_unmatched=unmatched)
    types = column_types(table, relation.types, {name: constant["type"] for name, constant in constants.items()})
    result, groups = Relation(types, relation.key, relation.rules, relation.rows), []
    if "by" in table:
        by, members = table["by"], {}
        for row in relation.rows:
            members.setdefault(pick(row, by), []).append(row)
        groups = [members[key] for key in sorted(members, key=in_order)]
        result = Relation(types, by, [], [{name: rows[0][name] for name in by} | {"#": frozenset()} for rows in groups])
    steps = [lambda: apply_formulas(table, result, groups, pinned, scalar)]

    def list_groups():
        entries = [group_ledger(table, relation.types, rows) for rows in groups]
        outages = [entry for entry in entries if "latest" in entry and not entry["latest"]["qualifies"]]
        members = {"groups": entries if is_published else outages[:1000], "outages": len(outages)}
        ledger.update({name: value for name, value in members.items() if value})

    steps.append(list_groups)
    try:
        every(operator.call, steps)
    except Fault as fault:
        broken.update(fault.args)
    if broken:
        raise Refusal(*broken)
    return result, ledger


def published(table):
    return [shown(row, [*table.key, *table.types]) for row in table.ordered(table.unmarked())]


def derive(method, rows, childless=None):
    """The manifest's `results`, or the set of refusal codes. `childless` names each source's childless parents."""
    sources = {name: read_source(source, rows[name]) for name, source in method["sources"].items()}
    constants, broken, ledger = method.get("values", {}), set(), {"sources": {}, "tables": {}}

    @cache
    def relation(name):
        try:
            if name in sources:
                source = method["sources"][name]
                roster = sources.get(source.get("roster", {}).get("of"))
                ledger["sources"][name] = population(source, sources[name], roster, (childless or {}).get(name, []))
                return sources[name]
            table = method["tables"][name]
            start, other = relation(table["from"]), "lookup" in table and relation(table["lookup"]["from"])
            if start is None or other is None:
                return None
            result, ledger["tables"][name] = derive_table(table, start, other, constants, name in method["publish"])
        except Refusal as refusal:
            broken.update(refusal.args)
            return None
        return result

    try:
        relations = {name: relation(name) for name in [*sources, *method["tables"]]}
    except Limit as limit:
        broken.update(limit.args)
    if broken:
        return {CODES[obligation] for obligation in broken}
    tables = {name: published(relations[name]) for name in method["publish"]}
    values = {name: constant["value"] for name, constant in constants.items()}
    return {"values": values, "tables": tables, "ledger": ledger}
