"""A table's denominators: what it observed, what it excluded and why, and each group's latest row."""

import hashlib
import json
from itertools import compress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import ONE, TEXT, ZERO, array, scalar
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, Distinct, distinct, extreme_rows, sorted_rows, spread, tally, true_rows
from vac_verifier.derive.aggregates import plan_aggregates
from vac_verifier.derive.plan import TablePlan
from vac_verifier.derive.tables import Derived
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings
from vac_verifier.report import ExcludedRow, Row, TableLedger
from vac_verifier.rows.population import LISTED

_SLICE = 65_536
# JSON text holds no line end, so one call can write many values.
_JSON = json.JSONEncoder(ensure_ascii=False, separators=("\n", ""))


def publish(frame: Frame, names: list[str], rows: Array, meter: Meter, where: str) -> list[Row]:
    """Rows for the manifest. Their text is charged first, since one long value may stand in all."""
    meter.charge("manifest_bytes", _text_bytes(frame.pick(names, rows)) + 5 * len(names) * len(rows), where)
    return frame.written(names, rows)


def _text_bytes(columns: list[Column]) -> int:
    sizes = (pc.binary_length(column.pool).take(column.data) for column in columns if column.type == "text")
    return sum(pc.sum(size).as_py() or 0 for size in sizes)


def table_ledger(plan: TablePlan, table: Derived, *, published: bool, meter: Meter, findings: Findings) -> TableLedger:
    rows, where = table.rows, f"tables.{plan.name}"
    count, listed = rows.counted.false_count, list[ExcludedRow]()
    if count:
        excluded = rows.in_key_order(pc.invert(rows.counted))
        rules, first = _rules_of(rows, excluded), excluded[:LISTED]
        keys, names = publish(rows, rows.key, first, meter, where), rules.take(pa.arange(0, len(first))).values()
        listed = [ExcludedRow(key=key, rules=each.split(",")) for key, each in zip(keys, names, strict=True)]
    groups, outages = _groups(plan, table, published=published, meter=meter, findings=findings)
    return TableLedger(
        observed=rows.size,
        included=rows.size - count,
        excluded=count,
        rules={rule: mask.true_count for rule, mask in rows.marks.items()},
        excluded_rows=listed,
        excluded_digest=_digest([*rows.pick(rows.key, excluded), rules], meter, where) if count else None,
        lookup_unmatched=table.lookup_unmatched,
        outages=outages,
        groups=groups,
    )


def _rules_of(rows: Frame, excluded: Array) -> Column:
    """For each of these rows, the names of its rules, sorted and joined by commas."""
    masks = {rule: rows.marks[rule].take(excluded) for rule in sorted(rows.marks)}
    ids, examples = distinct([Column("bool", mask) for mask in masks.values()], len(excluded))
    truths = zip(*(mask.take(examples).to_pylist() for mask in masks.values()), strict=True)
    return Column.of("text", [",".join(compress(masks, truth)) for truth in truths]).take(ids)


def _digest(columns: list[Column], meter: Meter, where: str) -> str:
    """Of one line a row: its values as a canonical JSON array."""
    meter.charge("steps", len(columns) * len(columns[0]), where)
    meter.charge("column_bytes", _text_bytes(columns), where)
    digest = hashlib.sha256()
    opening, comma, closing, nothing = (scalar(mark, TEXT) for mark in ("[", ",", "]\n", ""))
    for start in range(0, len(columns[0]), _SLICE):
        cells = []
        for column in columns:
            used = column.data.slice(start, _SLICE).dictionary_encode(null_encoding="encode")
            written = _JSON.encode(Column(column.type, used.dictionary, column.pool).written())[1:-1]
            cells.append(pc.split_pattern(array([written], TEXT), "\n").flatten().take(used.indices))
        lines = pc.binary_join_element_wise(opening, pc.binary_join_element_wise(*cells, comma), closing, nothing)
        digest.update(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
    return "sha256:" + digest.hexdigest()


def _groups(plan: TablePlan, table: Derived, *, published: bool, meter: Meter, findings: Findings) -> tuple[Any, int]:
    """And how many have an outage. Those are listed even if the table is not published, so no chain hides one."""
    rows, groups, where = table.rows, table.groups, f"tables.{plan.name}"
    if groups is None or not (published or (plan.spec.order and rows.counted.false_count)):
        return [], 0
    count, outages, latest = len(groups.examples), array([]), dict[int, Any]()
    listed = pa.arange(0, count)
    if plan.spec.order:
        shown, chosen = _latest(plan, rows, groups, findings)
        outages = true_rows(pc.invert(rows.counted.take(chosen)))
        listed = listed if published else outages[:LISTED]
        chosen = chosen.take(listed)
        facts = zip(
            listed.to_pylist(),
            publish(rows, shown, chosen, meter, where),
            rows.counted.take(chosen).to_pylist(),
            strict=True,
        )
        latest = {group: {"latest": {"row": row, "qualifies": counted}} for group, row, counted in facts}
    meter.charge("steps", count * len(rows.marks), where)
    observed = tally(groups.ids, count).to_pylist()
    excluded = tally(groups.ids.filter(pc.invert(rows.counted)), count).to_pylist()
    rules = {rule: tally(groups.ids.filter(mask), count).to_pylist() for rule, mask in rows.marks.items()}
    keys = publish(rows, table.output.key, groups.examples.take(listed), meter, where)

    # Plain members, and none that is empty: pydantic then builds the models faster, and smaller.
    def entry(group: int, key: Row) -> dict[str, Any]:
        size, marked = observed[group], excluded[group]
        members = {"key": key, "observed": size, "included": size - marked, "excluded": marked, **latest.get(group, {})}
        if marked:
            members["rules"] = {rule: counts[group] for rule, counts in rules.items() if counts[group]}
        return members

    return map(entry, listed.to_pylist(), keys), len(outages)


def _latest(plan: TablePlan, rows: Frame, groups: Distinct, findings: Findings) -> tuple[list[str], Array]:
    """The columns to show of it, and each group's latest row."""
    order, where, count = plan.spec.order or "", f"tables.{plan.name}.order", len(groups.examples)
    terms = [part.args[0] for part in plan_aggregates(plan)]
    read = {part.value for node in (*terms, *plan.exclude.values()) for part in node.walk() if part.op == "column"}
    shown = [order, *sorted(read - {order, *(plan.spec.by or [])})]
    tied = extreme_rows(rows.columns[order], groups.ids, count, "max")
    ids = groups.ids.take(tied)
    if len(tied) == count:
        return shown, spread(tied, ids, count)
    # Among equally late rows, the values shown decide, so that the order of the file never does.
    times, counted = tally(ids, count), tally(ids.filter(rows.counted.take(tied)), count)
    tied = tied.take(sorted_rows([Column("int", ids), *rows.pick(shown, tied)], len(tied)))
    chosen = tied.take(pc.subtract(pc.cumulative_sum(times), ONE))
    undecided = pc.and_(pc.greater(counted, ZERO), pc.less(counted, times))
    for row in rows.named(findings.listed(chosen.filter(undecided))):
        findings.add("latest-tie", where, f"A counted row and an excluded row are equally the latest, such as {row}.")
    return shown, chosen
