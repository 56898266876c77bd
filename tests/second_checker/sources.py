"""Section 7: the files of a source, and all its rows."""

import re
import stat
from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple

from naive import Relation
from second_checker import budget
from second_checker.archives import zip_entries
from second_checker.assumptions import RECORD
from second_checker.findings import demand, distinct
from second_checker.globs import matching
from second_checker.manifest import each
from second_checker.parquet_documents import parquet_documents
from second_checker.rows import read_file
from second_checker.text_documents import csv_documents, decoded, json_document, jsonl_documents
from second_checker.xml_documents import xml_document

FORMATS = {f".{name}": name for name in ("json", "jsonl", "csv", "parquet", "xml")} | {
    ".ndjson": "jsonl",
    ".tsv": "csv",
}
CLUTTER = re.compile(r"\.git|\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__|\._.*|~\$.*|\.~lock\..*#")


class File(NamedTuple):
    name: str
    labels: dict
    format: str
    dialect: dict


class Reading(NamedTuple):
    relation: Relation
    childless: list
    passed_over: Counter


def artifacts_of(source, evidence):
    return matching(source["files"], evidence.pins.keys() - {RECORD})


def described(source, path, member, labels):
    name = path if member is None else f"{path}/{member}"
    format_ = source.get("format") or FORMATS.get(PurePosixPath(name).suffix.lower())
    demand(format_, "SRC-6")
    dialects = {(dialect["file"], dialect.get("member")): dialect for dialect in each(source, "dialects")}
    return File(name, labels, format_, dialects.get((path, member), {}))


def files_in(source, path, labels, data, passed_over):
    if "members" not in source:
        yield described(source, path, None, labels), data
        return
    budget.charge("seekable_bytes", len(data))
    entries = [entry for entry in zip_entries(data, "SRC-7", whole=False) if entry.kind != stat.S_IFDIR]
    kept = [entry for entry in entries if not any(map(CLUTTER.fullmatch, entry.name.split("/")))]
    chosen = matching(source["members"], [entry.name for entry in kept])
    demand(distinct(entry.name for entry in kept if entry.name in chosen), "SRC-8")
    passed_over["members"] += len(entries) - len(chosen)
    readers = {entry.name: entry.read for entry in kept}
    for member, own in chosen.items():
        yield described(source, path, member, labels | own), readers[member]()


def needed_headers(source):
    columns = each(source, "columns")
    if "rows" in source or not all({step["op"] for step in column["at"]} == {"key"} for column in columns):
        return []
    return [column["at"][0]["arg"] for column in columns if "nullable" not in column and column["type"] != "present"]


def columns_read(source):
    paths = [column["at"] for column in each(source, "columns") if "root" in column or "rows" not in source]
    paths += [source["rows"]] if "rows" in source else []
    return {path[0]["arg"] for path in paths} if all(path and path[0]["op"] == "key" for path in paths) else None


def documents(source, file, data, passed_over):
    if file.format == "parquet":
        return parquet_documents(data, columns_read(source))
    if file.format == "xml":
        return [xml_document(data)]
    text = decoded(data, file.dialect)
    if file.format == "csv":
        steps = [column["at"][0] for column in each(source, "columns") if "root" in column and column["at"]]
        selecting = [step["arg"] for step in steps if step["op"] == "key"]
        return csv_documents(text, file.dialect, needed_headers(source), selecting, passed_over)
    return [json_document(text)] if file.format == "json" else jsonl_documents(text)


def read_source(source, heading, evidence):
    reading = Reading(Relation(heading.types(), heading.key, [], []), [], Counter())
    used = []
    for path, labels in artifacts_of(source, evidence).items():
        for file, data in files_in(source, path, labels, evidence.read(path), reading.passed_over):
            used.append(file.dialect)
            rows, parents = read_file(source, file, documents(source, file, data, reading.passed_over))
            reading.relation.rows.extend(rows)
            reading.childless.extend(parents)
    demand(all(dialect in used for dialect in each(source, "dialects")), "SRC-26")
    return reading
