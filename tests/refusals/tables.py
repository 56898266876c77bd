"""SPEC.md, sections 8 and 9: populations and tables."""

from refusals.case import BOARD, RUNS, Case, both, one_source, pin, put, runs
from support import jsonl


def source(line):
    return BOARD.but('files = "runs.jsonl"', f'files = "runs.jsonl"\n{line}')


def table(line, project=BOARD):
    return project.but('from = "runs"', f'from = "runs"\n{line}')


def rows(text):
    return pin("runs.jsonl", text)


ROSTER = source('roster = { of = "models", on = ["model"], per = ["t"] }')
LOOKUP = table('lookup = { from = "models", on = ["model"] }').but('key = ["model"]', 'key = ["size"]')
# The excluded run has a null, which does no harm there.
NULLS = BOARD.but('acc = "number", rel = "number"', 'acc = "number?", rel = "number?"').but(
    files={"runs.jsonl": runs(3, acc=None)}
)
COUNTED_NULLS = "results.ledger.sources.runs.nulls"
TIES = BOARD.but('key = ["model", "t"]', "key = []")
PARENTS = one_source("s.json", '{"a": [{"x": 1}], "b": [{"x": 1}]}', settings='rows = "doc[model][i]"')

CASES = {
    "duplicate-row": [
        Case("key-repeated", rows(jsonl([*RUNS, RUNS[1]])), says="model=a, t=2", twin=rows(jsonl(RUNS[::-1]))),
        Case("key-repeated", rows(runs(1, t=1.0)), name="respelled"),
    ],
    "population-excess": [
        Case("count-exceeded", rows(jsonl([*RUNS, RUNS[1] | {"t": 3}])), source("count = 4")),
        Case("roster-exceeded", rows(jsonl([*RUNS, RUNS[1] | {"model": "c"}])), ROSTER, says="model=c"),
    ],
    "population-short": [
        Case("count-short", rows(jsonl(RUNS[:3])), source("count = 4")),
        Case("roster-short", rows(jsonl(RUNS[:3])), ROSTER, says="t=2, model=b"),
        Case("parent-childless", pin("s.json", '{"a": [{"x": 1}, {"x": 1}], "b": []}'), PARENTS, says="model=b"),
    ],
    "lookup-failed": [
        Case("lookup-none", pin("models.csv", "model,size\na,7\nc,70\n"), LOOKUP),
        Case(
            "lookup-several",
            pin("models.csv", "model,size\na,7\na,8\nb,70\n"),
            LOOKUP.but(files={"models.csv": "model,size\na,7\nc,8\nb,70\n"}),
        ),
    ],
    "null-value": [
        Case("null-in-exclusion", both(rows(runs(0, rel=None)), put(COUNTED_NULLS, {"rel": 1})), NULLS),
        Case(
            "null-in-requirement",
            rows(runs(0, acc=None)),
            table('require.sane = "acc <= rel"', NULLS.but("mean(acc)", "count()")),
        ),
        Case("null-in-condition", rows(runs(1, acc=None)), NULLS.but("mean(acc)", "1 if last(acc) > floor else 0")),
        Case("null-in-aggregate", rows(runs(0, acc=None)), NULLS),
    ],
    "requirement-failed": [
        Case("requirement-false", rows(runs(1, acc=0.95)), table('require.sane = "acc <= rel"'), says="runs.jsonl:2"),
    ],
    "order-tie": [
        Case(
            "order-tie",
            rows(runs(0, t=2)),
            TIES.but("mean(acc)", "last(acc)", files={"runs.jsonl": runs(0, t=2, acc=0.75)}),
        ),
        Case("latest-tie", rows(runs(2, t=2)), TIES.but(files={"runs.jsonl": runs(0, t=2)})),
    ],
}
