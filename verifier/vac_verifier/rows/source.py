"""One source: its files, through their readers, into one frame."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import NamedTuple

import pyarrow as pa

from vac_verifier.arrays import ZERO
from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.method import Source
from vac_verifier.column import Column, weight
from vac_verifier.frame import FILE, POSITION, Frame, Place
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Findings
from vac_verifier.report import Row
from vac_verifier.rows.batch import Batch, BatchReader
from vac_verifier.rows.inputs import READERS, Inputs, matches
from vac_verifier.rows.reading import Input, LargeTask, Task, Wanted
from vac_verifier.rows.walk import Reached
from vac_verifier.values import Type, Value, describe, shorten

_LOOSE_VALUES = 16_384


@dataclass(frozen=True)
class SourceRows:
    frame: Frame
    childless: list[Row]
    passed_over: dict[str, int]


def read_source(
    name: str, source: Source, types: dict[str, Type], evidence: Evidence, findings: Findings
) -> SourceRows | None:
    """None if any part of it is refused."""
    where, own = f"sources.{name}", findings.fresh()
    collector, inputs = _Collector(source, types, evidence.meter, where), Inputs(source, evidence.meter)
    try:
        with own.attempt():
            for path, labels in matches(source.files, evidence.readable, evidence.meter, where).items():
                with own.attempt():
                    held_back = own.fresh()
                    with evidence.open(path) as blocks, held_back.attempt():
                        for file in inputs.within(path, labels, blocks):
                            collector.read(file, held_back)
                    own.merge(held_back)
        for path, _ in () if own else inputs.unused_dialects:
            own.add(
                "dialect-unused", where, f"A dialect is for `{shorten(path)}`, or a member of it, which is not read."
            )
        if not own and not collector.size:
            own.add("source-empty", where, "The source has no rows.")
    finally:
        findings.merge(own)
    if own:
        return None
    collector.passed_over["members"] += inputs.members_passed_over
    return SourceRows(collector.frame(), collector.childless, dict(+collector.passed_over))


class _Run(NamedTuple):
    """Consecutive rows from one file."""

    start: int
    file: str
    position: int
    lines: Sequence[int] | None


def _place(runs: list[_Run], row: int) -> Place:
    run = runs[bisect_right(runs, row, key=lambda run: run.start) - 1]
    return Place(run.file, None if run.lines is None else run.lines[row - run.start], run.position + row - run.start)


class _Growing:
    """A column under way. Small batches are gathered first, since each Arrow call has a fixed cost."""

    def __init__(self, type_: Type, meter: Meter, where: str) -> None:
        self._type, self._meter, self._where = type_, meter, where
        self._parts: list[Column] = []
        self._loose: list[Value] = []

    def add(self, cells: Column | list[Value]) -> None:
        if isinstance(cells, list):
            self._loose += cells
        if self._loose and (isinstance(cells, Column) or len(self._loose) >= _LOOSE_VALUES):
            self._gather()
        if isinstance(cells, Column):
            self._keep(cells)

    def _gather(self) -> None:
        if self._type == "text":
            self._meter.check("column_bytes", sum(map(weight, set(self._loose))), self._where)
        self._keep(Column.of(self._type, self._loose))
        self._loose = []

    def _keep(self, column: Column) -> None:
        self._meter.charge("column_bytes", column.nbytes, self._where)
        self._parts.append(column)

    def finish(self) -> Column:
        if self._loose:
            self._gather()
        parts, self._parts = self._parts, []
        return Column.concat(parts)


class _Collector:
    def __init__(self, source: Source, types: dict[str, Type], meter: Meter, where: str) -> None:
        self._source, self._wanted = source, Wanted(source)
        hidden: dict[str, Type] = {} if source.key else {FILE: "text", POSITION: "int"}
        self._columns = {name: _Growing(type_, meter, where) for name, type_ in (types | hidden).items()}
        self._runs: list[_Run] = []
        self.size = 0
        self.childless: list[Row] = []
        self.passed_over: Counter[str] = Counter()

    def read(self, file: Input, findings: Findings) -> None:
        reader, start, parents = BatchReader(self._source, self._wanted, file), self.size, len(self.childless)
        for batch in self._batches(reader, file, findings):
            self.passed_over.update(batch.passed_over)
            self.childless += batch.childless
            if batch.size:
                self._runs.append(_Run(self.size, file.name, self.size - start + 1, batch.lines))
                self._report(batch, findings)
                self._add(batch, file, self.size - start + 1)
        if (self.size, len(self.childless)) == (start, parents):
            self.childless += reader.name_parents(Reached([None], [0]), [None])

    def _batches(self, reader: BatchReader, file: Input, findings: Findings) -> Iterator[Batch]:
        def work(task: Task) -> tuple[Batch, Findings]:
            own = findings.fresh()
            return reader.read(task(own), own), own

        def job(task: Task) -> Callable[[], tuple[Batch, Findings]]:
            if not isinstance(task, LargeTask):
                return partial(work, task)
            done = work(task)
            return lambda: done

        for batch, own in in_order(call, map(job, READERS[file.format](file, self._wanted))):
            findings.merge(own)
            yield batch

    def _report(self, batch: Batch, findings: Findings) -> None:
        for row, column, invalid in sorted(batch.invalid, key=lambda fault: fault[:2]):
            site, problem, hint = invalid.args
            at = describe({name: values[row] for name, values in batch.brackets.items()})
            message = f"Column `{column}` {problem}" + (f" (at {at})." if at else ".")
            findings.add(site, str(_place(self._runs, self.size + row)), message, hint)

    def _add(self, batch: Batch, file: Input, position: int) -> None:
        cells = batch.cells | batch.brackets
        large = batch.size > _LOOSE_VALUES // 64
        for name, text in (file.labels | ({} if self._source.key else {FILE: file.name})).items():
            cells[name] = Column.of("text", [text]).take(pa.repeat(ZERO, batch.size)) if large else [text] * batch.size
        if not self._source.key:
            ends = position, position + batch.size
            cells[POSITION] = Column("int", pa.arange(*ends)) if large else list(range(*ends))
        for name, column in self._columns.items():
            column.add(cells[name])
        self.size += batch.size

    def frame(self) -> Frame:
        finished = in_order(_Growing.finish, self._columns.values()) if self.size > _LOOSE_VALUES else None
        columns = dict(zip(self._columns, finished or map(_Growing.finish, self._columns.values()), strict=True))
        return Frame(self.size, columns, self._source.key or [FILE, POSITION], partial(_place, self._runs))
