"""The field that tells apart rows with the same key, whether or not the recipe declares it."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.method import Source, SourceColumn, Step
from vac_verifier.column import distinct, tally
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings
from vac_verifier.rows.csv_rows import folded
from vac_verifier.rows.inputs import READERS, Inputs, matches
from vac_verifier.rows.population import check_population
from vac_verifier.rows.reading import Wanted
from vac_verifier.rows.source import SourceRows, read_source
from vac_verifier.rows.walk import path_text, walk

_SAMPLE = 200
_MOST_FIELDS = 30
_MOST_VALUES = 20
"""A field with more is a measurement or an id, by which a true repeat differs too."""
_LONGEST_TEXT = 200
_TYPES = {str: "text", int: "int", bool: "bool"}


def hints_for_repeats(name: str, plan: Plan, evidence: Evidence, most: int) -> dict[tuple[str, str], str]:
    """By the place and message of each refusal."""
    source = plan.method.sources[name]
    for rows, undeclared in _readings(name, plan, evidence):
        if field := _telling(rows.frame, [*_unmeasured(name, plan), *undeclared]):
            findings = Findings(most)
            check_population(name, source, rows, None, evidence.meter, findings)
            refusals = [refused.refusal for refused in findings.refused.values()]
            return {(each.where, each.message): _words(name, field, undeclared.get(field)) for each in refusals}
    return {}


def _readings(name: str, plan: Plan, evidence: Evidence) -> Iterator[tuple[SourceRows, dict[str, SourceColumn]]]:
    """With all undeclared fields, or else one at a time: one whose type changes further down spoils a reading."""
    source = plan.method.sources[name]
    kept = [*source.key, *_unmeasured(name, plan)]
    extra = {f"@{at}": column for at, column in enumerate(_undeclared(name, source, evidence))}
    if rows := _read(name, plan, kept, extra, evidence):
        yield rows, extra
    elif extra and (rows := _read(name, plan, kept, {}, evidence)):
        yield rows, {}
        for field, column in extra.items():
            if rows := _read(name, plan, kept, {field: column}, evidence):
                yield rows, {field: column}


def _words(source: str, field: str, undeclared: SourceColumn | None) -> str:
    step = "add it to the `key`"
    if undeclared:
        path = path_text("row", undeclared.at)
        field = path.removeprefix("row.")
        step = f"declare it as a column (`{undeclared.type}`, at `{path}`) and {step}"
    return (
        f"The repeated rows differ by `{field}`. If they are separate results, {step} of `{source}`. "
        "If not, remove the repeats."
    )


def _unmeasured(name: str, plan: Plan) -> list[str]:
    """The columns that could name a row. One that a formula reads is a score, and a bare position names nothing."""
    nodes = [node for table in plan.tables.values() for node in table.columns.values()]
    taken = {part.value for node in nodes for part in node.walk() if part.op == "column"}
    source = plan.method.sources[name]
    taken |= {*source.key, *(step.arg for step in source.rows if step.op == "array")}
    return [c for c, found in plan.shapes[name].fields.items() if c not in taken and found.type != "number"]


def _undeclared(name: str, source: Source, evidence: Evidence) -> list[SourceColumn]:
    declared = {
        tuple(folded(str(step.arg)) for step in column.at)
        for column in source.columns.values()
        if column.root == "row" or not source.rows
    }
    seen: dict[tuple[str, ...], set[tuple[type, Any]]] = {}
    for row in _first_rows(name, source, evidence):
        for path, value in _scalars(row, ()):
            seen.setdefault(path, set()).add((type(value), value))
    columns = []
    for path, values in seen.items():
        kind, *other_kinds = {kind for kind, _ in values}
        is_label = len(values) <= _MOST_VALUES and all(len(str(value)) <= _LONGEST_TEXT for _, value in values)
        if kind in _TYPES and not other_kinds and is_label and tuple(map(folded, path)) not in declared:
            steps = [Step(op="key", arg=key) for key in path]
            columns.append(SourceColumn.model_validate({"type": _TYPES[kind], "nullable": True, "at": steps}))
    return sorted(columns, key=lambda column: len(column.at))[:_MOST_FIELDS]


def _scalars(node: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(node, dict) and len(path) < 2:
        for key, value in node.items():
            yield from _scalars(value, (*path, key))
    elif path and isinstance(node, str | int | float):
        yield path, node


def _first_rows(name: str, source: Source, evidence: Evidence) -> list[Any]:
    whole = source.model_copy(update={"columns": {"row": SourceColumn(type="present", root="doc", at=[])}})
    path, labels = next(iter(matches(source.files, evidence.artifacts, evidence.meter, name).items()))
    with evidence.open(path) as blocks:
        for file in Inputs(source, evidence.meter).within(path, labels, blocks):
            for task in READERS[file.format](file, Wanted(whole)):
                documents = task(Findings(1)).documents[:_SAMPLE]
                documents = documents.to_pylist() if isinstance(documents, pa.Table) else documents
                if rows := walk(documents, source.rows, evidence.meter, name)[0].nodes:
                    return rows[:_SAMPLE]
    return []


def _read(
    name: str, plan: Plan, kept: list[str], extra: dict[str, SourceColumn], evidence: Evidence
) -> SourceRows | None:
    source = plan.method.sources[name]
    columns = {column: spec for column, spec in source.columns.items() if column in kept} | extra
    types = {c: found.type for c, found in plan.shapes[name].fields.items() if c in kept or c not in source.columns}
    types |= {field: column.value_type for field, column in extra.items()}
    return read_source(name, source.model_copy(update={"columns": columns}), types, evidence, Findings(1))


def _telling(frame: Frame, fields: list[str]) -> str | None:
    """Of the fields that would make the key unique, the one that is most like a label."""
    ids, examples = distinct(frame.pick(frame.key), frame.size)
    if len(examples) == frame.size:
        return None
    most = max(_MOST_VALUES, pc.max(tally(ids, len(examples))).as_py())
    counts = {field: len(distinct(frame.pick([field]), frame.size).examples) for field in fields}
    labels = [field for field in fields if 1 < counts[field] <= most]
    for field in sorted(labels, key=lambda field: (frame.columns[field].type != "text", counts[field])):
        if len(distinct(frame.pick([*frame.key, field]), frame.size).examples) == frame.size:
            return field
    return None
