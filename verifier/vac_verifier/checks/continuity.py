"""A later bundle against an earlier one: rows may be added, and never changed or dropped."""

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import FALSE
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, row_of_each, true_rows
from vac_verifier.derive.plan import Plan
from vac_verifier.examined import Examined
from vac_verifier.frame import Frame, shared_ids
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import History, SourceHistory
from vac_verifier.values import describe

_WHERE = "since"


def check_continuity(new: Examined, old: Examined, meter: Meter, findings: Findings) -> History:
    if not (old.report and old.plan and old.report.bundle):
        cause = f" {old.report.refusals[0].where}: {old.report.refusals[0].message}" if old.report.refusals else ""
        raise Refused("earlier-refused", _WHERE, f"The earlier bundle does not verify in this format.{cause}")
    if new.report.method != old.report.method:
        message = f"The method id was {old.report.method}, and is now {new.report.method or 'unknown'}."
        raise Refused("earlier-other-method", _WHERE, message)
    sources, held = {}, sources_of_rows(old.plan, [*old.report.lineage])
    for name in held:
        if not old.plan.shapes[name].key:
            findings.add(
                "history-keyless", f"sources.{name}", "It has no key, so no row can be shown to be still there."
            )
        elif name not in new.frames or not new.plan:
            findings.add(
                "history-unreadable", f"sources.{name}", "It was refused, so its earlier rows cannot be found."
            )
        else:
            meter.charge("steps", old.frames[name].size * len(old.frames[name].columns) // 4, _WHERE)
            sources[name] = _compare(name, old.frames[name], new.frames[name], old.plan, findings)
    for name in sorted(old.plan.method.sources.keys() - set(held)):
        findings.not_verified.append(f"Source `{name}` feeds no derived number, so it may have changed since.")
    return History(since=old.report.bundle, sources=sources)


def sources_of_rows(plan: Plan, tables: list[str]) -> list[str]:
    """Those behind these tables. What is left holds only a publisher's summary."""
    method, behind = plan.method, list(tables)
    for name in behind:
        if table := method.tables.get(name):
            inputs = [table.input, *([table.lookup.input] if table.lookup else [])]
        else:
            inputs = [roster.of] if (roster := method.sources[name].roster) else []
        behind += [each for each in dict.fromkeys(inputs) if each not in behind]
    return sorted(method.sources.keys() & behind)


def _compare(name: str, old: Frame, new: Frame, plan: Plan, findings: Findings) -> SourceHistory:
    old_ids, new_ids, count = shared_ids(old, new, old.key)
    partners = row_of_each(new_ids, count).take(old_ids)
    for row in old.named(findings.listed(true_rows(partners.is_null()))):
        findings.add("row-dropped", f"sources.{name}", f"The earlier bundle has {row}, and this one does not.")
    columns = [column for column in old.columns if column not in (*old.key, *_mere_positions(name, plan))]
    changed = pa.repeat(FALSE, old.size)
    for column in columns:
        both = Column.concat([old.columns[column], new.columns[column].take(partners)]).data
        was, now = both[: old.size], both[old.size :]
        changed = pc.or_(changed, pc.coalesce(pc.not_equal(was, now), pc.xor(was.is_null(), now.is_null())))
    changed = pc.and_(changed, partners.is_valid())
    rows = findings.listed(true_rows(changed))
    before, after = old.written(columns, rows), new.written(columns, partners.take(rows))
    for row, was, now in zip(new.named(partners.take(rows)), before, after, strict=True):
        differing = [column for column in columns if was[column] != now[column]]
        was_text, now_text = (describe({column: side[column] for column in differing}) for side in (was, now))
        findings.add("row-changed", f"sources.{name}", f"{row} had {was_text}, and now has {now_text}.")
    added = row_of_each(old_ids, count).is_null().take(new_ids)
    backdated = _backdated(old, new, added, _clock(name, plan))
    kept = old.size - partners.null_count - changed.true_count
    return SourceHistory(kept=kept, added=added.true_count - backdated, backdated=backdated)


def _mere_positions(name: str, plan: Plan) -> set[str]:
    """An index into an array shifts when a row is put in before it. That matters only if something reads it."""
    read = {column for table in plan.method.publish for column in plan.shapes[table].fields}
    read |= {c for s in plan.method.sources.values() if s.roster for c in (*s.roster.on, *s.roster.per)}
    for table in plan.tables.values():
        nodes = (*table.columns.values(), *table.exclude.values(), *table.require.values())
        read |= {part.value for node in nodes for part in node.walk() if part.op == "column"}
        read |= {*(table.spec.by or []), table.spec.order or "", *(table.spec.lookup.on if table.spec.lookup else [])}
    return {str(step.arg) for step in plan.method.sources[name].rows if step.op == "array"} - read


def _clock(name: str, plan: Plan) -> str | None:
    """The column that a table orders this source's rows by, or else its first time."""
    orders = [t.spec.order for t in plan.tables.values() if t.spec.order and t.input.fields[t.spec.order].owner == name]
    return next(iter([*orders, *(c for c, found in plan.shapes[name].fields.items() if found.type == "time")]), None)


def _backdated(old: Frame, new: Frame, added: Array, clock: str | None) -> int:
    if clock is None:
        return 0
    moments = Column.concat([old.columns[clock], new.columns[clock].filter(added)]).sortable()
    return int(pc.less(moments[old.size :], pc.max(moments[: old.size])).true_count)
