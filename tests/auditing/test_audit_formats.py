"""Each format is edited in every way, and an edit is no more than it says."""

import io
import json
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from audit_support import judged_audit, only

import vac
from support import CLAIM, build, jsonl

ROWS = [{"id": "éa", "score": 0.25, "note": "ünread"}, {"id": "b2", "score": 0.5, "note": "two"}]
OPERATIONS = {"change", "retype", "delete", "repeat", "reorder", "re-case"}
TABLE = '[tables.mean]\nfrom = "runs"\nby = []\ncolumns.score = "mean(score)"\n'


def recipe(source, rest=""):
    columns = 'key = ["id"]\ncolumns = { id = "text", score = "number" }'
    return f'{CLAIM}publish = ["mean"]\n[sources.runs]\n{source}\n{columns}\n{TABLE}{rest}'


def parquet(rows, schema=None):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows, schema), sink)
    return sink.getvalue()


def zipped(members):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


XML = """<?xml version="1.0" encoding="ISO-8859-1"?><!-- <run id="x"/> -->
<runs><run id="éa" score='0.25' note="a &gt; b>"/>
<run id="b2" score="0.5" note="two"><![CDATA[<text>]]></run></runs>"""
FORMATS = {
    "r.json": ('rows = "doc.runs[i]"', "\ufeff" + json.dumps({"runs": ROWS}, indent=1, ensure_ascii=False)),
    "r.jsonl": ("", ("\ufeff" + jsonl(ROWS).replace("\n", "\r\n\r\n")).encode("utf-16-be")),
    "r.csv": (
        'encoding = "cp1252"',
        'Our runs\r\nID;Score;note\r\néa;0,25;"ü;""x""\n"\r\nb2;0,5;two\r\n'.encode("cp1252"),
    ),
    "r.xml": ('rows = "doc.run[i]"', XML.encode("latin-1")),
    "r.parquet": ("", parquet(ROWS)),
    "r.zip": ('members = "*.json"', zipped({"é.json": json.dumps(ROWS[0]), "b.json": json.dumps(ROWS[1]), "x": "?"})),
}


@pytest.fixture
def rows_only(monkeypatch):
    """So that every edit of the rows can be tried, without the manifest's thousand."""
    only(monkeypatch, lambda edit: edit.content.part != "manifest")


def tallies(report):
    return {tally.field.rpartition(".")[2]: tally for tally in report.targets}


@pytest.mark.usefixtures("rows_only")
@pytest.mark.parametrize("name", FORMATS)
def test_every_edit_of_a_format(name, tmp_path):
    source, content = FORMATS[name]
    assert build(tmp_path, recipe(f'files = "{name}"\n{source}'), {name: content})
    report, objections = judged_audit(tmp_path / "out")
    assert (objections, report.not_edited) == ([], [])
    fields = tallies(report)
    assert {operation for tally in fields.values() for operation in tally.tried} == OPERATIONS
    assert (fields["score"].read, fields["note"].read) == (True, False)
    assert fields["score"].tried["change"] == 6
    assert "change" not in fields["score"].survived
    # These would be refused if an edit damaged the syntax, the encoding or the hashes.
    assert fields["note"].survived["change"] == fields["note"].tried["change"]
    assert fields["id"].survived["re-case"] == 2
    (recased,) = (each for each in report.survivors if "B2" in each.after)
    assert (recased.size, recased.report_changed) == (2 if name == "r.jsonl" else 1, False)
    assert recased.place in {
        *("r.json:9 runs[1].id", "r.jsonl:3 id", "r.csv:5 id", "r.xml:3 run[1].id"),
        *("r.parquet [1].id", "r.zip/b.json:1 id"),
    }


@pytest.mark.usefixtures("rows_only")
def test_nested_and_awkward_parquet_columns(tmp_path):
    extras = {
        "usage": ({"tokens": [127, 2]}, pa.struct([("tokens", pa.list_(pa.int8()))])),
        "tags": ([("kind", True)], pa.map_(pa.string(), pa.bool_())),
        "at": (datetime(2026, 12, 1, tzinfo=UTC), pa.timestamp("us", "UTC")),
        "image": (b"\xff\0", pa.binary()),
    }
    types = {"id": pa.dictionary(pa.int8(), pa.string()), "score": pa.float32()}
    schema = pa.schema(types | {name: type_ for name, (_, type_) in extras.items()})
    rows = [ROWS[0] | {name: value for name, (value, _) in extras.items()}]
    assert build(tmp_path, recipe('files = "r.parquet"'), {"r.parquet": parquet(rows, schema)})
    report, objections = judged_audit(tmp_path / "out")
    assert objections == []
    changes = {(each.place, each.before, each.after) for each in report.survivors if each.operation == "change"}
    assert changes >= {("r.parquet [0].usage.tokens[0]", "127", "-127"), ("r.parquet [0].tags.kind", "true", "false")}
    assert {place for place, _, _ in changes} >= {"r.parquet [0].at", "r.parquet [0].id"}
    # 227 is no int8, and `True` is the same boolean: neither is an edit.
    assert not [each for each in report.survivors if each.after in {"227", "True", each.before}]


@pytest.mark.usefixtures("rows_only")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_surfaces_bound_number_is_told_from_its_unbound_one(encoding, tmp_path):
    surface = '[[surfaces]]\nfiles = "R.md"\ntext = "mean {mean.score:.3f}"\n'
    files = {"r.jsonl": jsonl(ROWS), "R.md": "É\r\nmean 0.375, best 90\r\n".encode(encoding)}
    assert build(tmp_path, recipe('files = "r.jsonl"', surface), files)
    report, objections = judged_audit(tmp_path / "out")
    fields = tallies(report)
    assert objections == []
    assert "change" not in fields["line 2 number 1"].survived
    assert fields["line 2 number 2"].survived["change"] == fields["line 2 number 2"].tried["change"] == 3
    assert ("R.md:2", "90", "91") in {(each.place, each.before, each.after) for each in report.survivors}


@pytest.mark.usefixtures("rows_only")
def test_an_item_that_a_path_singles_out_is_a_field_of_its_own(tmp_path):
    text = recipe('files = "r.jsonl"').replace('score = "number"', 'score = { type = "number", at = "row.pair[1]" }')
    assert build(tmp_path, text, {"r.jsonl": jsonl([{"id": "a", "pair": [3, 4]}])})
    fields = tallies(vac.audit(tmp_path / "out"))
    assert (fields["pair[1]"].read, fields["pair[1]"].survived.get("change")) == (True, None)
    assert (fields["pair[i]"].read, fields["pair[i]"].survived.get("change")) == (False, 2)


def test_a_large_source_is_sampled_and_the_count_says_so(tmp_path):
    def audit(rows, edits):
        text = "id,score\n" + "".join(f"r{n:05},0.5\n" for n in range(rows))
        assert build(tmp_path, recipe('files = "r.csv"'), {"r.csv": text})
        return vac.audit(tmp_path / "out", edits=edits)

    few, more, large = audit(50, 1), audit(100, 1), audit(20_000, 6)
    assert (few.estimated, more.estimated, large.estimated, large.tried) == (False, False, True, 6)
    assert large.edits == pytest.approx((more.edits - few.edits) * 20_000 / 50, rel=0.02)
