"""SPEC.md, section 5."""

from refusals.case import BOARD, DELETE, Case, formula, put, tree

TABLE, RUNS = "method.tables.board", "method.sources.runs"
LOOKUP = BOARD.but('from = "runs"', 'from = "runs"\nlookup = { from = "models", on = ["model"] }')
ROW_BY_ROW = BOARD.but(add='[tables.rows]\nfrom = "runs"\ncolumns.twice = "2 * acc"\n')
TEXT = {"type": "text", "value": "x"}


def rule(text):
    return put(f"{TABLE}.exclude.outage.when", tree(text))


def key(name):
    return [{"op": "key", "arg": name}]


CASES = {
    "recipe-invalid": [
        Case("name-twice", put("method.values.acc", TEXT), name="value-and-column"),
        Case("name-twice", put("method.tables.runs", {"from": "models"}), name="source-and-table"),
        Case("name-twice", put("method.publish", ["board", "board"]), name="publish"),
        Case("name-twice", put(f"{TABLE}.by", ["model", "model"]), name="by"),
        Case("name-twice", put(f"{TABLE}.columns.0.name", "model"), name="column"),
        Case("name-twice", put(f"{RUNS}.files.0.labels", {"model": "a"}), name="label"),
        Case("name-unknown", formula("mean(ac)"), says="Did you mean `acc`"),
        Case("name-unknown", put(f"{RUNS}.key", ["id"]), name="key"),
        Case("name-unknown", put(f"{TABLE}.order", "day"), name="order"),
        Case("table-unknown", put(f"{TABLE}.from", "run"), says="Did you mean `runs`"),
        Case("table-unknown", put("method.publish", ["runs"]), name="published-source"),
        Case("table-unknown", put(f"{RUNS}.roster", {"of": "board", "on": ["model"]}), name="roster-of-a-table"),
        Case("name-ambiguous", put("method.sources.models.columns.acc", {"type": "int", "at": key("size")}), LOOKUP),
        Case("name-needs-aggregate", formula("acc")),
        Case("definition-cycle", put(f"{TABLE}.from", "board"), name="tables"),
        Case("definition-cycle", formula("score + count()"), name="columns"),
        Case("match-types", put("method.sources.models.columns.model.type", "int"), LOOKUP),
        Case("expression-operation", put(f"{TABLE}.columns.0.formula.op", "eval"), name="unknown"),
        Case("expression-operation", formula("mean(acc, acc)"), name="arguments"),
        Case("expression-operation", formula("min(acc, rel)"), name="min-of-two", says="a if a < b else b"),
        Case("expression-type", formula("mean(model)"), name="text"),
        Case("expression-type", rule("rel"), name="condition"),
        Case("expression-type", rule("rel == None"), name="null", says="is None"),
        Case("expression-type", rule("model == 1"), name="comparison"),
        Case("expression-type", formula("mean(acc) + [1]"), name="list"),
        Case("expression-type", formula("mean(acc if t == 1 else model)"), name="choices"),
        Case("aggregate-misplaced", formula("mean(max(acc))"), name="nested", twin=formula("sum(acc) / count()")),
        Case("aggregate-misplaced", rule("rel < mean(rel)"), name="rule"),
        Case("aggregate-misplaced", formula("mean(acc)", "rows"), ROW_BY_ROW, name="no-groups"),
        Case("aggregate-setting", formula("quantile(acc, 1.5)"), name="q", twin=formula("quantile(acc, 0.5)")),
        Case("aggregate-setting", formula("last(acc, 0)"), name="n"),
        Case("rank-misplaced", formula("mean(rank(acc))")),
        Case("order-missing", put(f"{TABLE}.order", DELETE), BOARD.but("mean(acc)", "last(acc)")),
        Case("order-without-groups", put("method.tables.rows.order", "t"), ROW_BY_ROW),
        Case("threshold-literal", rule("rel < 0.5"), twin=rule("2 * rel < 2 * floor")),
        Case("threshold-literal", rule("rel < floor or not acc >= 0"), name="beside-a-pinned-one"),
        Case("bracket-unbound", put(f"{RUNS}.columns.acc.at", [{"op": "bound", "arg": "i"}])),
        Case("bracket-unbound", put(f"{RUNS}.columns.acc.at", [{"op": "array", "arg": "i"}]), name="walk"),
        Case(
            "column-setting-type",
            put(f"{RUNS}.columns.acc.min", TEXT),
            twin=put(f"{RUNS}.columns.acc.min", {"type": "int", "value": 0}),
        ),
        Case(
            "roster-of-itself",
            put(f"{RUNS}.roster", {"of": "runs", "on": ["model"]}),
            twin=put(f"{RUNS}.roster", {"of": "runs", "on": ["model"], "per": ["t"]}),
        ),
    ],
    "unbound-number": [
        Case("column-constant", formula("0.99"), name="literal"),
        Case("column-constant", formula("max(0.99)"), name="aggregate"),
        Case("column-constant", formula("floor"), name="pinned"),
    ],
}
