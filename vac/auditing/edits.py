"""An edit, before it is made and after."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from vac.auditing.fields import Field, Trail
from vac.auditing.model import Operation, Part

_CONTEXT = 20
_EXCERPT = 60


class Impossible(Exception):
    """The edit would change nothing, or the file's encoding or type cannot hold it."""


class Content(NamedTuple):
    """A file of the bundle, or a member of one. `files` names those that are like it."""

    part: Part
    files: str
    path: str
    member: str | None = None


class Made(NamedTuple):
    """With no `data` the content is removed. With `beside`, the data goes under a second name."""

    data: bytes | None
    before: str
    after: str
    size: int
    line: int | None = None
    beside: bool = False


class Edit(NamedTuple):
    """`weight` is the number of edits that it stands for, where only a sample was surveyed."""

    content: Content
    field: Field
    trail: Trail
    operation: Operation
    make: Callable[[bytes], Made]
    weight: float
    number: bool = False


def made(data: bytes, before: str, after: str, codec: str = "utf-8", line: int | None = None) -> Made:
    """`before` and `after` are the part of the content that was replaced, and its replacement."""
    if before == after:
        raise Impossible
    head = _common(before, after)
    tail = _common(before[head:][::-1], after[head:][::-1])
    size = max(len(text[head : len(text) - tail].encode(codec, "surrogateescape")) for text in (before, after))
    start = head - _CONTEXT if head > _EXCERPT - _CONTEXT else 0
    return Made(data, _excerpt(before, start * (head < len(before))), _excerpt(after, start), size, line)


def _common(one: str, other: str) -> int:
    """The length of their common start, by halving, since either may be a whole large document."""
    return bisect_left(range(min(len(one), len(other))), True, key=lambda at: not other.startswith(one[: at + 1]))


def _excerpt(text: str, start: int) -> str:
    part = text[start : start + _EXCERPT].encode(errors="replace").decode()
    return "…" * bool(start) + part + "…" * (len(text) > start + _EXCERPT)


def remove_whole(data: bytes) -> Made:
    return Made(None, "the file", "", len(data))


def repeat_whole(data: bytes) -> Made:
    return Made(data, "the file", "the file, and a copy with 0 before its suffix", len(data), beside=True)
