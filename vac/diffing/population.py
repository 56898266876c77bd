"""Which rows two verified bundles have, and which of them count."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vac.diffing.model import Change, CountChange, Population, RowChanges, differing
from vac.tracing.rederive import rows_read
from vac_verifier.arrays import FALSE, array
from vac_verifier.budget import Meter
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.column import Array, Column, true_rows
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame, shared_ids
from vac_verifier.report import Counts, Report, Scalar
from vac_verifier.values import describe

_EXAMPLES = 10
_Counted = tuple[str, tuple[tuple[str, Scalar], ...], str]
"""A source or table, the key of a group, and the name of a count."""


class Verified(NamedTuple):
    report: Report
    manifest: Manifest
    plan: Plan
    frames: dict[str, Frame]


def population_changes(old: Verified, new: Verified, meter: Meter) -> Population:
    rows, not_compared = list[RowChanges](), []
    for name in (name for name in new.plan.method.sources if name in old.plan.method.sources):
        before, after = old.frames[name], new.frames[name]
        if (partners := _partners(before, after)) is None:
            not_compared.append(f"sources.{name}")
        else:
            # An index into an array shifts when a row is put in before it.
            indexes = {step.arg for step in new.plan.method.sources[name].rows if step.op == "array"}
            rows += _source_rows(f"sources.{name}", before, after, partners, indexes)
    for name, table in new.plan.tables.items():
        if name in old.plan.tables and _exclusions_differ(name, old.report, new.report):
            before = rows_read(old.plan.tables[name], old.frames, meter).rows
            after = rows_read(table, new.frames, meter).rows
            if (partners := _partners(before, after)) is None:
                not_compared.append(f"tables.{name}")
            else:
                rows += _crossings(f"tables.{name}", before, after, partners)
    return Population(
        rows=[each for each in rows if each.rows],
        counts=[
            CountChange(where=where, key=dict(key), count=count, old=was, new=now)
            for (where, key, count), was, now in differing(_counts(old.report), _counts(new.report))
            if was or now or count == "latest qualifies"
        ],
        files=[Change(where=where, old=was, new=now) for where, was, now in _file_changes(old.manifest, new.manifest)],
        not_compared=not_compared,
    )


def _exclusions_differ(name: str, old: Report, new: Report) -> bool:
    return old.ledger.tables[name].excluded_digest != new.ledger.tables[name].excluded_digest


def _comparable(old: Frame, new: Frame, column: str) -> bool:
    types = {old.columns[column].type, new.columns[column].type}
    return len(types) == 1 or types == {"int", "number"}


def _partners(old: Frame, new: Frame) -> Array | None:
    """For each new row, the old one with its key. None if the keys are not of the same columns."""
    if set(old.key) != set(new.key) or not all(_comparable(old, new, column) for column in new.key):
        return None
    old_ids, new_ids, count = shared_ids(old, new, new.key)
    return pc.inverse_permutation(old_ids, max_index=count - 1).take(new_ids)


def _tallied(where: str, change: Any, frame: Frame, mask: Array) -> RowChanges:
    examples = frame.named(true_rows(mask)[:_EXAMPLES]) if mask.true_count else []
    return RowChanges(where=where, change=change, rows=mask.true_count, examples=examples)


def _source_rows(where: str, old: Frame, new: Frame, partners: Array, ignored: set[Any]) -> Iterator[RowChanges]:
    yield _tallied(where, "added", new, partners.is_null())
    kept = pc.inverse_permutation(partners, max_index=old.size - 1)
    yield _tallied(where, "removed", old, kept.is_null())
    masks = {}
    for name in (name for name in new.columns if name in old.columns and name not in {*new.key, *ignored}):
        if _comparable(old, new, name):
            masks[name] = pc.and_(partners.is_valid(), _unequal(old.columns[name].take(partners), new.columns[name]))
    changed = reduce(pc.or_, masks.values(), pa.repeat(FALSE, new.size))
    found, examples = _tallied(where, "changed", new, changed), []
    for named, row in zip(found.examples, true_rows(changed)[:_EXAMPLES].to_pylist(), strict=True):
        columns = [name for name, mask in masks.items() if mask[row].as_py()]
        (was,), (now,) = old.written(columns, partners.slice(row, 1)), new.written(columns, array([row]))
        examples.append(f"{named} had {describe(was)}, and has {describe(now)}")
    yield found.model_copy(update={"examples": examples})


def _unequal(left: Column, right: Column) -> Array:
    codes, _ = Column.concat([left, right]).codes()
    return pc.not_equal(codes[: len(left)], codes[len(left) :])


def _crossings(where: str, old: Frame, new: Frame, partners: Array) -> Iterator[RowChanges]:
    """Rows that both bundles have, and only one counts."""
    crossed = pc.not_equal(old.counted.take(partners), new.counted).fill_null(FALSE)
    yield _tallied(where, "newly excluded", new, pc.and_not(crossed, new.counted))
    yield _tallied(where, "newly counted", new, pc.and_(crossed, new.counted))


def _counts(report: Report) -> dict[_Counted, Scalar]:
    counts: dict[_Counted, Scalar] = {}
    for name, source in report.ledger.sources.items():
        named = {"rows": source.rows, "absent": source.absent}
        named |= {f"nulls in {column}": count for column, count in source.nulls.items()}
        named |= {f"{what} passed over": count for what, count in source.passed_over.items()}
        counts |= {(f"sources.{name}", (), what): count for what, count in named.items()}
    for name, table in report.ledger.tables.items():
        where = f"tables.{name}"
        named = _denominator(table) | {f"excluded as {rule}": count for rule, count in table.rules.items()}
        counts |= {(where, (), what): count for what, count in named.items()}
        for group in table.groups:
            named = _denominator(group) | ({"latest qualifies": group.latest.qualifies} if group.latest else {})
            counts |= {(where, tuple(sorted(group.key.items())), what): count for what, count in named.items()}
    return counts


def _denominator(counts: Counts) -> dict[str, int]:
    return {"included": counts.included, "excluded": counts.excluded}


def _file_changes(old: Manifest, new: Manifest) -> Iterator[tuple[str, str | None, str | None]]:
    """The method id leaves out which files are read and how they are spelled, yet both decide the rows."""

    def facts(manifest: Manifest) -> dict[str, str]:
        found = {
            each.path.removeprefix(EVIDENCE): f"{each.size:,} bytes, sha256:{each.sha256}"
            for each in manifest.artifacts
        }
        for name, source in manifest.method.sources.items():
            found[f"sources.{name}.files"] = ", ".join(
                each.glob + (f" as {describe(each.labels)}" if each.labels else "") for each in source.files
            )
            for each in source.dialects:
                file = "/".join(filter(None, [each.file, each.member]))
                spelling = each.model_dump_json(exclude={"file", "member"}, exclude_defaults=True)
                found[f"sources.{name}: the spelling of {file}"] = spelling
        return found

    return differing(facts(old), facts(new))
