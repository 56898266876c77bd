"""Section 7: the documents of JSON, JSONL and CSV files."""

import re
from unicodedata import normalize

from second_checker import budget
from second_checker.findings import demand, distinct, refusing
from second_checker.strict_json import parse

LINE_END = re.compile(r"\r\n|\r|\n|\Z")


def decoded(data, dialect):
    encoding = dialect.get("encoding", "utf-8")
    if data and encoding in {"utf-16", "utf-32"}:
        demand(any(data.startswith("\ufeff".encode(encoding + order)) for order in ("-le", "-be")), "SRC-9")
    with refusing("SRC-10" if encoding == "utf-8" else "SRC-9", UnicodeError):
        return data.decode(encoding).removeprefix("\ufeff")


def short_enough(numeral):
    demand(len(re.match(r"-?\d+", numeral)[0]) <= 4300, "SRC-11")
    return numeral


def json_document(text):
    budget.charge("document_bytes", len(text.encode()))
    hooks = {"parse_int": lambda text: int(short_enough(text)), "parse_float": lambda text: float(short_enough(text))}
    return parse(text, "SRC-11", "SRC-12", "SRC-13", **hooks)


def jsonl_documents(text):
    return (json_document(line.rstrip("\r")) for line in text.split("\n") if line.strip(" \t\r"))


def folded(header):
    return re.sub(r"[\s_-]+", "_", normalize("NFC", header).strip().casefold())


class FoldedRecord(dict):
    def get(self, key):
        return {folded(header): cell for header, cell in self.items()}.get(folded(key))


def records(text, position, delimiter):
    """The cells of each record, and whether it is blank."""
    cell = re.compile(rf'"((?:[^"]|"")*+)"|([^"\r\n{delimiter}]*)')
    while position < len(text):
        start, cells = position, []
        while not cells or text.startswith(delimiter, position):
            match = cell.match(text, position + bool(cells))
            cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
            position = match.end()
        end = LINE_END.match(text, position)
        demand(end, "SRC-14")
        budget.charge("document_bytes", len(text[start:position].encode()))
        yield cells, not text[start:position].strip(delimiter + " \t")
        position = end.end()


def csv_documents(text, dialect, needed, selecting, passed_over):
    position = 0
    for _ in range(min(dialect.get("title_rows", 0), len(text))):
        passed_over["title_rows"] += position < len(text)
        position = LINE_END.search(text, position).end()
    fold, kind = (folded, FoldedRecord) if "headers" in dialect else (str, dict)
    header = None
    for cells, is_blank in records(text, position, dialect.get("delimiter", ",")):
        if header is None:
            header = cells
            demand(distinct(filter(None, map(fold, header))), "SRC-15")
            demand(set(map(fold, needed)) <= set(map(fold, header)), "SRC-16")
        elif is_blank:
            passed_over["blank_rows"] += 1
        else:
            demand(len(cells) == len(header), "SRC-17")
            record = kind((name, cell or None) for name, cell in zip(header, cells, strict=True))
            first = {key: record.get(key) for key in selecting if fold(key) in map(fold, header)}
            yield kind(first | {name: cell for name, cell in record.items() if fold(name) not in map(fold, first)})
