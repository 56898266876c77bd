"""Paths: from documents to rows, and from rows to the raw value of each column."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vac_verifier.budget import Meter
from vac_verifier.bundle.method import SourceColumn, Step
from vac_verifier.refusals import Refused


@dataclass
class Reached:
    """What a path has reached, the document that each came from, and what its brackets were."""

    nodes: list[Any]
    origins: Sequence[int]
    brackets: dict[str, list[Any]] = field(default_factory=dict)

    def take(self, places: list[int], nodes: list[Any]) -> "Reached":
        brackets = {name: [values[place] for place in places] for name, values in self.brackets.items()}
        return Reached(nodes, [self.origins[place] for place in places], brackets)

    def read(self, column: SourceColumn, documents: list[Any]) -> list[Any]:
        nodes = self.nodes if column.root == "row" else [documents[origin] for origin in self.origins]
        for step in column.at:
            if step.op == "bound":
                nodes = list(map(_child, nodes, self.brackets[str(step.arg)]))
            else:
                nodes = _select(nodes, step.arg)
        return nodes


def walk(documents: list[Any], steps: list[Step], meter: Meter, where: str) -> tuple[Reached, list[Reached]]:
    """The rows, and the parents that have none under them."""
    reached, childless = Reached(documents, range(len(documents))), []
    for depth, step in enumerate(steps):
        meter.charge("steps", len(reached.nodes) * (1 + len(reached.brackets)) // 8, where)
        if step.op in ("key", "index"):
            reached.nodes = _select(reached.nodes, step.arg)
            continue
        kind = dict if step.op == "map" else list
        if any(node is not None and type(node) is not kind for node in reached.nodes):
            message = f"`{path_text('doc', steps[:depth])}` is not {'a map' if kind is dict else 'an array'} here."
            raise Refused("rows-wrong-container", where, message)
        meter.check("rows", sum(len(node or ()) for node in reached.nodes), where)
        empty = [place for place, node in enumerate(reached.nodes) if not node]
        childless.append(reached.take(empty, [None] * len(empty)))
        places: list[int] = []
        keys: list[Any] = []
        children: list[Any] = []
        for place, node in enumerate(reached.nodes):
            if node:
                places += [place] * len(node)
                keys += node if kind is dict else range(len(node))
                children += node.values() if kind is dict else node
        reached = reached.take(places, children)
        reached.brackets[str(step.arg)] = keys
    if steps and steps[-1].op in ("key", "index"):
        empty = [place for place, node in enumerate(reached.nodes) if node is None]
        childless.append(reached.take(empty, [None] * len(empty)))
        places = [place for place, node in enumerate(reached.nodes) if node is not None]
        reached = reached.take(places, [reached.nodes[place] for place in places])
    return reached, [parents for parents in childless if parents.nodes]


def _select(nodes: list[Any], key: str | int) -> list[Any]:
    if isinstance(key, str):
        return [node.get(key) if type(node) is dict else None for node in nodes]
    return [_child(node, key) for node in nodes]


def _child(node: Any, key: str | int) -> Any:
    if isinstance(key, str):
        return node.get(key) if type(node) is dict else None
    return node[key] if type(node) is list and -len(node) <= key < len(node) else None


def path_text(root: str, steps: Sequence[Step]) -> str:
    def part(step: Step) -> str:
        if step.op != "key":
            return f"[{step.arg}]"
        return f".{step.arg}" if str(step.arg).isidentifier() else f"[{json.dumps(step.arg, ensure_ascii=False)}]"

    return root + "".join(map(part, steps))
