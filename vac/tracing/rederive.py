"""Deriving a table again, as it is or with a change to the method."""

from collections.abc import Mapping
from dataclasses import replace

from vac.errors import VacError
from vac_verifier.budget import Meter
from vac_verifier.derive.expressions import AGGREGATES, Node
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.derive.tables import Derived, derive_table
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings, Refused


def inputs(table: TablePlan) -> list[str]:
    return [table.spec.input, *([table.spec.lookup.input] if table.spec.lookup else [])]


def upstream(plan: Plan, name: str) -> list[TablePlan]:
    """This table and every one that it reads, in the order to derive them."""
    needed = {name}
    for table in reversed(plan.tables.values()):
        if table.name in needed:
            needed.update(inputs(table))
    return [table for table in plan.tables.values() if table.name in needed]


def rows_read(table: TablePlan, frames: dict[str, Frame], meter: Meter) -> Derived:
    """The marked and grouped input of a table that was derived before. Its formulas are not evaluated again."""
    findings = Findings(1)
    try:
        derived = derive_table(replace(table, require={}, columns={}), frames, meter, findings)
    except Refused as refused:
        raise VacError(f"{refused.refusal.where}: {refused.refusal.message} {refused.refusal.hint}") from refused
    if derived is None:
        raise VacError(f"The table `{table.name}` cannot be derived.")
    return replace(derived, output=frames[table.name])


def only(table: TablePlan, wanted: Mapping[str, Node]) -> TablePlan:
    """With just these columns, and those of its own that they read."""
    needed = {name for node in wanted.values() for name in outer_names(node)}
    for name, node in reversed(table.columns.items()):
        if name in needed:
            needed.update(outer_names(node))
    return replace(table, columns={name: node for name, node in table.columns.items() if name in needed} | dict(wanted))


def outer_names(node: Node) -> list[str]:
    """The columns that a formula reads outside any aggregate."""
    if node.op == "column":
        return [node.value]
    return [] if node.op in AGGREGATES else [name for arg in node.args for name in outer_names(arg)]


def derive_with(
    changed: Mapping[str, TablePlan], name: str, plan: Plan, frames: dict[str, Frame], meter: Meter
) -> Frame | None:
    """None if the changed method is refused."""
    frames, stale = dict(frames), set(changed)
    for table in upstream(plan, name):
        if stale.intersection([table.name, *inputs(table)]):
            derived = derive_table(replace(changed.get(table.name, table), require={}), frames, meter, Findings(1))
            if derived is None:
                return None
            frames[table.name] = derived.output
            stale.add(table.name)
    return frames[name]
