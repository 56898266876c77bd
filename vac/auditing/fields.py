"""The name that like places share, and whether a source reads them."""

from collections.abc import Callable, Iterable
from typing import Self

from vac_verifier.bundle.method import Source, Step
from vac_verifier.rows.walk import path_text

Trail = tuple[str | int, ...]
"""The keys and indexes that lead to one place."""

_ITEM = Step.model_construct(op="array", arg="i")


class Field:
    """`ahead` is what remains of the columns' paths from here. With None, every member counts as read."""

    def __init__(self, name: str, ahead: list[list[Step]] | None = None, *, read: bool = True) -> None:
        self.name, self.read, self._ahead = name, read, ahead
        self._children: dict[str | int | None, Field] = {}
        self._indexes = {path[0].arg for path in ahead or () if path and path[0].op == "index"}

    @classmethod
    def of_sources(cls, sources: Iterable[Source], spell: Callable[[str], str] = str) -> Self:
        paths = []
        for source in sources:
            walks = {step.arg: step for step in source.rows if step.op in ("map", "array")}
            paths.append(source.rows)
            for column in source.columns.values():
                steps = [walks[step.arg] if step.op == "bound" else step for step in column.at]
                paths.append(steps if column.root == "doc" else [*source.rows, *steps])
        spelled = [[Step(op="key", arg=spell(str(s.arg))) if s.op == "key" else s for s in path] for path in paths]
        return cls("doc", spelled)

    def child(self, step: str | int) -> "Field":
        """All within a field that nothing reads is that one field. Items that no path singles out are one, too."""
        key = step if isinstance(step, str) or step in self._indexes else None
        if self.read and key not in self._children:
            self._children[key] = self._descend(key)
        return self._children.get(key, self)

    def _descend(self, key: str | int | None) -> "Field":
        step = _ITEM if key is None else _selecting(key)
        if self._ahead is None:
            return Field(path_text(self.name, [step]).removeprefix("."))
        ahead = [path for path in self._ahead if path and _takes(path[0], key)]
        if ahead and all(path[0].op in ("map", "array") for path in ahead):
            step = ahead[0][0]
        return Field(path_text(self.name, [step]), [path[1:] for path in ahead], read=bool(ahead))


def _takes(step: Step, key: str | int | None) -> bool:
    if isinstance(key, str):
        return step.op == "map" or (step.op == "key" and step.arg == key)
    # An index from the end may be any item's.
    return step.op == "array" or (step.op == "index" and (step.arg == key or int(step.arg) < 0))


def _selecting(key: str | int) -> Step:
    return Step.model_construct(op="key" if isinstance(key, str) else "index", arg=key)


def trail_text(trail: Trail) -> str:
    return path_text("", [*map(_selecting, trail)]).removeprefix(".")
