"""The pinned thresholds in a table's exclusions, and the quantity that each one bounds."""

from collections.abc import Iterator
from typing import NamedTuple

from vac_verifier.derive.expressions import ORDERINGS, Node
from vac_verifier.derive.plan import Plan


class Floor(NamedTuple):
    """Or a ceiling: `rule` says which side is excluded."""

    quantity: Node
    threshold: Node
    rule: Node


def floors(plan: Plan, table: str) -> Iterator[Floor]:
    """From the table's own rules, and from those whose marks it inherits."""
    each = plan.tables[table]
    fields = each.input.fields
    while True:
        for rule in each.exclude.values():
            for quantity, threshold in _bounds(rule):
                if all(fields.get(name) == each.input.fields[name] for name in _columns(quantity)):
                    yield Floor(quantity, threshold, rule)
        above = plan.tables.get(each.spec.input)
        if above is None or above.spec.by is not None:
            return
        each = above


def _bounds(condition: Node) -> Iterator[tuple[Node, Node]]:
    if condition.op in ("and", "or", "not"):
        for part in condition.args:
            yield from _bounds(part)
    elif condition.op in ORDERINGS:
        for quantity, threshold in (condition.args, condition.args[::-1]):
            is_pinned = any(node.pinned for node in threshold.walk()) and not _columns(threshold)
            if is_pinned and _columns(quantity) and quantity.type in ("int", "number"):
                yield quantity, threshold


def _columns(node: Node) -> list[str]:
    return [part.value for part in node.walk() if part.op == "column"]
