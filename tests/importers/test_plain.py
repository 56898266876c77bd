import io
import math

import pyarrow as pa
import pyarrow.parquet
import pytest
from publishing import STATED, about, bundled, only_row, published, verified

from support import codes, jsonl, write_files
from vac.importers import init

ROWS = [
    {"model": model, "task": task, "score": score}
    for model, task, score in [("a", "x", 0.5), ("a", "y", 1.0), ("b", "x", 0.25), ("b", "y", 0.25)]
]
CSV = "model,task,score\n" + "".join("{model},{task},{score}\n".format(**row) for row in ROWS)


def parquet(rows):
    data = io.BytesIO()
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), data)
    return data.getvalue()


SPELLINGS = {
    "a.jsonl": jsonl(ROWS),
    "a.json": ROWS,
    "nested.json": {"meta": {"v": 1}, "data": {"rows": ROWS}},
    "pandas.json": {name: {str(i): row[name] for i, row in enumerate(ROWS)} for name in ROWS[0]},
    "a.parquet": parquet(ROWS),
    "a.csv": CSV,
    "a.tsv": CSV.replace(",", "\t").encode("utf-16"),
    "excel.csv": "\ufeffResults;;\r\n\r\n" + CSV.title().replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "index.csv": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CSV.splitlines())),
    "total.csv": CSV + "Total,all,2\n",
    "padded.csv": CSV.replace(",", ", "),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_same_numbers(tmp_path, name):
    report = verified(tmp_path / "p", {name: SPELLINGS[name]})
    assert report.claim.statement == "There are 4 rows. The mean of score is 0.5000."
    assert [row["mean_score"] for row in report.tables["summary_by_model"][-2:]] == [about(0.75), about(0.25)]
    assert 'key = ["model", "task"]' in (tmp_path / "p/vac.toml").read_text()


def test_the_preview(tmp_path):
    rows = [
        {"id": 1, "at": "2026-01-02", "ok": True, "m": {"f1": 0.5}, "log": [1], "odd": 1},
        {"id": 2, "at": "2026-01-03", "ok": None, "m": {"f1": math.nan}, "log": [], "odd": "x"},
    ]
    (preview,) = init(write_files(tmp_path / "p", {"a.jsonl": jsonl(rows)}), **STATED).previews
    assert {each.name: (each.type, each.nulls) for each in preview.columns} == {
        "id": ("int", 0),
        "at": ("time", 0),
        "ok": ("bool", 1),
        "m_f1": ("number", 1),
        "log": ("nested", 0),
        "odd": ("mixed", 0),
    }
    assert preview.keys == [["id"], ["at"]]
    assert bundled(tmp_path / "p").ledger.tables["summary_m_f1"].rules == {"missing": 1}


def test_the_last_row_of_a_large_file_counts(tmp_path):
    rows = [{"id": n, "score": 1, "padding": "x" * 300} for n in range(9000)]
    report = verified(tmp_path / "p", {"a.jsonl": jsonl([*rows, {"id": 0, "score": 0.5}, {"id": 1}])})
    assert only_row(report, "summary_score") == {"rows": 9001, "mean_score": about(9000.5 / 9001)}
    assert any("has no key" in line for line in report.not_verified)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["1", "N/A", "3"], 2), (["TRUE", "false", ""], 0.5), (['"1,000.5"', "2", "0.5"], 1003 / 3)],
)
def test_cells_as_people_write_them(tmp_path, cells, expected):
    text = "id,Pass@1 (%)\n" + "".join(f"00{n},{cell}\n" for n, cell in enumerate(cells))
    assert f"pass_at_1 is {expected:.4f}" in verified(tmp_path / "p", {"a.csv": text}).claim.statement


def test_an_ambiguous_number_is_never_guessed(tmp_path):
    verified(tmp_path / "honest", {"a.csv": "id;cost\n1;1,234\n2;0,5\n"})
    (note,) = init(write_files(tmp_path / "p", {"a.csv": "id;cost\n1;1,234\n2;5\n"}), **STATED).notes
    assert "`decimal" in note
    assert codes(bundled(tmp_path / "p")) == {"row-invalid"}


@pytest.mark.parametrize(("day", "type_"), [("13", "time"), ("03", "text")])
def test_an_ambiguous_date_stays_text(tmp_path, day, type_):
    done = init(write_files(tmp_path / "p", {"a.csv": f"day,score\n{day}/04/2026,1\n05/04/2026,0\n"}), **STATED)
    assert done.previews[0].columns[0].type == type_
    assert any("time_format" in note for note in done.notes) == (type_ == "text")
    assert bundled(tmp_path / "p")


def test_a_ragged_row_is_not_passed_over(tmp_path):
    done = init(write_files(tmp_path, {"a.csv": CSV, "b.csv": CSV.replace("a,x,0.5", "a,x")}), **STATED)
    assert done.notes[0].startswith("b.csv is left out. b.csv:2: The row has 2 cells")


def test_files_with_the_same_columns_make_one_source(tmp_path):
    files = {
        f"runs/{model}.jsonl": jsonl({"task": r["task"], "score": r["score"]} for r in ROWS if r["model"] == model)
        for model in "ab"
    }
    assert [row["file"] for row in published(tmp_path / "p", files).tables["summary_by_file"]] == ["a", "b"]


def test_a_map_of_series(tmp_path):
    document = {"series": {"a": [{"t": "2026-01-01", "acc": 1}], "b": [{"t": "2026-01-01", "acc": 0}], "c": []}}
    report = verified(tmp_path / "p", {"a.json": document})
    assert (report.ledger.sources["a"].rows, report.ledger.sources["a"].absent) == (2, 1)


def test_a_columns_own_cells_settle_its_thousands(tmp_path):
    report = verified(tmp_path / "p", {"a.csv": "id;score;tokens\n1;0,5;1.200\n2;1;1.000.800\n"})
    assert only_row(report, "summary")["mean_tokens"] == 501_000


@pytest.mark.parametrize(
    ("old", "new", "said"), [("1.0", "#DIV/0!", "'#DIV/0!' is text"), ("b,y", "B,y", "two groups")]
)
def test_a_likely_slip_is_pointed_out(tmp_path, old, new, said):
    assert not init(write_files(tmp_path / "honest", {"a.csv": CSV})).notes
    (note,) = init(write_files(tmp_path / "p", {"a.csv": CSV.replace(old, new)})).notes
    assert said in note


def test_fields_that_come_and_go_over_many_pieces(tmp_path):
    def row(number):
        usage = {"usage": {"tokens": number, "rare": {"cost": "N/A" if number % 2 else 0.5}}}
        odd = {"prompt": ["in", "parts"]} if number == 2999 else usage if number % 7 == 0 else {"usage": "none"}
        return {"id": f"q{number}", "prompt": "p" * 2000, "answer": None if number % 3 else "é" * 900} | odd

    write_files(tmp_path, {"runs.jsonl": jsonl(map(row, range(3000)))})
    [preview] = init(tmp_path).previews
    assert {column.name: (column.type, column.nulls) for column in preview.columns} == {
        "id": ("text", 0),
        "prompt": ("nested", 0),
        "answer": ("text", 2000),
        "usage_tokens": ("int", 3000 - 429),
        "usage_rare_cost": ("number", 3000 - 215),
    }
    assert (preview.rows, preview.keys) == (3000, [["id"]])
