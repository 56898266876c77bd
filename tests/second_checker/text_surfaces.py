"""Section 11: surfaces of text."""

import re
from itertools import pairwise

from second_checker import budget
from second_checker.comparison import UNREADABLE, agrees, check_all_shown, shown_rows, tells_apart
from second_checker.findings import demand
from second_checker.occurrences import OTHER_MINUS, Matcher
from second_checker.templates import bound_template, placeholders
from second_checker.text_documents import LINE_END
from second_checker.values import BOOLEANS, numeral_of, time_of


def normal(value):
    return " ".join(value.split()) if isinstance(value, str) else value


def identity_in_text(row, names):
    return tuple(normal(row[name]) for name in names)


def read_shown(placeholder, text):
    if text is None or placeholder.type == "text":
        return normal(text)
    if not placeholder.is_number:
        value = time_of(text) if placeholder.type == "time" else BOOLEANS.get(text.lower())
        return UNREADABLE if value is None else value
    if placeholder.is_percent:
        text = re.sub(r"\s?\\?%$", "", text)
    value = numeral_of(re.sub(r"_|\{,\}|\\,", ",", re.sub(f"^(?:{OTHER_MINUS})", "-", text)), ".", ",")
    return UNREADABLE if value is None else value / (100 if placeholder.is_percent else 1)


def spelled_places(placeholder, text):
    decimals = re.fullmatch(r"[^eE]*\.(\d+)[^eE]*", text or "")
    return len(decimals[1]) + 2 * placeholder.is_percent if decimals else 0


def row_in(occurrence):
    return {part.name: read_shown(part, text) for part, text in occurrence[::-1] if part.is_of_row}


class TextSurface:
    def __init__(self, surface, method, headings):
        self.surface, self.table = surface, surface.get("table")
        demand(self.table is None or self.table in method["tables"], "MET-3")
        parts = bound_template(surface["text"], method, headings, self.table)
        self.placeholders = [part for part in placeholders(parts) if not part.is_wildcard]
        self.of_row = [part.name for part in self.placeholders if part.is_of_row]
        demand(set(self.of_row) - set(headings[self.table].key) if self.table else self.placeholders, "SUR-5")
        adjacent = [pair for pair in pairwise(parts) if len(placeholders(pair)) == 2]
        demand(all(one.is_number != other.is_number for one, other in adjacent), "SUR-6")
        demand(
            not any(part.constant and isinstance(part.constant["value"], list) for part in self.placeholders), "SUR-6"
        )
        demand(not re.search("[\r\n]", surface["text"]) and not re.search(r"\d", surface.get("null", "")), "SUR-6")
        self.templates = [parts]
        self.matcher = Matcher(parts, surface.get("null"))
        self.reads = {self.table, *(part.table for part in self.placeholders)} - {None}

    def occurrences(self, file, evidence):
        data = evidence.read(file["path"])
        budget.charge("document_bytes", len(data))
        lines = LINE_END.split(data.decode(file.get("encoding", "utf-8"), "replace").removeprefix("\ufeff"))
        found = [each for line in lines for each in self.matcher.occurrences(line)]
        demand(found, "SUR-8")
        return [[(part, text) for part, text in each if not part.is_wildcard] for each in found]

    def naming_columns(self, table):
        budget.charge("published_rows", len(table.unmarked()))
        keys = [name for name in table.key if name in self.of_row]
        texts = [name for name in keys if table.types[name] == "text"]
        demand(tells_apart(table, keys, identity_in_text), "SUR-11")
        return texts if tells_apart(table, texts, identity_in_text) else keys

    def compare(self, relations, evidence, findings):
        """The number of rows shown."""
        fixed = {part: part.fixed_value(relations) for part in self.placeholders if not part.is_of_row}
        table = relations.get(self.table)
        names = table and self.naming_columns(table)
        demand(self.surface["files"], "SUR-7")
        by_file = []
        for file in self.surface["files"]:
            with findings.step():
                by_file.append(self.occurrences(file, evidence))
        occurrences = [each for found in by_file for each in found]
        rows = [{}] * len(occurrences)
        if table:
            rows = shown_rows(self.surface, table, names, identity_in_text, map(row_in, occurrences), findings)
            if len(by_file) == len(self.surface["files"]):
                check_all_shown(table, rows, findings)
        for occurrence, row in zip(occurrences, rows, strict=True):
            for part, text in occurrence if row is not None else []:
                exact = row[part.name] if part.is_of_row else fixed[part]
                holds = agrees(
                    read_shown(part, text), normal(exact), part.type, part.places, spelled_places(part, text)
                )
                findings.note(holds, "SUR-14")
        return len(occurrences)
