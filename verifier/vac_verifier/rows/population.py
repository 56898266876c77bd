"""Who should be in a source, against who is: its key, its count and its roster."""

from collections.abc import Iterator
from itertools import islice

import pyarrow.compute as pc
from canonicaljson import encode_canonical_json

from vac_verifier.arrays import ONE, array, scalar
from vac_verifier.budget import Meter
from vac_verifier.bundle.method import Roster, Source
from vac_verifier.column import Column, distinct, grouped, sorted_rows, sparse_distinct, tally, true_rows
from vac_verifier.frame import Frame, shared_ids
from vac_verifier.refusals import Findings
from vac_verifier.report import Row, SourceLedger
from vac_verifier.rows.source import SourceRows
from vac_verifier.values import describe

LISTED = 1000
"""How many absent members, or excluded rows, a ledger names."""


def check_population(
    name: str, source: Source, rows: SourceRows, roster: Frame | None, meter: Meter, findings: Findings
) -> SourceLedger:
    where, frame = f"sources.{name}", rows.frame
    if source.key:
        _check_key(frame, findings)
    else:
        findings.not_verified.append(f"Source `{name}` has no key, so repeated rows were not checked.")
    missing: list[Row] = []
    absent = 0
    if source.roster and roster:
        members = _Members(frame, roster, source.roster, meter, where)
        members.check_no_strangers(findings)
        absent, missing = members.absent, list(islice(members.missing(), min(members.absent, LISTED)))
        parents = members.not_among_missing(rows.childless)
    else:
        parents = rows.childless
    parents = sorted(parents, key=encode_canonical_json)
    short = 0
    if source.count is not None:
        short = max(source.count - frame.size, 0)
        meter.charge("rows", short, where)
        if frame.size > source.count:
            findings.add("count-exceeded", where, f"It has {frame.size:,} rows, but `count` is {source.count:,}.")
    if source.absent is None:
        if short:
            findings.add("count-short", where, f"It has {frame.size:,} rows, but `count` is {source.count:,}.")
        for member in missing:
            findings.add("roster-short", where, f"No row for {describe(member)}, which the roster lists.")
        findings.unlisted += absent - len(missing)
        for parent in findings.listed(parents):
            findings.add("parent-childless", where, f"There are no rows under {describe(parent)}.")
    absent = max(absent + len(parents), short)
    return SourceLedger(
        rows=frame.size,
        absent=absent,
        nulls={column: nulls for column in sorted(frame.columns) if (nulls := frame.columns[column].data.null_count)},
        absent_reason=source.absent if absent else None,
        absent_members=[*missing, *parents][:LISTED],
        passed_over=rows.passed_over,
    )


def _check_key(frame: Frame, findings: Findings) -> None:
    ids, examples = sparse_distinct(frame.pick(frame.key))
    if len(examples) - examples.null_count == frame.size:
        return
    times = tally(ids, len(examples))
    repeated = findings.listed(true_rows(pc.greater(times, ONE)))
    rows = true_rows(pc.is_in(ids, repeated))
    rows_of: dict[int, list[int]] = {}
    for row, id_ in zip(rows.to_pylist(), ids.take(rows).to_pylist(), strict=True):
        rows_of.setdefault(id_, []).append(row)
    keys = frame.written(frame.key, array([same[0] for same in rows_of.values()]))
    for key, same in zip(keys, rows_of.values(), strict=True):
        message = f"The key {describe(key)} occurs {len(same)} times, first at {frame.place(same[0])}."
        findings.add("key-repeated", str(frame.place(same[1])), message)


class _Members:
    """The rows of a source against its roster, without ever building their product."""

    def __init__(self, frame: Frame, roster: Frame, spec: Roster, meter: Meter, where: str) -> None:
        self._frame, self._roster, self._spec = frame, roster, spec
        self._ids, self._roster_ids, _ = shared_ids(frame, roster, spec.on)
        self._listed = pc.is_in(self._ids, self._roster_ids)
        self._members = distinct(roster.pick(spec.on), roster.size).examples
        self._groups = grouped(frame.pick(spec.per), frame.size)
        columns = [Column("int", ids.filter(self._listed)) for ids in (self._groups.ids, self._ids)]
        pairs = distinct(columns, self._listed.true_count).examples
        self._pair_groups, self._pair_ids = (column.data.take(pairs) for column in columns)
        self.absent = len(self._groups.examples) * len(self._members) - len(pairs)
        meter.charge("rows", self.absent, where)

    def check_no_strangers(self, findings: Findings) -> None:
        for row in self._frame.named(findings.listed(true_rows(pc.invert(self._listed)))):
            findings.add(
                "roster-exceeded", row, f"The roster `{self._spec.of}` has no such {', '.join(self._spec.on)}."
            )

    def missing(self) -> Iterator[Row]:
        """In order of `per`, then of `on`."""
        present = tally(self._pair_groups, len(self._groups.examples))
        members = self._members.take(sorted_rows(self._roster.pick(self._spec.on, self._members), len(self._members)))
        member_ids = self._roster_ids.take(members)
        for group in true_rows(pc.less(present, scalar(len(self._members)))):
            ids = self._pair_ids.filter(pc.equal(self._pair_groups, group))
            rows = members.filter(pc.invert(pc.is_in(member_ids, ids)))[:LISTED]
            (per,) = self._frame.written(self._spec.per, self._groups.examples.slice(group.as_py(), 1))
            yield from (per | member for member in self._roster.written(self._spec.on, rows))

    def not_among_missing(self, parents: list[Row]) -> list[Row]:
        """A parent with no rows may be a missing member too, and is then counted once."""
        names = [*self._spec.per, *self._spec.on]
        if not any(parent.keys() == set(names) for parent in parents):
            return parents

        def tuples(frame: Frame, columns: list[str]) -> set[tuple[object, ...]]:
            rows = distinct(frame.pick(columns), frame.size).examples
            return {tuple(row.values()) for row in frame.written(columns, rows)}

        groups, members = tuples(self._frame, self._spec.per), tuples(self._roster, self._spec.on)
        present, split = tuples(self._frame, names), len(self._spec.per)

        def is_missing(parent: Row) -> bool:
            key = tuple(map(parent.get, names))
            return (
                parent.keys() == set(names) and key[:split] in groups and key[split:] in members and key not in present
            )

        return [parent for parent in parents if not is_missing(parent)]
