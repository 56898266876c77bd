"""The latest runs behind some groups of an ordered table, excluded ones too."""

from dataclasses import replace
from typing import NamedTuple

import pyarrow.compute as pc

from vac_verifier.arrays import array
from vac_verifier.budget import Budget, Meter
from vac_verifier.column import Column, sorted_rows, tally, true_rows
from vac_verifier.derive.evaluate import evaluate
from vac_verifier.derive.expressions import Node
from vac_verifier.derive.plan import TablePlan
from vac_verifier.derive.tables import derive_table
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings
from vac_verifier.values import Number, Value


class Run(NamedTuple):
    order: Value
    counted: bool
    quantities: tuple[Number | None, ...]


def latest_runs(
    table: TablePlan, frames: dict[str, Frame], groups: list[int], quantities: list[Node], most: int, budget: Budget
) -> list[list[Run]]:
    """For each of `groups`, oldest first. A run with a null `order` has no place, and is left out."""
    meter = Meter(budget)
    derived = derive_table(replace(table, columns={}, require={}), frames, meter, Findings(1))
    if derived is None or derived.groups is None or table.spec.order is None:
        raise ValueError(f"`{table.name}` is not a verified, ordered table.")
    frame, order = derived.rows, derived.rows.columns[table.spec.order]
    wanted = pc.index_in(derived.groups.ids, array(groups, derived.groups.ids.type))
    rows = true_rows(pc.and_(wanted.is_valid(), order.data.is_valid()))
    rows = rows.take(sorted_rows([Column("int", wanted.take(rows)), order.take(rows)], len(rows)))
    series, end = [], 0
    for size in tally(wanted.take(rows), len(groups)).to_pylist():
        end += size
        tail = rows[end - min(size, most) : end]
        columns = {name: column.take(tail) for name, column in frame.columns.items()}
        values = zip(*(evaluated(node, columns, len(tail), meter) for node in quantities), strict=True)
        series.append(list(map(Run, order.take(tail).values(), frame.counted.take(tail).to_pylist(), values)))
    return series


def evaluated(node: Node, columns: dict[str, Column], size: int, meter: Meter) -> list[Value]:
    return evaluate(node, size, lambda leaf: columns[leaf.value], meter, "chart").column.values()
