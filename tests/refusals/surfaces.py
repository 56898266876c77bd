"""SPEC.md, section 11."""

from refusals.case import BOARD, Case, both, pin, put

SURFACE = "method.surfaces.0"
PAGE = "| a | 62.5% |\n| b | 25.0% |\n"
FLOOR = BOARD.but(add='[[surfaces]]\nfiles = "a.py"\ntext = "F = {floor}"\n', files={"a.py": "F = 0.5\n"})
ROWS = BOARD.but(
    add='[[surfaces]]\nfiles = "a.md"\ntable = "board"\ntext = "| {model} | {score:.1%} |"\n', files={"a.md": PAGE}
)
SUMMARY = BOARD.but(
    add="""[sources.own]
files = "own.csv"
key = ["model"]
columns = { model = "text", score = "number" }
[[surfaces]]
from = "own"
table = "board"
""",
    files={"own.csv": "model,score\na,0.625\nb,0.25\n"},
)


def template(text):
    return put(f"{SURFACE}.text", text)


def statement(text):
    return put("claim.statement", text)


def own(rows):
    return pin("own.csv", "model,score\n" + rows)


CASES = {
    "recipe-invalid": [
        Case("template-syntax", template("F = {floor"), FLOOR),
        Case("template-syntax", statement("A } brace."), twin=statement("A }} brace."), name="claim"),
        Case("placeholder-unknown", template("F = {flor}"), FLOOR, says="Did you mean `floor`"),
        Case("placeholder-format", template("F = {floor:.2e}"), FLOOR, twin=template("F = {floor:.2f}")),
        Case("placeholder-format", template("| {model:d} | {score:.1%} |"), ROWS, name="text"),
        Case("template-compares-nothing", template("F = {_}"), FLOOR),
        Case("template-compares-nothing", template("| {model} | {_} |"), ROWS, name="key-only"),
        Case("template-unmatchable", template("F = {floor}\n"), FLOOR, name="line-end"),
        Case("template-unmatchable", template("F = {floor}{floor}"), FLOOR, name="adjacent"),
        Case(
            "template-unmatchable",
            put(f"{SURFACE}.null", "100.0%"),
            ROWS,
            name="null-as-a-number",
            twin=put(f"{SURFACE}.null", "n/a"),
        ),
        Case("summary-compares-nothing", put(f"{SURFACE}.from", "models"), SUMMARY),
        Case("summary-compares-nothing", put(f"{SURFACE}.from", "board"), SUMMARY, name="itself"),
        Case(
            "places-unused",
            put(f"{SURFACE}.places", {"model": 2}),
            SUMMARY,
            twin=put(f"{SURFACE}.places", {"score": 2}),
        ),
        Case("surface-ambiguous", template("| {_} | {score:.1%} |"), ROWS),
        Case("claim-wildcard", statement("It is {_}.")),
    ],
    "unbound-number": [
        Case("placeholder-row", statement("{board[c].score}"), twin=statement("{board[a].score}"), name="none"),
        Case("placeholder-row", statement("{board.score}"), name="several"),
        Case("claim-numeral", statement("It scores 99%."), twin=statement("GPT-4 scores `99%`.")),
        Case("claim-numeral", put("claim.title", "600/600"), name="title"),
    ],
    "surface-missing": [
        Case("template-nowhere", both(put(f"{SURFACE}.files", []), put("claim.attachments", ["a.py"])), FLOOR),
        Case("template-not-in-file", pin("a.py", "G = 0.5\n"), FLOOR),
        Case("row-not-shown", pin("a.md", "| a | 62.5% |\n"), ROWS, says="model=b"),
        Case(
            "row-not-shown", both(own("a,0.625\n"), put("results.ledger.sources.own.rows", 1)), SUMMARY, name="summary"
        ),
    ],
    "surface-mismatch": [
        Case(
            "row-not-derived",
            pin("a.md", PAGE + "| c | 99.0% |\n"),
            ROWS,
            twin=both(pin("a.md", PAGE + "| c | 99.0% |\n"), put(f"{SURFACE}.partial", "From a paper.")),
        ),
        Case("cell-differs", pin("a.py", "F = 0.54\n"), FLOOR, twin=pin("a.py", "F=.50\n"), says="a.py:1"),
        Case("cell-differs", pin("a.md", f"<!--\n{PAGE}-->\n| a | 99.0% |\n"), ROWS, name="true-copy-in-a-comment"),
        Case("cell-differs", own("a,0.25\nb,0.625\n"), SUMMARY, name="summary", twin=own("b,0.25\na,0.6250000001\n")),
        Case(
            "cell-differs",
            both(put(f"{SURFACE}.places", {"score": 0}), own("a,0.99\nb,0.25\n")),
            SUMMARY,
            name="finer-than-its-places",
            # As a 32-bit float holds 0.6.
            twin=both(put(f"{SURFACE}.places", {"score": 1}), own("a,0.6000000238418579\nb,0.25\n")),
        ),
    ],
}
