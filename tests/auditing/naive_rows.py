"""Section 7 of SPEC.md, for files that a verifier has accepted. It shares no code with the core or the forger."""

import csv
import io
import json
import math
import re
import sys
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from xml.etree import ElementTree as ET

import pyarrow as pa
import pyarrow.parquet as pq

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

SPACES = " \t\u00a0"
WILDCARDS = {"**/": "(?:.*/)?", "**": ".+", "*": "[^/]*", "?": "[^/]"}


def glob_pattern(glob):
    def translate(found):
        if found["label"]:
            return f"(?P<{found['label']}>[^/]+)"
        return found[0].replace("[!", "[^") if found["set"] else WILDCARDS.get(found[0], re.escape(found[0]))

    return re.sub(r"\*\*/?|\{(?P<label>\w+)\}|(?P<set>\[[^]]+\])|.", translate, glob)


def matched(patterns, names):
    return {
        name: pattern.get("labels", {}) | found.groupdict()
        for name in sorted(names)
        for pattern in patterns
        if (found := re.fullmatch(glob_pattern(pattern["glob"]), name))
    }


def files_of(source, evidence, passed_over):
    paths = [path.relative_to(evidence).as_posix() for path in evidence.rglob("*") if path.is_file()]
    for path, labels in matched(source["files"], set(paths) - {"vac.probes.json"}).items():
        if "members" not in source:
            yield path, None, labels, (evidence / path).read_bytes()
            continue
        with zipfile.ZipFile(evidence / path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            members = matched(source["members"], names)
            passed_over["members"] += len(names) - len(members)
            yield from ((path, name, labels | own, archive.read(name)) for name, own in members.items())


def element_map(element):
    result = dict(element.attrib)
    for child in element:
        result.setdefault(child.tag, []).append(element_map(child))
    text = "".join(part or "" for part in [element.text, *(child.tail for child in element)]).strip()
    return result | ({"#text": text} if text else {})


class Folded(dict):
    def get(self, key):
        fold = lambda text: re.sub(r"[\s_-]+", "_", text.strip().casefold())  # noqa: E731
        return next((value for header, value in self.items() if fold(header) == fold(key)), None)


@lru_cache(maxsize=256)
def documents_of(data, form, encoding="utf-8", delimiter=",", title_rows=0, headers="exact"):
    """The documents, and the number of blank rows."""
    if form == "parquet":
        return pq.ParquetFile(pa.BufferReader(data)).read().to_pylist(maps_as_pydicts="strict"), 0
    if form == "xml":
        return [element_map(ET.fromstring(data))], 0
    text = data.decode(encoding).removeprefix("\ufeff")
    if form == "json":
        return [json.loads(text)], 0
    if form in {"jsonl", "ndjson"}:
        return [json.loads(line) for line in text.split("\n") if line.strip()], 0
    header, *records = [*csv.reader(list(io.StringIO(text, newline=""))[title_rows:], delimiter=delimiter)] or [[]]
    full = [record for record in records if "".join(record).strip(" \t")]
    kind = Folded if headers == "folded" else dict
    return [kind(zip(header, [cell or None for cell in each], strict=True)) for each in full], len(records) - len(full)


def select(node, step, brackets):
    arg = brackets[step["arg"]] if step["op"] == "bound" else step["arg"]
    if isinstance(arg, str):
        return node.get(arg) if isinstance(node, dict) else None
    return node[arg] if isinstance(node, list) and -len(node) <= arg < len(node) else None


CHILDLESS = object()


def reach(node, steps, brackets):
    if not steps:
        yield node, brackets
    elif steps[0]["op"] not in {"map", "array"}:
        child = select(node, steps[0], brackets)
        yield from reach(CHILDLESS if child is None and len(steps) == 1 else child, steps[1:], brackets)
    elif not node:
        yield CHILDLESS, brackets
    else:
        for key, child in node.items() if steps[0]["op"] == "map" else enumerate(node):
            yield from reach(child, steps[1:], brackets | {steps[0]["arg"]: key})


def from_text(text, type_, dialect):
    if text.lower() in {"true", "false"}:
        return text.lower() == "true"
    numeral = text.replace(dialect.get("thousands", "\0"), "").replace(dialect.get("decimal", "."), ".")
    numeral = numeral.replace("−", "-")
    assert type_ != "bool", f"{text!r} is no boolean"
    return int(numeral) if re.fullmatch(r"[-+]?\d+", numeral) else float(numeral)


def value_of(name, column, raw, dialect, is_textual):
    type_, mapping = column["type"], {text: constant["value"] for text, constant in column.get("map") or []}
    if is_textual and isinstance(raw, str):
        raw = (raw.strip(SPACES) if type_ != "text" or dialect.get("trim") else raw) or None
    word = json.dumps(raw) if isinstance(raw, float) and not math.isfinite(raw) else raw
    excused = isinstance(word, str) and word in column.get("null", [])
    if type_ == "present":
        return raw is not None and not excused
    if raw is None or excused:
        assert excused or column.get("nullable"), f"`{name}` is missing"
        return None
    if isinstance(raw, str) and raw in mapping:
        return mapping[raw]
    if type_ == "time":
        if spelling := dialect.get("time_formats", {}).get(name):
            raw = datetime.strptime(raw, spelling)
        return raw.isoformat() if isinstance(raw, date) else raw
    if is_textual and type_ != "text":
        raw = from_text(raw, type_, dialect)
    raw = float(raw) if isinstance(raw, Decimal) else raw
    fitting = {"text": [str], "bool": [bool]}.get(type_, [int, float, *[bool] * bool(mapping)])
    assert type(raw) in fitting, f"{raw!r} does not fit `{name}`"
    return raw


def read_rows(source, evidence):
    """The rows, the names of the childless parents, and the counts of what was passed over."""
    rows, childless, passed_over = [], [], Counter()
    dialects = {(each["file"], each.get("member")): each for each in source.get("dialects", [])}
    for path, member, labels, data in files_of(source, evidence, passed_over):
        file, dialect = f"{path}/{member}" if member else path, dialects.get((path, member), {})
        form = source.get("format") or file.rpartition(".")[2].lower().replace("tsv", "csv")
        layout = {name: dialect[name] for name in ("encoding", "delimiter", "title_rows", "headers") if name in dialect}
        documents, blank = documents_of(data, form, **layout)
        passed_over.update(blank_rows=blank, title_rows=dialect.get("title_rows", 0) * (form == "csv"))
        places = [(each, *place) for each in documents for place in reach(each, source.get("rows", []), {})]
        for document, node, brackets in places or [(None, CHILDLESS, {})]:
            row = labels | brackets
            for name, column in source["columns"].items():
                raw = document if column.get("root") == "doc" else node
                bound = {step["arg"] for step in column["at"] if step["op"] == "bound"}
                if node is CHILDLESS and (raw is CHILDLESS or raw is None or not bound <= brackets.keys()):
                    continue
                for step in column["at"]:
                    raw = select(raw, step, brackets)
                if node is not CHILDLESS or raw is not None:
                    row[name] = value_of(name, column, raw, dialect, form in {"csv", "xml"})
            if node is CHILDLESS:
                childless.append(
                    {name: row[name] for name in source["key"] if name in row} or {"@file": file} | brackets
                )
            else:
                rows.append(row | {"@file": file})
    return rows, childless, dict(+passed_over)


def label_names(source):
    patterns = [*source["files"], *source.get("members", [])]
    return [name for each in patterns for name in [*each.get("labels", {}), *re.findall(r"\{(\w+)\}", each["glob"])]]
