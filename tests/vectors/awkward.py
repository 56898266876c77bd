"""Honest bundles that a hasty verifier refuses."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa

from refusals.archives import Entry, zipfile, zipped
from refusals.case import BOARD, Project, parquet, runs
from support import CLAIM, jsonl


def listing(name, content, columns, settings="", key="[]"):
    """Publishes every row as it was read."""
    source = f"[sources.s]\nfiles = {json.dumps(name)}\nkey = {key}\n{settings}\n[sources.s.columns]\n{columns}\n"
    files = content if isinstance(content, dict) else {name: content}
    return Project(f'{CLAIM}publish = ["t"]\n[tables.t]\nfrom = "s"\n{source}', files)


def formulas(xs, *texts, type_="number", table="by = []\norder = 'n'"):
    source = f'[sources.s]\nfiles = "s.jsonl"\nkey = ["n"]\ncolumns = {{ n = "int", x = "{type_}" }}\n'
    columns = "".join(f"columns.c{index} = {json.dumps(text)}\n" for index, text in enumerate(texts))
    rows = jsonl({"n": n, "x": x} for n, x in enumerate(xs))
    return Project(f'{CLAIM}publish = ["t"]\n{source}[tables.t]\nfrom = "s"\n{table}\n{columns}', {"s.jsonl": rows})


def each_row(xs, *texts, type_="number"):
    return formulas(xs, *texts, type_=type_, table="")


def shown(text, page, more="", project=BOARD):
    return project.but(add=f'[[surfaces]]\nfiles = "a.md"\ntext = {json.dumps(text)}\n{more}\n', files={"a.md": page})


def values(*texts):
    return "".join(f'{{"x": {text}}}\n' for text in texts)


IN_BOARD = 'table = "board"'
ALL_OUT = BOARD.but(files={"runs.jsonl": runs(2, rel=0.2)})
TYPED = pa.table(
    {
        "f": pa.array([0.1, None], pa.float32()),
        "d": pa.array([Decimal("1.10"), Decimal("2.00")]),
        "t": pa.array([datetime(2026, 3, 4, 5, 6, 7, 8, UTC)] * 2, pa.timestamp("us", "Asia/Tokyo")),
        "day": pa.array([date(1, 1, 1), date(9999, 12, 31)]),
        "u": pa.array([2**64 - 1, 0], pa.uint64()),
    }
)
NESTED = pa.table(
    {"m": pa.array([[("a", [{"x": 1}, {"x": 2}])]], pa.map_(pa.string(), pa.list_(pa.struct({"x": pa.int8()}))))}
)
LOG = [Entry("b/2.json", b'{"x": 2}'), Entry("a/1.json", b'{"x": 1}'), Entry("a/._1.json"), Entry("head.txt")]

AWKWARD = {
    "tenths": ("0.1 + 0.2 is 0.3, exactly.", formulas([0.1, 0.2], "sum(x)", "sum(x) == 0.3", "mean(x)")),
    "cancellation": ("A sum that floats lose.", formulas([1e16, 1, -1e16, 1e-20], "sum(x)", "sum(x) - 1")),
    "beyond-int64": ("A sum past 2^63.", formulas([2**62] * 5, "sum(x)", "mean(x)", "stdev(x)", type_="int")),
    "safe-integer": ("2^53 is written as a string.", each_row([2**53 - 1, 2**53, -(2**53), 2**53 + 1], "x + 0")),
    "seventeen-digits": (
        "Ties at the 17th digit go to even, and a result may round to a whole number.",
        each_row([5, 15, 25], "1 + x / 1e17", "1 - x / 1e20", "x / 3", type_="int"),
    ),
    "float-extremes": ("The least and greatest binary64.", each_row([5e-324, 1.7976931348623157e308, 1e23], "x > 0")),
    "negative-zero": ("-0.0 is 0.", formulas([0.0, -0.0, 0], "count_distinct(x)", "min(x)")),
    "irrationals": (
        "Roots and logarithms have 50 digits, and are null outside their domain.",
        each_row([2, 0, -1], "sqrt(x)", "ln(x)", "exp(x)", "floor(sqrt(x) * 1e15 * 1e15 * 1e15 * 1e15)"),
    ),
    "comb": ("`comb` at its edges.", each_row([5, 2, 1, 0, -1, 2.5], "comb(x, 2)", "comb(4, x)")),
    "division-by-zero": ("Null, never an error.", each_row([0, -3], "1 / x", "coalesce(1 / x, 7)", "floor(x / 2)")),
    "lazy": (
        "A null in a branch that is not taken does no harm.",
        each_row([None, 1], "x is None or x > 0", "0 if x is None else 1 if x > 0 else 2", type_="int?"),
    ),
    "one-row": ("The spread of one row.", formulas([3], "stdev(x)", "pstdev(x)", "stderr(x)", "last(x, 2)")),
    "quantiles": (
        "Type 7.",
        formulas([4, 1, 2.5, 10], "median(x)", "quantile(x, 0.9)", "quantile(x, 0)", "quantile(x, 1)", "first(x, 2)"),
    ),
    "booleans": ("True counts as 1.", formulas([True, False, True], "mean(x)", "max(x)", "last(x)", type_="bool")),
    "ranks": ("Ties are 1, 1, 3, and null has no rank.", each_row([2, 5, None, 5], "rank(x)", type_="int?")),
    "many-denominators": (
        "With no common denominator of 1,000 digits, each term is rounded to 50.",
        formulas(
            [10**15 + n for n in range(90)],
            "sum(1 / x) * 1e15 * 1e15 * 1e15 * 1e15 - floor(sum(1 / x) * 1e15 * 1e15 * 1e15 * 1e15)",
        ),
    ),
    "code-points": (
        "Text sorts and is counted by code point, not in UTF-16, and is never normalised.",
        formulas(
            ["\U0001f600", "\uff5e", "é", "e\u0301", "Z", "", None],
            "max(coalesce(len(x), 0))",
            type_="text?",
            table="by = ['x']",
        ),
    ),
    "escapes": ("Canonical JSON escapes little.", each_row(['"\\/\b\x00\x1f\x7f\u2028'], "'/' in x", type_="text")),
    "times": (
        "One instant in many spellings, and nanoseconds.",
        formulas(
            ["2026-03-04", "2026-03-04 01:00+01", "2026-03-03T18:30:00 -0530", "2026-03-04T00:00:00.000000001 UTC"],
            "count()",
            "x > '2026-03-04'",
            type_="time",
            table="by = ['x']",
        ),
    ),
    "empty-group": ("A group that loses every row stays.", ALL_OUT),
    "observed": (
        "`observed` counts the marked rows too.",
        BOARD.but('"mean(acc)"', '"observed(sum(rel)) / count()"\ncolumns.seen = "observed()"'),
    ),
    "inherited-marks": (
        "Marks pass through a table without `by`, and a marked row needs no partner in a lookup.",
        BOARD.but(
            'from = "runs"',
            'from = "early"\nlookup = { from = "models", on = ["model"] }',
            add='[tables.early]\nfrom = "runs"\nexclude.b = { when = "model == \'b\'", reason = "Retired." }\n',
            files={"models.csv": "model,size\na,7\nc,1\n"},
        ),
    ),
    "absent": (
        "A shortfall with a reason is published.",
        BOARD.but(
            'files = "runs.jsonl"',
            'files = "runs.jsonl"\nroster = { of = "models", on = ["model"], per = ["t"] }\nabsent = "Not run."',
            files={"models.csv": "model,size\na,7\nb,70\nc,1\n"},
        ),
    ),
    "childless": (
        "Parents with no rows are named.",
        listing(
            "s.json",
            '{"a": [{"x": 1}], "b": [], "c": null}',
            'x = "int"',
            'rows = "doc[g][i]"\nabsent = "Lost."',
            '["g", "i"]',
        ),
    ),
    "json-numerals": (
        "Spellings of numbers.",
        listing("s.jsonl", values("1.0", "1E2", "-0", "1e22", "9" * 40), 'x = "int"'),
    ),
    "json-nan": (
        "NaN parses, and is null where it is listed.",
        listing(
            "s.jsonl",
            values("NaN", '"n/a"', "-1e999", '1, "y": Infinity'),
            'x = { type = "number", null = ["NaN", "n/a", "-Infinity"] }',
        ),
    ),
    "json-map": (
        "With a `map`, numbers and booleans stand for themselves.",
        listing("s.jsonl", values('"C"', '"P"', "true", "0.25"), 'x = { type = "number", map = { C = 1, P = 0.5 } }'),
    ),
    "json-paths": (
        "Indexes from the end, bound brackets, and steps that find nothing.",
        listing(
            "s.json",
            '{"a": [[1, 2], [3], "text"], "b": ["p", "q"]}',
            'x = { type = "int?", at = "row[-2]" }\ny = { type = "text?", at = "doc.b[i]" }\n'
            'z = { type = "present", at = "row[0]" }',
            'rows = "doc.a[i]"',
        ),
    ),
    "jsonl-windows": (
        "A byte-order mark, CRLF, blank lines, U+2028 in a string, and no last line end.",
        listing("s.NDJSON", '\ufeff{"x": "a\u2028b"}\r\n \t\r\n\r\n{"x": "c"}', 'x = "text"'),
    ),
    "jsonl-utf-16": ("As PowerShell redirects it.", listing("s.jsonl", values("1", "2").encode("utf-16"), 'x = "int"')),
    "csv-quoting": (
        "Line ends, delimiters and quotes within cells; lone CR; blank rows.",
        listing("s.csv", 'x,y\r"a\r\n,""b""",1\r,\r"",2', 'x = "text?"\ny = "int"'),
    ),
    "csv-european": (
        "Title rows, semicolons, a decimal comma, thousands, cp1252 and day-first dates.",
        listing(
            "s.csv",
            "Résultats\r\n\r\nTask ID;Score;Day\r\né;1.234,5;15.03.2026\r\nb;-0,25;01.04.2026\r\n".encode("cp1252"),
            'task_id = "text"\nscore = "number"\nday = "time"',
            'encoding = "cp1252"\ndecimal = ","\nthousands = "."',
        ),
    ),
    "csv-walked": (
        "A walk over a record meets the header that a column selects first, as that column spells it.",
        listing(
            "s.csv",
            "Math,,Run ID,,Code\n1,2,r,3,4\n",
            'run = { type = "text", at = "doc.run_id" }\ncell = { type = "text", at = "row" }',
            'rows = "doc[k]"',
        ),
    ),
    "csv-numerals": ("Spellings of numbers.", listing("s.csv", "x\n+1\n.5\n5.\n−2E-1\n 007\u00a0\n", 'x = "number"')),
    "tsv-padded": (
        "Spaces that do not count.",
        listing("s.tsv", "x\ty\n a \tTRUE\n", 'x = "text"\ny = "bool"', "trim = true"),
    ),
    "parquet-types": (
        "A 32-bit float is widened, and a zone changes no instant.",
        listing("s.parquet", parquet(TYPED), 'f = "number?"\nd = "number"\nt = "time"\nday = "time"\nu = "int"'),
    ),
    "parquet-nested": (
        "Maps, lists and structs.",
        listing("s.parquet", parquet(NESTED), 'x = "int"', 'rows = "doc.m[k][i]"'),
    ),
    "xml": (
        "Prefixes, character references, CDATA, comments and a declared encoding.",
        listing(
            "s.xml",
            b'<?xml version="1.0" encoding="ISO-8859-1"?><r xmlns:p="u">'
            b'<c p:x=" 1 "> \xe9<!-- no --><![CDATA[<]]>&#38; </c><c p:x="2"/></r>',
            'x = { type = "int", at = \'row["p:x"]\' }\ny = { type = "text?", at = \'row["#text"]\' }',
            'rows = "doc.c[i]"',
        ),
    ),
    "zip-members": (
        "Members are read in order of name, with labels, and litter is passed over.",
        listing("s.eval", zipped(LOG, zipfile.ZIP_ZSTANDARD), 'x = "int"', 'members = "{arm}/*.json"'),
    ),
    "greedy-labels": (
        "Each label takes all that it can, from the left.",
        listing("**/{a}_{b}.json", {"d/e/p_q_r.json": '{"x": 1}', ".p_q.json": '{"x": 2}'}, 'x = "int"'),
    ),
    "surface-ties": ("A tie may be rounded either way.", shown("is {board[a].score:.2f}", "is 0.62, is 0.63.\n")),
    "surface-decorated": (
        "Bold, padding, and a row that is shown twice.",
        shown("| {model} | {score:.1%} |", "|  a|**62.5 %**|\r| b\u00a0| 25.0\\% |\r\n|a|62.50%|", IN_BOARD),
    ),
    "surface-null": (
        "A dash for no value, a wildcard, and a row that is not derived.",
        shown(
            "| {model} | {_} | {score:.1%} |",
            "| a | 7B | 62.5% |\n| b | 70B | — |\n| c | ? | 99.0% |\n",
            f'{IN_BOARD}\nnull = "—"\npartial = "From a paper."',
            ALL_OUT,
        ),
    ),
    "surface-numerals": (
        "Minus signs and thousands.",
        shown(
            "by {board[a].score:,.0f}.",
            "by −62,500. by -62_500. by $-$62{,}500. by -6.25e4.\n",
            project=BOARD.but("mean(acc)", "mean(acc) * -100000"),
        ),
    ),
    "claim-names": (
        "Digits in names and in backticks, braces, and placeholders.",
        BOARD.but("A claim.", "GPT-4 at pass@1 {{x}}: {board[a].score:+.1%} of `100`, over {floor}."),
    ),
}
