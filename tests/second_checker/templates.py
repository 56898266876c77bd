"""Section 11: a template's literal text and placeholders, and what each placeholder means."""

import re
from dataclasses import dataclass

import naive
from second_checker.findings import demand
from second_checker.manifest import NAME, TABLE_NAME
from second_checker.method import pinned_values
from second_checker.values import value_of

KEY = re.compile(r'\[(?:"((?:[^"\\]|\\["\\])*)"|([^\]]*))\]')
TOKEN = re.compile(
    rf"\{{\{{|\}}\}}|[^{{}}]+|\{{(?:(?P<table>{TABLE_NAME})(?P<keys>(?:{KEY.pattern})*)\.)?"
    rf"(?P<name>{NAME})(?::(?P<format>[^{{}}]*))?\}}"
)
FORMAT = re.compile(r"\+?,?(?:d|(?:\.([0-4]?[0-9]))?[f%])?")


@dataclass(eq=False)
class Placeholder:
    text: str
    name: str
    table: str | None
    keys: list
    format: str | None
    type: str | None = None
    constant: dict | None = None

    @property
    def is_wildcard(self):
        return self.text == "{_}"

    @property
    def is_number(self):
        return self.type in {"int", "number"}

    @property
    def is_of_row(self):
        return not (self.is_wildcard or self.table or self.constant)

    @property
    def is_percent(self):
        return (self.format or "").endswith("%")

    @property
    def places(self):
        if not (self.format or "").endswith(("f", "%")):
            return None
        return int(FORMAT.fullmatch(self.format)[1] or 6) + 2 * self.is_percent

    def bind(self, method, headings, table):
        pinned = pinned_values(method)
        if self.is_wildcard:
            return
        if self.table or self.name not in pinned:
            demand(self.table or table, "SUR-2")
            demand((self.table or table) in method["tables"], "MET-3")
            typed = headings[self.table or table].column(self.name)
            demand(typed.from_rows, "MET-16")
        else:
            typed = pinned[self.name]
        self.type, self.constant = typed.type, typed.constant
        demand(self.format is None or (FORMAT.fullmatch(self.format) and self.is_number), "SUR-3")

    def fixed_value(self, relations):
        """Its value, if that is not the shown row's."""
        if self.constant:
            return value_of(self.constant)
        table = relations[self.table]
        rows = [row for row in table.unmarked() if unquoted_key(row, table)[: len(self.keys)] == self.keys]
        demand(len(rows) == 1, "SUR-4")
        return rows[0][self.name]


def unquoted_key(row, table):
    values = naive.shown(row, table.key).values()
    return [value if isinstance(value, str) else naive.canonical(value) for value in values]


def parse_template(text):
    parts, position = [], 0
    while position < len(text):
        token = TOKEN.match(text, position)
        demand(token, "SUR-1")
        position = token.end()
        if token["name"]:
            keys = [bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in KEY.findall(token["keys"] or "")]
            parts.append(Placeholder(token[0], token["name"], token["table"], keys, token["format"]))
        else:
            before = parts.pop() if parts and isinstance(parts[-1], str) else ""
            parts.append(before + {"{{": "{", "}}": "}"}.get(token[0], token[0]))
    return parts


def placeholders(parts):
    return [part for part in parts if isinstance(part, Placeholder)]


def bound_template(text, method, headings, table=None):
    parts = parse_template(text)
    for placeholder in placeholders(parts):
        placeholder.bind(method, headings, table)
    return parts
