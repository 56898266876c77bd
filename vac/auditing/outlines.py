"""Where the parts of a text are, so that an edit leaves every other byte alone.

The verifier has accepted each text, so nothing here checks its syntax.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from vac.auditing.fields import Trail

Span = tuple[int, int]


class Node(NamedTuple):
    """A member, an element, a row, a cell, a line or a word. `separator` goes between it and a copy of it."""

    start: int
    end: int
    separator: str
    trail: Trail = ()
    name: Span | None = None
    value: Span | None = None
    children: Callable[[], Sequence["Node"]] | None = None
    label: str = ""
    """The name of its field, where no path gives one."""


class _Lazy(Sequence[Node]):
    """Rows by the million, of which only a sample ever becomes nodes."""

    def __init__(self, spans: list[Span], node: Callable[[int, int], Node]) -> None:
        self._spans, self._node = spans, node

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, index: int) -> Node:  # type: ignore[override]
        return self._node(*self._spans[index])


_JSON_GAP = re.compile(r"[\ufeff \t\r\n,:]*")
_JSON_LINE = re.compile(r"[^\ufeff \t\r\n][^\n]*")
# Numbers stay text, since Python refuses to read a very long integer.
_read_json = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


def _after(gap: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := gap.match(text, start)) else start


def json_document(text: str) -> list[Node]:
    return [_json_line(text, _after(_JSON_GAP, text, 0), len(text))]


def json_lines(text: str) -> Sequence[Node]:
    return _Lazy([line.span() for line in _JSON_LINE.finditer(text)], partial(_json_line, text))


def _json_line(text: str, start: int, end: int) -> Node:
    while text[end - 1] in " \t\r\n":
        end -= 1
    return _json_value(text, Node(start, end, "\n"), start)


def _json_value(text: str, node: Node, start: int) -> Node:
    if text[start] in "[{":
        return node._replace(value=(start, node.end), children=partial(_json_members, text, start))
    return node._replace(value=(start, node.end))


def _json_members(text: str, opening: int) -> list[Node]:
    members: list[Node] = []
    start = _after(_JSON_GAP, text, opening + 1)
    while text[start] not in "]}":
        step, name, value = len(members), None, start
        if text[opening] == "{":
            step, end = _read_json(text, start)
            name, value = (start, end), _after(_JSON_GAP, text, end)
        _, end = _read_json(text, value)
        members.append(_json_value(text, Node(start, end, ",", (step,), name), value))
        start = _after(_JSON_GAP, text, end)
    return members


_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_RECORD = re.compile(r'(?:[^"\r\n]++|"[^"]*+")++')


def csv_records(text: str, delimiter: str, title_rows: int, spell: Callable[[str], str]) -> Sequence[Node]:
    cell = re.compile(f'"(?:[^"]|"")*+"|[^{delimiter}]*')
    below = max((line.end() for line in islice(_LINE.finditer(text), title_rows)), default=text.startswith("\ufeff"))
    records = [record.span() for record in _RECORD.finditer(text, below)]

    def spans(start: int, end: int) -> Iterator[Span]:
        while start <= end and (found := cell.match(text, start, end)):
            yield found.span()
            start = found.end() + 1

    headers = [spell(text[a:b].strip('"').replace('""', '"')) for span in records[:1] for a, b in spans(*span)]

    def cells(start: int, end: int) -> list[Node]:
        label = "the header" * (start == records[0][0])
        named = zip(headers, spans(start, end), strict=False)
        return [Node(*span, delimiter, (header,), value=span, label=label) for header, span in named]

    return _Lazy(records, lambda start, end: Node(start, end, "\n", children=partial(cells, start, end)))


_MARKUP = re.compile(
    r"""<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(?P<data>.*?)\]\]>|<(?P<tag>/?[^\s/>]++)(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
    r"|(?P<text>[^<\s][^<]*+)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)


def xml_document(text: str) -> list[Node]:
    top: list[Node] = []
    # For each open element: its start tag, what it holds, and how many children of each name.
    opened: list[tuple[re.Match[str], list[Node], dict[str, int]]] = []
    for found in _MARKUP.finditer(text):
        if tag := found["tag"]:
            if tag[0] != "/":
                opened.append((found, [], {}))
            if tag[0] == "/" or found[0].endswith("/>"):
                opening, inner, _ = opened.pop()
                siblings, counts = opened[-1][1:] if opened else (top, {})
                counts[opening["tag"]] = index = counts.get(opening["tag"], -1) + 1
                trail = (opening["tag"], index) if opened else ()
                children = partial(_xml_members, opening, inner)
                siblings.append(Node(opening.start(), found.end(), "", trail, opening.span("tag"), None, children))
        elif opened and found.lastgroup:
            span = found.span(found.lastgroup)
            opened[-1][1].append(Node(*found.span(), "", ("#text",), value=span))
    return top


def _xml_members(opening: re.Match[str], inner: list[Node]) -> list[Node]:
    attributes = _ATTRIBUTE.finditer(opening.string, opening.end("tag"), opening.end())
    return [*(Node(*each.span(), " ", (each[1],), each.span(1), each.span(3)) for each in attributes), *inner]


_TOKEN = re.compile(r"(?P<number>[0-9]++(?:[.,][0-9]++)*+)|(?P<cell>[|\t])|[^\W\d_]++")


def text_lines(text: str) -> list[Node]:
    """In a table, the numbers of one column are one field. Elsewhere each number is its own."""
    lines, table = [], None
    for number, line in enumerate(_LINE.finditer(text, text.startswith("\ufeff")), 1):
        table = (table or number) if "|" in line[1] or "\t" in line[1].strip() else None
        if line[1].strip():
            tokens = partial(_tokens, text, line.span(1), number, table)
            label = f"table at line {table} rows" if table else "lines"
            lines.append(Node(*line.span(1), "\n", children=tokens, label=label))
    return lines


def _tokens(text: str, line: Span, number: int, table: int | None) -> list[Node]:
    tokens, column, numbers = [], 1, 0
    for token in _TOKEN.finditer(text, *line):
        if token["cell"]:
            column, numbers = column + bool(table and token.start() > line[0]), 0 if table else numbers
            continue
        numbers += bool(token["number"])
        within = f"table at line {table} column {column}" if table else f"line {number}"
        label = f"{within} number {numbers}" if token["number"] else f"{within} words" if table else "words"
        tokens.append(Node(*token.span(), "", value=token.span(), label=label))
    return tokens
