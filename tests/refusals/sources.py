"""SPEC.md, section 7: files, documents and cells."""

import pyarrow as pa

from refusals.archives import Entry, zipfile, zipped
from refusals.case import DELETE, Case, one_source, parquet, pin, put

FILES = "method.sources.runs.files"
DIALECTS, COMMA = "method.sources.models.dialects", {"file": "models.csv", "decimal": ","}
ROW = b'{"x": 1}\n'
MEMBERS = 'members = "*.jsonl"'


def content(site, file, honest, flawed, *settings, name="", **rest):
    return Case(site, pin(file, flawed), one_source(file, honest, *settings), name=name, **rest)


def cell(site, column, honest, flawed, *, name="", **rest):
    return content(site, "s.jsonl", f'{{"x": {honest}}}', f'{{"x": {flawed}}}', f"x = {column}", name=name, **rest)


def patterns(*globs):
    return put(FILES, [{"glob": glob} for glob in globs])


def labelled(*labels):
    return put(FILES, [{"glob": "runs.jsonl", "labels": {"arm": label}} for label in labels])


def nested(depth):
    return '{"x": 1, "y": ' + "[" * depth + "0" + "]" * depth + "}"


def elements(depth):
    return '<r x="1">' + "<e>" * (depth - 1) + "</e>" * (depth - 1) + "</r>"


ONE = parquet(pa.table({"x": [1]}))
ZIP = zipped([Entry("a.jsonl", ROW)], zipfile.ZIP_ZSTANDARD)

CASES = {
    "unsafe-path": [
        Case("glob-escapes", patterns("../runs.jsonl"), twin=patterns("**/runs.jsonl"), name="parent"),
        Case("glob-escapes", patterns("/runs.jsonl"), name="absolute"),
        Case("glob-escapes", patterns("a\\runs.jsonl"), name="backslash"),
    ],
    "recipe-invalid": [
        Case("glob-syntax", patterns("runs.{json,jsonl}"), twin=patterns("runs.{suffix}")),
        Case("glob-labels-differ", patterns("{a}.jsonl", "{b}.jsonl"), twin=patterns("{a}.jsonl", "{a}.json?")),
        Case("glob-two-labels", labelled("a", "b"), twin=labelled("a", "a")),
        # The method id keeps the spelling, and the file would be read without it.
        Case("dialect-unused", put(DIALECTS, [COMMA | {"file": "x.csv"}]), twin=put(DIALECTS, [COMMA])),
        Case("dialect-unused", put(DIALECTS, [COMMA | {"member": "a.csv"}]), name="member"),
        Case(
            "format-unknown",
            put("method.sources.s.format", DELETE),
            one_source("s.log", ROW, settings='format = "jsonl"'),
        ),
    ],
    "missing-file": [
        Case("glob-unmatched", patterns("runs.jsonl", "Runs.*"), twin=patterns("runs.jsonl", "runs.*")),
        content("glob-unmatched", "s.zip", ZIP, zipped([Entry("a.txt")]), 'x = "int"', MEMBERS, name="members"),
    ],
    "row-invalid": [
        content("members-unreadable", "s.zip", ZIP, ZIP[:-9], 'x = "int"', MEMBERS),
        content("member-repeated", "s.zip", ZIP, zipped([Entry("a.jsonl", ROW)] * 2), 'x = "int"', MEMBERS),
        content("text-encoding", "s.csv", b"x\n\xe9\n", b"x\n\x81\n", 'x = "text"', 'encoding = "cp1252"'),
        content("text-not-utf8", "s.csv", "x\né\n", b"x\n\xe9\n", 'x = "text"', name="csv"),
        content("text-not-utf8", "s.jsonl", '{"x": 1, "y": "é"}', b'{"x": 1, "y": "\xe9"}', name="jsonl"),
        content("json-syntax", "s.jsonl", ROW + b" \r\n", ROW + b'{"x": ', name="cut-short"),
        content("json-syntax", "s.json", ROW, ROW * 2, name="two-documents"),
        content("json-syntax", "s.jsonl", ROW, b'{"x": 1} {"x": 2}\n', name="two-on-a-line"),
        cell("json-syntax", '"text"', r'"\ud83d\ude00"', r'"\ud83d"', name="surrogate"),
        content("json-repeated-key", "s.jsonl", ROW, '{"x": 0, "x": 1}'),
        content("json-repeated-key", "s.json", ROW, '{"x": 1, "y": {"z": 0, "z": 0}}', name="undeclared"),
        content("csv-quoting", "s.csv", 'x\n"a""b"\n', 'x\na"b\n', 'x = "text"', name="bare"),
        content("csv-quoting", "s.csv", 'x\n"a\nb"\n', 'x\n"a\nb\n', 'x = "text"', name="unclosed"),
        content("csv-repeated-header", "s.csv", "x,,\n1,,\n", "x,x\n1,2\n"),
        content("csv-column-missing", "s.csv", "x,y\n1,2\n", "z,y\n1,2\n"),
        content("csv-row-width", "s.csv", "x,y\n1,2\n\n", "x,y\n1,2\n3\n", name="narrow"),
        content("csv-row-width", "s.csv", 'x,y\n1,"2,3"\n', "x,y\n1,2,3\n", name="wide"),
        content("parquet-damaged", "s.parquet", ONE, ONE[:-1]),
        content("parquet-repeated-column", "s.parquet", ONE, parquet(pa.table([[1], [2]], names=["x", "x"]))),
        content("xml-syntax", "s.xml", '<r x="1"/>', '<r x="1">'),
        content("xml-doctype", "s.xml", '<r x="&#49;"/>', '<!DOCTYPE r [<!ENTITY e "1">]><r x="&e;"/>'),
        content("xml-repeated-name", "s.xml", '<r x="1"><y/></r>', '<r x="1"><x/></r>'),
        content("rows-wrong-container", "s.json", '[{"x": 1}]', '{"a": {"x": 1}}', 'x = "int"', 'rows = "doc[i]"'),
        cell("cell-missing", '"int"', "0", "null"),
        content("cell-missing", "s.jsonl", ROW, "null", name="null-document"),
        content("cell-missing", "s.csv", "x,y\n1,\n", "x,y\n,1\n", name="csv"),
        cell("cell-not-finite", '{ type = "number", null = "Infinity" }', "Infinity", "NaN"),
        cell("cell-not-finite", '"number"', "1e308", "1e309", name="overflow"),
        content(
            "cell-not-finite",
            "s.parquet",
            ONE,
            parquet(pa.table({"x": [float("nan")]})),
            'x = "number"',
            name="parquet",
        ),
        cell("cell-type", '"number"', "1", '"1"', name="text"),
        cell("cell-type", '"int"', "1.0", "1.5", name="fraction"),
        cell("cell-type", '"int"', "1", "true", name="boolean"),
        cell("cell-type", '"bool"', "true", "1", name="number"),
        cell("cell-type", '"text"', '"[]"', "[]", name="array"),
        cell("cell-not-in-map", '{ type = "int", map = { critical = 3 } }', '"critical"', '"Critical"'),
        content("cell-numeral", "s.csv", "x\n−5e0\n", "x\n5%\n", 'x = "number"'),
        content("cell-numeral", "s.csv", "x\n16\n", "x\n0x10\n", name="hexadecimal"),
        cell("cell-time", '"time"', '"2024-02-29"', '"2026-02-29"'),
        content("cell-padded", "s.csv", "x\na b\n", "x\na \n", 'x = "text"'),
        cell("cell-below-min", '{ type = "number", min = 0.1 }', "0.1", "0.09999999999999999"),
        cell("cell-above-max", '{ type = "number", max = 1 }', "1.0", "1.0000000000000002"),
        cell("cell-not-one-of", '{ type = "text", one_of = ["missed"] }', '"missed"', '"Missed"'),
    ],
    "limit-exceeded": [
        content("json-too-deep", "s.json", nested(199), nested(200)),
        content("json-too-deep", "s.jsonl", nested(199), nested(200), name="jsonl"),
        content("xml-too-deep", "s.xml", elements(200), elements(201)),
    ],
    "population-short": [
        content("source-empty", "s.jsonl", ROW, "\n"),
        content("source-empty", "s.csv", "x\n1\n", "x\n", name="csv"),
    ],
}
