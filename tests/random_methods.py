"""Seeded methods and rows, and bundles of them written without the bundler."""

import hashlib
import random
from dataclasses import dataclass, field

import naive
import vac
from support import jsonl, write_files

VALUES = {
    "bool": [True, False],
    "int": [0, 1, 2, 3, -1, 7, 10, 2**31, 2**53 - 1, 2**53, 2**53 + 1, 2**63 - 1, -(2**63), 2**63, 10**30, 2**32 + 5],
    "number": [
        *(0.5, 0.1, 0.2, 0.3, 0.1 + 0.2, -0.0, 1, 2.0, -2.5, 1e-8, 1.2345678901234567e-8, 999999999.9999999, 1e9),
        *(1e-9, 1e30, 5e-324, 1e23, 2**53 + 1, 9007199254740992.0, 10**23, 1.7976931348623157e308, -(2**63) - 1),
    ],
    "text": ["a", "b", "ab", "B", "é", "\uff5e", "\U0001f600", 'q"\\', "x,y", "1", "", " a", "l\nm", "\x00\x7f\u2028"],
    "time": [
        *(
            "2024-01-01T00:00:00Z",
            "2024-01-01T02:00:00+02:00",
            "2024-01-01T00:00:00.000000001Z",
            "2024-03-01 12:30:00Z",
        ),
        *("1969-12-31T23:59:59.5Z", "2024-01-01", "2023-12-31 18:30 -0530", "2024-02-29T01:02:03.25 UTC"),
        *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999Z", "2262-04-11T23:47:16.854775808Z"),
    ],
}
COLUMNS = {"b": "bool", "i": "int", "j": "int", "x": "number", "y": "number", "s": "text", "t": "time"}
NUMERIC = ["bool", "int", "number", "number"]


def call(op, *args):
    return {"op": op, "args": list(args)} if args else {"op": op}


def name(text):
    return {"op": "name", "name": text}


def constant(type_, raw):
    value = naive.read(raw, type_)
    return {"type": type_, "value": list(map(naive.written, value)) if isinstance(raw, list) else naive.written(value)}


def literal(type_, raw):
    return {"op": "literal", "literal": constant(type_, raw)}


def source(file, types, key, nullable=()):
    columns = {
        column: {"type": type_, "at": [{"op": "key", "arg": column}]} | naive.unless_empty(nullable=column in nullable)
        for column, type_ in types.items()
    }
    return {"files": [{"glob": file}], "columns": columns, "key": key}


@dataclass
class Scope:
    """`names` gives each name's type, and `inside` is the scope within an aggregate."""

    rng: random.Random
    names: dict
    inside: "Scope | None" = None
    ordered: bool = False
    ranks: bool = False
    in_exclusion: bool = False

    def column(self, type_):
        fitting = [column for column, found in self.names.items() if found == type_]
        return name(self.rng.choice(fitting)) if fitting else self.constant(type_)

    def constant(self, type_):
        if self.in_exclusion or self.rng.random() < 0.3:
            return name(f"pinned_{type_}")
        return literal(type_, self.rng.choice(VALUES[type_][: self.rng.choice([5, 99])]))

    def numeric(self, depth):
        return self.expression(self.rng.choice(NUMERIC), depth)

    def expression(self, type_, depth):
        rng = self.rng
        if self.inside and rng.random() < (0.4 if depth else 0.8):
            return self.aggregate(type_, rng.randrange(2))
        if depth == 0 or rng.random() < 0.15:
            return self.constant(type_) if rng.random() < 0.2 else self.column(type_)
        own = {"bool": self.condition, "int": self.integer, "number": self.number}.get(type_)
        if own and rng.random() < 0.75:
            return own(depth - 1)
        narrower = rng.choice({"int": ["bool", "int"], "number": NUMERIC}.get(type_, [type_]))
        choices = [self.expression(type_, depth - 1), self.expression(narrower, depth - 1)]
        if rng.random() < 0.12 and not self.in_exclusion:
            choices[1] = literal("null", None)
        rng.shuffle(choices)
        return call("coalesce", *choices) if rng.random() < 0.5 else call("if", self.decided(depth - 1), *choices)

    def decided(self, depth):
        """Most conditions are guarded against null, or few cases would verify."""
        condition = self.expression("bool", depth)
        return call("coalesce", condition, self.constant("bool")) if self.rng.random() < 0.7 else condition

    def condition(self, depth):
        rng = self.rng
        op, type_ = rng.choice(["compare"] * 5 + ["in", "and", "or", "not", "is_null"]), rng.choice([*VALUES])
        other = rng.choice(NUMERIC) if type_ in NUMERIC else type_
        if op in {"and", "or", "not"}:
            return call(op, *(self.decided(depth) for _ in range(1 if op == "not" else rng.choice([2, 3]))))
        left = self.expression(type_, depth)
        if op == "is_null":
            return call(op, left)
        if op == "in" and not (self.in_exclusion or (type_ == "text" and rng.random() < 0.5)):
            return call(op, left, literal("text" if other == "time" else other, rng.sample(VALUES[other], 2)))
        right = self.expression(other, depth)
        if type_ == "time" and not self.in_exclusion and rng.random() < 0.3:
            right = literal("text", rng.choice(VALUES["time"]))
        return call(op if (op, type_) == ("in", "text") else rng.choice(sorted(naive.COMPARISONS)), left, right)

    def integer(self, depth):
        op = self.rng.choice(["add", "sub", "mul", "neg", "abs", "floor", "comb", "len"] + ["rank"] * 2 * self.ranks)
        if op == "len":
            listed = self.rng.random() < 0.2 and not self.in_exclusion
            return call(op, literal("int", [1, 1, 2]) if listed else self.expression("text", depth))
        if op in {"floor", "rank"}:
            return call(op, self.numeric(depth))
        if op == "comb":
            return call(op, self.capped(depth), self.numeric(depth))
        types = self.rng.choices(["int", "int", "bool"], k=1 if op in {"neg", "abs"} else 2)
        return call(op, *(self.expression(type_, depth) for type_ in types))

    def number(self, depth):
        op = self.rng.choice(["add", "sub", "mul", "div", "div", "neg", "abs", "sqrt", "ln", "exp"])
        if op in {"sqrt", "ln", "exp"}:
            return call(op, self.capped(depth) if op == "exp" else self.numeric(depth))
        args = [self.expression("number", depth), *([] if op in {"neg", "abs"} else [self.numeric(depth)])]
        return call(op, *self.rng.sample(args, len(args)))

    def capped(self, depth):
        """Within the limits of `exp` and `comb`, if `if` is as lazy as it should be."""
        value = self.numeric(min(depth, 1))
        small = call("coalesce", call("lt", call("abs", value), name("cap")), name("pinned_bool"))
        return call("if", small, value, name("cap"))

    def term(self, type_, depth):
        term = self.inside.expression(type_, depth)
        return call("coalesce", term, self.constant(type_)) if self.rng.random() < 0.8 else term

    def aggregate(self, type_, depth):
        rng = self.rng
        ops = {
            "bool": [],
            "int": ["count", "count_distinct", "sum", "min", "max", "observed"],
            "number": ["sum", "mean", "median", "quantile", "stdev", "pstdev", "stderr", "min", "max"],
        }.get(type_, ["min", "max"]) + ["first", "last"] * self.ordered
        op = rng.choice(ops or ["none"])
        if op == "none":
            return call("gt", self.aggregate("int", depth), self.constant("int"))
        if op in {"first", "last"}:
            nth = [literal("int", rng.randint(1, 3))] * rng.randrange(2)
            args = [self.inside.expression(type_, depth), *nth]
        elif op in {"count", "observed"}:
            args = [self.term("bool", depth)] if op == "count" and rng.random() < 0.7 else []
        elif op == "count_distinct":
            args = [self.term(rng.choice([*VALUES]), depth)]
        elif op in {"sum", "min", "max"}:
            args = [self.term(rng.choice(["int", "bool"]) if type_ == "int" else type_, depth)]
        else:
            share = [literal("number", rng.choice([0, 0.1, 0.25, 0.9, 1]))] if op == "quantile" else []
            args = [self.term(rng.choice(NUMERIC), depth), *share]
        return call("observed", call(op, *args)) if rng.random() < 0.2 else call(op, *args)


def depends_on_rows(formula):
    return any(
        node["op"] in {"count", "sum"}
        or node == call("observed")
        or (node["op"] == "name" and node["name"] != "cap" and not node["name"].startswith("pinned_"))
        for node in naive.nodes(formula)
    )


@dataclass
class Case:
    method: dict
    rows: dict
    childless: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)

    def expected(self):
        return naive.derive(self.method, self.rows, self.childless)


def one_table(rows, types, columns, **table):
    table |= {"from": "runs", "columns": [{"name": n, "formula": f, "type": t} for n, (f, t) in columns.items()]}
    method = {"sources": {"runs": source("runs.jsonl", types, ["n"])}, "tables": {"out": table}, "publish": ["out"]}
    return Case(method, {"runs": rows}, files={"runs.jsonl": jsonl(rows)})


def random_rows(rng, size, nullable, usable):
    """A column has a few tame values, some awkward ones, or nearly as many values as rows."""
    draws = {}
    for column, type_ in COLUMNS.items():
        pool = [value for value in VALUES[type_] if usable(value)]
        pool = rng.choice([pool[:4], pool[:9], rng.sample(pool, min(len(pool), 4)), pool])
        if type_ in {"int", "number"} and rng.random() < 0.3:
            scale = 10 ** rng.randint(0, 12)
            pool = [rng.randint(1, scale) if type_ == "int" else rng.uniform(-1, 1) * scale for _ in range(size)]
        draws[column] = rng.choices([*pool, *[None] * (column in nullable)], k=size)
    return [
        {"g": rng.choice("pqr"), "n": n, **{column: values[n] for column, values in draws.items()}} for n in range(size)
    ]


def random_population(rng, case, runs):
    """Declares the rows' population, mostly so that it holds."""
    rows = case.rows["runs"]
    if rng.random() < 0.25:
        runs["count"] = max(len(rows) + rng.choice([0, 0, 0, 0, 2, 2, -1]), 1)
    if rng.random() < 0.3:
        runs["roster"] = {"of": "info", "on": ["g"]} | rng.choice([{}, {"per": ["b"]}, {"per": ["t", "x"]}])
    elif rng.random() < 0.1:
        runs["roster"] = {"of": "runs", "on": [rng.choice("ixst")], "per": ["g"]}
    if rng.random() < 0.9:
        runs["absent"] = "Not run."
    if not runs["key"]:
        for row in rows:
            row["@file"] = "runs.jsonl"


def random_table(rng, label, shapes):
    start = rng.choice([*list(shapes)[-2:], "runs"])
    table, types = {"from": start}, dict(shapes[start])
    other = rng.choice(["info", "info", *shapes])
    fresh = {"info": {"g": "text", "w": "number", "label": "text"}, **shapes}[other]
    on = sorted(set(types) & set(fresh))
    if rng.random() < 0.5 and other != start:
        table["lookup"] = {"from": other, "on": on}
        types |= fresh
    for index in range(rng.choice([0, 0, 1, 1, 2])):
        when = Scope(rng, types, in_exclusion=True).decided(rng.randrange(3))
        table.setdefault("exclude", {})[f"{rng.choice('az')}-{label}{index}"] = {"when": when, "reason": "Unfit."}
    if rng.random() < 0.1:
        table["require"] = {"holds": call("or", *(Scope(rng, types).decided(1) for _ in range(3)))}
    scope = Scope(rng, dict(types), ranks=True)
    if rng.random() < 0.55:
        table["by"] = rng.sample(sorted(types), min(rng.choice([0, 1, 1, 2]), len(types)))
        if rng.random() < 0.6:
            table["order"] = "n" if "n" in types and rng.random() < 0.6 else rng.choice(sorted(types))
        scope = Scope(rng, {column: types[column] for column in table["by"]}, Scope(rng, types), "order" in table, True)
    table["columns"] = []
    while len(table["columns"]) < 3:
        type_ = rng.choice([*VALUES, "int", "number", "number"])
        if depends_on_rows(formula := scope.expression(type_, rng.randrange(4))):
            column = f"{label}_{len(table['columns'])}"
            table["columns"].append({"name": column, "formula": formula, "type": type_})
            scope.names[column] = type_
    rng.shuffle(table["columns"])
    return table, scope.names


def random_case(seed, size=None, *, keyed=False, usable=lambda _: True):
    rng = random.Random(seed)
    nullable = rng.sample(sorted(COLUMNS), rng.choice([0, 1, 3]))
    rows = random_rows(rng, size or rng.choice([1, 2, 5, 12, 30]), nullable, usable)
    groups = rng.choice(["pqr"] * 6 + ["pqrs"] * 5 + ["pq"])
    info = [{"g": g, "w": rng.choice(VALUES["number"][:9]), "label": rng.choice("LM")} for g in groups]
    types = {"g": "text", "n": "int", **COLUMNS}
    key = rng.choice([["n"], ["g", "n"], [rng.choice("bixst"), "n"]] * 4 + [["x", "t", "i"]] + [[]] * 3 * (not keyed))
    sources = {
        "runs": source("runs.jsonl", types, key, nullable),
        "info": source("info.jsonl", {"g": "text", "w": "number", "label": "text"}, ["g"]),
    }
    values = {f"pinned_{type_}": constant(type_, rng.choice(pool)) for type_, pool in VALUES.items()}
    method = {"values": values | {"cap": constant("int", 40)}, "sources": sources, "tables": {}}
    case, shapes = Case(method, {"runs": rows, "info": info}), {"runs": types}
    random_population(rng, case, sources["runs"])
    for label in ["c", "a", "d", "e"][: rng.randint(1, 4)]:
        method["tables"][label], shapes[label] = random_table(rng, label, shapes)
    method["publish"] = [table for table in method["tables"] if table == label or rng.random() < 0.7]
    case.files = {f"{each}.jsonl": jsonl(found) for each, found in case.rows.items()}
    return case


def verify(folder, method, files, results):
    """The report on a bundle that claims these results."""
    write_files(folder, {f"evidence/{path}": content for path, content in files.items()})
    artifacts = []
    for path in sorted(f"evidence/{path}" for path in files):
        data = (folder / path).read_bytes()
        artifacts.append({"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()})
    claim = {"title": "Test", "statement": "A claim.", "scope": "Invented rows.", "limitations": ["They are invented."]}
    manifest = {"format": "vac-bundle/1", "claim": claim, "artifacts": artifacts, "method": method, "results": results}
    write_files(folder, {"vac.json": naive.canonical(manifest), ".gitattributes": "* -text\n"})
    return vac.verify(folder)


def check(folder, case, expected):
    """Holds the verifier to the oracle's answer, and says what that was."""
    refused = isinstance(expected, set)
    report = verify(folder, case.method, case.files, {} if refused else expected)
    if refused:
        # A manifest with no results differs anyway. Of several causes, a verifier may stop at the first.
        found = {refusal.code for refusal in report.refusals} - {"result-mismatch", "ledger-mismatch"}
        assert found, (folder.name, expected)
        assert found <= expected, (folder.name, expected, report.refusals[:3])
        return found
    assert report.verdict == "verified", (folder.name, report.refusals[:3])
    derived = report.model_dump(include={"values", "tables", "ledger"})
    assert naive.canonical(derived) == naive.canonical(expected), folder.name
    return {"verified"}
