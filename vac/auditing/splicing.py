"""The edits of a text, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from vac.auditing.edits import Content, Edit, Impossible, Made, made
from vac.auditing.fields import Field, Trail
from vac.auditing.model import Operation
from vac.auditing.outlines import Node
from vac.auditing.sampling import Sampler
from vac.auditing.values import Syntax, is_number, recased, variants
from vac_verifier.bundle.paths import MANIFEST

Pieces = tuple[str | slice, ...]
"""New text, and stretches of the old."""


def decode(data: bytes, codec: str) -> str:
    return data.decode(codec, "surrogateescape")


class _Splice(NamedTuple):
    codec: str
    start: int
    end: int
    pieces: Pieces

    def make(self, data: bytes) -> Made:
        text = decode(data, self.codec)
        new = "".join(piece if isinstance(piece, str) else text[piece] for piece in self.pieces)
        try:
            data = f"{text[: self.start]}{new}{text[self.end :]}".encode(self.codec, "surrogateescape")
        except UnicodeError as error:
            raise Impossible from error
        line = (text.count("\n", 0, self.start) or text.count("\r", 0, self.start)) + 1
        return made(data, text[self.start : self.end], new, self.codec, line)


@dataclass
class TextSurvey:
    content: Content
    text: str
    codec: str
    syntax: Syntax
    sampler: Sampler
    _seen: dict[str, tuple[str, str | None]] = field(default_factory=dict)

    def edits(self, nodes: Sequence[Node], parent: Field, above: Trail, weight: float) -> Iterator[Edit]:
        names = {_field_of(nodes[index], parent).name for index in (len(nodes) // 2, -1) if nodes}
        indexes, weight = self.sampler.take(len(nodes), weight, alike=len(names) == 1)
        for index in indexes:
            node = nodes[index]
            own, trail = _field_of(node, parent), above + node.trail
            number = node.value is not None and not node.children and is_number(self.text[slice(*node.value)])
            for operation, start, end, pieces in (*self._moves(nodes, index), *self._rewrites(node, own, trail)):
                splice = _Splice(self.codec, start, end, pieces).make
                yield Edit(self.content, own, trail, operation, splice, weight, number and operation == "change")
            if node.children:
                yield from self.edits(node.children(), own, trail, weight)

    def _moves(self, nodes: Sequence[Node], index: int) -> Iterator[tuple[Operation, int, int, Pieces]]:
        node = nodes[index]
        whole, after = slice(node.start, node.end), nodes[index + 1] if index + 1 < len(nodes) else None
        start, end = node.start, node.end
        if node.separator.strip(" "):
            start, end = (start, after.start) if after else (nodes[index - 1].end if index else start, end)
        if start < end:
            yield "delete", start, end, ()
        yield "repeat", node.start, node.end, (whole, node.separator, whole)
        # The members of a manifest have one order, and a publisher would put them back in it.
        if after and after.separator == node.separator and not (node.name and self.content.path == MANIFEST):
            following = slice(after.start, after.end)
            if self.text[whole] != self.text[following]:
                yield "reorder", node.start, after.end, (following, slice(node.end, after.start), whole)

    def _rewrites(self, node: Node, own: Field, trail: Trail) -> Iterator[tuple[Operation, int, int, Pieces]]:
        if node.name:
            for operation, start, end, new in recased(self.text[slice(*node.name)]):
                yield operation, *node.name, _within(node.name, start, end, new)
        if node.value and node.children:
            yield "retype", *node.value, ("null",)
            yield "retype", *node.value, ("[]" if self.text[node.value[0]] == "{" else "{}",)
        elif node.value:
            value = self.text[slice(*node.value)]
            name = next((step for step in reversed(trail) if isinstance(step, str)), own.name)
            for operation, start, end, new in variants(value, self.syntax, self._neighbour(node.label or name, value)):
                yield operation, *node.value, _within(node.value, start, end, new)

    def _neighbour(self, name: str, value: str) -> str | None:
        """The last value of this name that was another. A number has changes enough of its own."""
        if is_number(value) or value in ("true", "false", "null"):
            return None
        last, other = self._seen.get(name, (value, None))
        self._seen[name] = value, other if last == value else last
        return self._seen[name][1]


def _field_of(node: Node, parent: Field) -> Field:
    return Field(node.label) if node.label else reduce(Field.child, node.trail, parent)


def _within(span: tuple[int, int], start: int, end: int, new: str) -> Pieces:
    return slice(span[0], span[0] + start), new, slice(span[0] + end, span[1])
