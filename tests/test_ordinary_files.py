"""A file as people really save it gives the clean file's numbers, or a message that names the cause."""

import json

import pytest

import vac
from support import CLAIM, build, jsonl, sites

RECIPE = f"""{CLAIM}
publish = ["t"]
[sources.rows]
files = "rows.*"
key = ["task_id"]
columns = {{ task_id = "text", day = "time", score = "number", passed = "bool" }}
SETTINGS
[tables.t]
from = "rows"
"""
HEADER = ["task_id", "day", "score", "passed"]
ROWS = [["café", "2026-03-04", "0.5", "true"], ["tea", "2026-03-15", "1234.25", "false"]]
CLEAN = [
    {"task_id": "café", "day": "2026-03-04T00:00:00Z", "passed": True, "score": "0.5"},
    {"task_id": "tea", "day": "2026-03-15T00:00:00Z", "passed": False, "score": "1234.25"},
]


def table(delimiter=",", end="\n", header=HEADER, **columns):
    rows = [
        [columns[name][at] if name in columns else cell for name, cell in zip(HEADER, row, strict=True)]
        for at, row in enumerate(ROWS)
    ]
    return "".join(delimiter.join(row) + end for row in [header, *rows])


def read(tmp_path, content, settings="", name="rows.csv"):
    return build(tmp_path, RECIPE.replace("SETTINGS", settings), {name: content})


SAME = {
    "clean": table(),
    "byte-order mark": "\ufeff" + table(),
    "CRLF": table(end="\r\n"),
    "CR": table(end="\r"),
    "no last line end": table().rstrip(),
    "UTF-16 with tabs": table("\t", "\r\n").encode("utf-16"),
    "semicolons and decimal commas": table(";", score=["0,5", "1234,25"]),
    "quoted decimal commas": table(score=['"0,5"', '"1234,25"']),
    "sep line": "sep=;\n" + table(";"),
    "title": 'The "March results\nExported,2026-04-01,,\n\n' + table(),
    "blank rows": table(end="\n\n,,,\n"),
    "header case and spaces": table(header=[" Task ID", "DAY", "Score ", "Passed"]),
    "spaces after commas": table(", "),
    "pandas": ",task_id,day,score,passed\n0,café,2026-03-04 00:00:00+00:00,0.5,True\n1,tea,2026-03-15,1234.25,False\n",
    "Excel's booleans": table(passed=["TRUE", "FALSE"]),
    "day first": table(day=["04/03/2026", "15/03/2026"]),
    "month first": table(day=["3/4/2026 12:00 AM", "3/15/2026 12:00 AM"]),
    "dots": table(day=["04.03.2026", "15.03.2026"]),
    "month names": table(day=['"Mar 4, 2026"', '"Mar 15, 2026"']),
}


@pytest.mark.parametrize("form", SAME)
def test_csv_gives_the_clean_files_result(form, tmp_path):
    report = read(tmp_path, SAME[form])
    assert report.tables.get("t") == CLEAN, report.refusals
    assert vac.verify(tmp_path / "out") == report


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_json_lines_in_any_unicode_encoding(encoding, tmp_path):
    lines = [json.dumps(row | {"score": float(row["score"])}, ensure_ascii=False) for row in CLEAN]
    assert read(tmp_path, "\r\n\r\n".join(lines).encode(encoding), name="rows.jsonl").tables["t"] == CLEAN


@pytest.mark.parametrize("copies", [1, 2000])
def test_json_takes_the_usual_date_spellings_too(copies, tmp_path):
    def spelled(*days):
        rows = [row | {"score": float(row["score"]), "day": day} for row, day in zip(CLEAN, days, strict=True)]
        return jsonl(rows + [rows[0] | {"task_id": f"z{n}"} for n in range(copies)])

    assert read(tmp_path, spelled("04/03/2026", "15/03/2026"), name="rows.jsonl").tables["t"][:2] == CLEAN
    assert sites(read(tmp_path, spelled("04/03/2026", "05/03/2026"), name="rows.jsonl")) == {"time-ambiguous"}


SETTLED_BY_THE_RECIPE = {
    "Windows-1252": (table().encode("cp1252"), "text-not-utf8", "encoding", '"cp1252"'),
    "thousands": (table(score=["0.5", '"1,234.25"']), "cell-numeral", "thousands", '","'),
    "thousands with points": (table(";", score=["0,5", "1.234,25"]), "cell-numeral", "thousands", '"."'),
    "padded text": (table(task_id=["café ", "tea"]), "cell-padded", "trim", "true"),
    "a title like a row": ("a,b,c,d\n" + table(), "csv-title-ambiguous", "title_rows", "1"),
    "two-digit years": (table(day=["04/03/26", "15/03/26"]), "time-ambiguous", "time_format", '"%d/%m/%y"'),
}


@pytest.mark.parametrize("form", SETTLED_BY_THE_RECIPE)
def test_what_the_file_leaves_open_is_refused_with_the_key_that_settles_it(form, tmp_path):
    content, site, key, value = SETTLED_BY_THE_RECIPE[form]
    report = read(tmp_path, content)
    assert sites(report) == {site}
    assert f"`{key}" in report.refusals[0].hint
    assert read(tmp_path, content, f"{key} = {value}").tables["t"] == CLEAN


@pytest.mark.parametrize(("mark", "first"), [('decimal = ","', "1.234"), ('thousands = ","', 1234)])
def test_one_comma_before_three_digits_is_never_guessed(mark, first, tmp_path):
    content = table(";", score=["1,234", "7"])
    assert sites(read(tmp_path, content)) == {"csv-decimal-ambiguous"}
    assert read(tmp_path, content, mark).tables["t"][0]["score"] == first


@pytest.mark.parametrize(("spelling", "first"), [("%d/%m/%Y", "2026-04-03"), ("%m/%d/%Y", "2026-03-04")])
def test_day_and_month_are_never_guessed(spelling, first, tmp_path):
    content = table(day=["03/04/2026", "05/06/2026"])
    assert sites(read(tmp_path, content)) == {"time-ambiguous"}
    assert read(tmp_path, content, f'time_format = "{spelling}"').tables["t"][0]["day"] == f"{first}T00:00:00Z"


def test_what_was_passed_over_is_in_the_ledger(tmp_path):
    report = read(tmp_path, "Results\n\n" + table() + ",,,\n")
    assert report.ledger.sources["rows"].passed_over == {"title_rows": 2, "blank_rows": 1}
