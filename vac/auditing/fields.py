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
        self._children: dict[str | None, Field] = {}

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
        """All that lies within a field that nothing reads is that one field."""
        key = step if isinstance(step, str) else None
        if self.read and key not in self._children:
            self._children[key] = self._descend(key)
        return self._children.get(key, self)

    def _descend(self, key: str | None) -> "Field":
        step = _ITEM if key is None else Step.model_construct(op="key", arg=key)
        if self._ahead is None:
            return Field(path_text(self.name, [step]).removeprefix("."))
        ahead = [path for path in self._ahead if path and _takes(path[0], key)]
        if not any(path[0].op == "key" for path in ahead):
            step = next((path[0] for path in ahead if path[0].op != "index"), step)
        return Field(path_text(self.name, [step]), [path[1:] for path in ahead], read=bool(ahead))


def _takes(step: Step, key: str | None) -> bool:
    if key is None:
        return step.op in ("array", "index")
    return step.op == "map" or (step.op == "key" and step.arg == key)


def trail_text(trail: Trail) -> str:
    steps = [Step.model_construct(op="key" if isinstance(step, str) else "index", arg=step) for step in trail]
    return path_text("", steps).removeprefix(".")
