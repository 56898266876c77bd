"""SPEC.md, section 10."""

from refusals.case import DELETE, Case, pin, put, runs

BOARD, LEDGER = "results.tables.board", "results.ledger.tables.board"

CASES = {
    "result-mismatch": [
        Case("column-type-differs", put("method.tables.board.columns.0.type", "int")),
        Case("column-type-differs", put("method.tables.board.columns.0.type", DELETE), name="deleted"),
        Case("value-differs", put("results.values.floor", "0.4")),
        Case("value-differs", put("results.values", DELETE), name="deleted"),
        Case("result-differs", put(f"{BOARD}.0.score", "0.99"), says="0.625"),
        Case("result-differs", put(f"{BOARD}.0.score", "0.6250"), name="respelled"),
        Case("result-differs", put(f"{BOARD}.0.score", DELETE), name="deleted-cell"),
        Case("result-differs", put(f"{BOARD}.1", DELETE), name="deleted-row"),
        Case("result-differs", put(BOARD, DELETE), name="deleted-table"),
        Case("result-differs", put(f"{BOARD}.0.best", 1), name="extra-cell"),
        Case("result-differs", put("results.tables.best", []), name="extra-table"),
        Case("result-differs", put("results.verdict", "verified"), name="extra-member"),
        Case(
            "result-differs",
            pin("runs.jsonl", runs(0, acc=0.4)),
            name="changed-row",
            twin=pin("runs.jsonl", runs(0, note="unread")),
        ),
    ],
    "ledger-mismatch": [
        Case("source-ledger-differs", put("results.ledger.sources.runs.rows", 5)),
        Case("source-ledger-differs", put("results.ledger.sources.runs.absent", False), name="false-for-zero"),
        Case("table-ledger-differs", put(f"{LEDGER}.excluded", 0)),
        Case("table-ledger-differs", put(f"{LEDGER}.excluded", True), name="true-for-one"),
        Case("table-ledger-differs", put(f"{LEDGER}.excluded_rows", DELETE), name="hidden-rows"),
        Case("table-ledger-differs", put("results.ledger", DELETE), name="deleted"),
        Case("group-ledger-differs", put(f"{LEDGER}.groups.1.observed", 1)),
        Case("group-ledger-differs", put(f"{LEDGER}.groups", DELETE), name="deleted"),
        Case("latest-differs", put(f"{LEDGER}.groups.1.latest.qualifies", True)),
        Case("latest-differs", put(f"{LEDGER}.groups.1.latest", DELETE), name="deleted"),
    ],
}
