"""Paths, the places of rows, and parents that have none."""

import json
from unittest import mock

import pytest
from one_source import column, read, source

from support import jsonl
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Dialect
from vac_verifier.refusals import Findings
from vac_verifier.rows.batch import BatchReader
from vac_verifier.rows.reading import Input, Records, Wanted


def test_an_index_counts_from_either_end():
    spec = source({f"at{n}": column("int?", f"row.x[{n - 3}]") for n in range(6)})
    values = read({"f.jsonl": jsonl([{"x": [7, 8]}, {"x": {"0": 1}}])}, spec).values
    assert [values[f"at{n}"] for n in range(6)] == [[value, None] for value in (None, 7, 8, 7, 8, None)]


def test_a_bracket_selects_from_elsewhere_in_the_document():
    document = {"runs": {"a": [1, 2], "b": [3]}, "cost": {"a": [10, 20], "b": 5}}
    spec = source({"x": column("int", "row"), "cost": column("int?", "doc.cost[k][i]")}, "doc.runs[k][i]")
    found = read({"f.jsonl": "\n" + jsonl([document, {"runs": {"c": [4]}}])}, spec)
    assert [found.values[name] for name in ("k", "i", "x", "cost")] == [
        ["a", "a", "b", "c"],
        [0, 1, 0, 0],
        [1, 2, 3, 4],
        [10, 20, None, None],
    ]
    assert [found.rows.frame.place(row).line for row in range(4)] == [2, 2, 2, 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("doc.a[0][k]", "`doc.a[0]` is not a map here."), ('doc["b c"][i]', '`doc["b c"]` is not an array here.')],
)
def test_a_walk_over_the_wrong_container_is_refused(rows, message):
    found = read({"f.json": json.dumps({"a": [[1]], "b c": {"x": 1}})}, source(rows=rows))
    assert found.said == [("rows-wrong-container", "f.json", message)]


def test_a_childless_parent_is_named_by_what_can_be_read_of_its_key():
    columns = {"n": column("number", "doc.n"), "tag": column("text", "doc.tags[k]"), "x": "int"}
    columns["later"] = column("int?", "doc.later[i]")
    spec = source(columns, "doc.runs[k][i].last", key=["n", "k", "i", "tag", "later", "x"])
    tags, runs = {"a": "A", "b": "B"}, {"a": [{"last": {"x": 1}}, {}, {}], "b": [], "c": None}
    found = read({"f.jsonl": jsonl([{"n": 0.5, "tags": tags, "runs": runs}, {"n": 2}, {"n": 3}, {}])}, spec)
    assert found.values["x"] == [1]
    assert found.rows.childless == [
        {"n": 2},
        {"n": 3},
        {"@file": "f.jsonl"},
        {"n": "0.5", "k": "b", "tag": "B"},
        {"n": "0.5", "k": "c"},
        *({"n": "0.5", "k": "a", "i": i, "tag": "A", "later": None} for i in (1, 2)),
    ]


def test_a_file_with_no_rows_is_a_parent_with_a_null_document():
    spec = source({"x": "int", "n": column("int?", "doc.n")}, key=["name", "n", "x"], files=[{"glob": "{name}.jsonl"}])
    found = read({"a.jsonl": '{"x":1}', "b.jsonl": "", "c.jsonl": '{"x":2}'}, spec, labels=["name"])
    assert (found.values["name"], found.rows.childless) == (["a", "c"], [{"name": "b", "n": None}])


@pytest.mark.parametrize("size", [3, 300])
def test_rows_are_numbered_within_their_file(size):
    text = json.dumps([{"x": 1}] * size)
    found = read({"a.json": text, "b.json": text}, source(rows="doc[i]"))
    assert found.values["@row"] == [*range(1, size + 1)] * 2
    assert found.values["@file"] == ["a.json"] * size + ["b.json"] * size
    places = [str(found.rows.frame.place(row)) for row in (0, size - 1, size, size + 1)]
    assert places == ["a.json, row 1", f"a.json, row {size}", "b.json, row 1", "b.json, row 2"]


def test_small_and_large_pieces_keep_their_order():
    pieces = [range(2), range(2, 302), range(302, 304)]
    assert read({"f.jsonl": [jsonl({"x": n} for n in piece) for piece in pieces]}).values["x"] == [*range(304)]


def test_faults_are_listed_by_row_and_then_by_column():
    good, bad = json.dumps([{"y": 1, "x": 1}]), json.dumps([{"y": "", "x": ""}, {"y": 1}])
    found = read({"a.json": good, "b.json": bad}, source({"y": "int", "x": "int"}, "doc[i]"))
    assert found.said == [
        ("cell-type", "b.json, row 1", 'Column `x` is the text "", not of type int (at i=0).'),
        ("cell-type", "b.json, row 1", 'Column `y` is the text "", not of type int (at i=0).'),
        ("cell-missing", "b.json, row 2", "Column `x` is null or missing (at i=1)."),
    ]


def test_faults_beyond_those_listed_are_counted():
    found = read({"f.jsonl": jsonl([{"x": 1}] + [{}] * 4)}, source({"y": column("int"), "x": "int"}), most=2)
    assert ([where for _, where, _ in found.said], found.findings.unlisted) == (["f.jsonl:2", "f.jsonl:3"], 6)


def test_xml_is_maps_of_attributes_children_and_text():
    spec = source({"x": "int", "text": column("text?", 'row["#text"]')}, "doc.run[i]")
    values = read({"f.xml": '<all><run x="1"> a<b>c</b>d </run><run x="2"/></all>'}, spec).values
    assert (values["x"], values["text"]) == ([1, 2], ["ad", None])


def test_a_child_may_not_have_the_name_of_its_parents_attribute():
    assert read({"f.xml": '<a x="1"><b><x/></b></a>'}).values["x"] == [1]
    assert [found[:2] for found in read({"f.xml": '<a x="1">\n<x/></a>'}).said] == [("xml-repeated-name", "f.xml:2")]


def test_elements_nest_200_deep():
    def nested(depth):
        return read({"f.xml": '<a x="1">' * depth + "</a>" * depth})

    assert nested(200).values["x"] == [1]
    assert nested(201).said == [("xml-too-deep", "f.xml:1", "Elements are nested deeper than 200.")]


def test_a_null_that_a_walk_finds_is_a_row():
    found = read({"f.json": '{"a": [1, null]}'}, source({"x": column("int?", "row")}, "doc.a[i]"))
    assert (found.values["x"], found.rows.childless) == ([1, None], [])


def test_a_piece_holds_no_more_faults_than_can_be_listed():
    file, findings = Input("f", {}, "jsonl", Dialect(file="f"), iter([]), Meter(Budget())), Findings(2)
    batch = BatchReader(source(), Wanted(source()), file).read(Records([{}] * 5), findings)
    assert (len(batch.invalid), findings.unlisted) == (2, 3)


def test_only_long_columns_are_joined_on_several_threads():
    def parallel_steps(rows):
        with mock.patch("vac_verifier.rows.source.in_order", side_effect=map) as in_order:
            assert read({"f.csv": "x\n" + "1\n" * rows}).rows.frame.size == rows
        return in_order.call_count

    assert parallel_steps(16_385) == parallel_steps(16_384) + 1
