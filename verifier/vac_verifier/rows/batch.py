"""One piece of one file, as typed columns."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.budget import STEPS_PER_FAULT
from vac_verifier.bundle.method import Source
from vac_verifier.column import Array, Column
from vac_verifier.frame import FILE
from vac_verifier.refusals import Findings
from vac_verifier.report import Row
from vac_verifier.rows.cells import CellReader, Invalid
from vac_verifier.rows.reading import Input, Records, Wanted
from vac_verifier.rows.walk import Reached, walk
from vac_verifier.values import Value, exact, write


@dataclass
class Batch:
    size: int
    lines: Sequence[int] | None
    passed_over: dict[str, int]
    cells: dict[str, Column | list[Value]] = field(default_factory=dict)
    brackets: dict[str, list[Any]] = field(default_factory=dict)
    childless: list[Row] = field(default_factory=list)
    invalid: list[tuple[int, str, Invalid]] = field(default_factory=list)


class BatchReader:
    def __init__(self, source: Source, wanted: Wanted, file: Input) -> None:
        self._source, self._wanted, self._file = source, wanted, file
        self._cells = {
            name: CellReader(name, spec, file.dialect, textual=file.format in ("csv", "xml"))
            for name, spec in source.columns.items()
        }

    def read(self, records: Records, findings: Findings) -> Batch:
        documents, file = records.documents, self._file
        file.meter.charge("steps", 100 + len(documents) * len(self._cells) // 16, file.name)
        if isinstance(documents, pa.Table) and self._wanted.flat:
            batch = Batch(len(documents), records.lines, records.passed_over)
            file.meter.charge("rows", batch.size, file.name)
            for name, path in self._wanted.paths.items():
                self._fill(batch, name, field_of(documents, path), findings)
            return batch
        documents = documents if isinstance(documents, list) else documents.to_pylist()
        rows, childless = walk(documents, self._source.rows, file.meter, file.name)
        file.meter.charge("rows", len(rows.nodes) + sum(len(parents.nodes) for parents in childless), file.name)
        paths = sum(len(spec.at) + 1 for spec in self._source.columns.values())
        file.meter.charge("steps", len(rows.nodes) * paths // 16, file.name)
        lines = records.lines
        if lines is not None and self._source.rows:
            lines = [lines[origin] for origin in rows.origins]
        batch = Batch(len(rows.nodes), lines, records.passed_over, brackets=rows.brackets)
        for name, spec in self._source.columns.items():
            self._fill(batch, name, rows.read(spec, documents), findings)
        batch.childless = [name for parents in childless for name in self.name_parents(parents, documents)]
        return batch

    def _fill(self, batch: Batch, name: str, raw: list[Any] | Array, findings: Findings) -> None:
        def reject(row: int, invalid: Invalid) -> None:
            self._file.meter.charge("steps", STEPS_PER_FAULT, self._file.name)
            if len(batch.invalid) < findings.most:
                batch.invalid.append((row, name, invalid.with_traceback(None)))
            else:
                findings.unlisted += 1

        batch.cells[name] = self._cells[name].many(raw, reject)

    def name_parents(self, parents: Reached, documents: list[Any]) -> list[Row]:
        """Each by the key columns that can be read without the missing rows, or else by its place."""
        self._file.meter.charge("steps", len(parents.nodes) * (50 + len(self._source.key)), self._file.name)
        names: list[Row] = [{} for _ in parents.nodes]
        for key in self._source.key:
            spec = self._source.columns.get(key)
            if key in self._file.labels or key in parents.brackets:
                for index, name in enumerate(names):
                    name[key] = self._file.labels[key] if key in self._file.labels else parents.brackets[key][index]
            elif spec and spec.root == "doc" and all(s.arg in parents.brackets for s in spec.at if s.op == "bound"):
                for name, raw in zip(names, parents.read(spec, documents), strict=True):
                    with suppress(Invalid):
                        value = self._cells[key].one(raw)
                        name[key] = write(exact(value) if isinstance(value, float) else value, spec.value_type)
        return [
            name or {FILE: self._file.name} | {key: values[index] for key, values in parents.brackets.items()}
            for index, name in enumerate(names)
        ]


def field_of(table: pa.Table, path: list[str]) -> Array:
    if path[0] not in table.column_names:
        return pa.nulls(len(table))
    column = table[path[0]]
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    for key in path[1:]:
        if pa.types.is_struct(array.type) and (index := array.type.get_field_index(key)) >= 0:
            array = pc.struct_field(array, [index])
        else:
            return pa.nulls(len(table))
    return array
