"""From some rows of a table back through every table that feeds them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from vac.errors import VacError
from vac.explaining.model import Group, Rule, Stage
from vac.tracing.rederive import rows_read, upstream
from vac_verifier.arrays import TRUE
from vac_verifier.budget import Meter
from vac_verifier.column import Array, distinct, tally, true_rows
from vac_verifier.derive.formulas import formula
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.derive.tables import Derived
from vac_verifier.frame import Frame, shared_ids
from vac_verifier.refusals import did_you_mean
from vac_verifier.report import Row
from vac_verifier.values import describe, plain, quote, read_time, write


@dataclass(frozen=True)
class Traced:
    """A stage whose rows are still in their frame, since there may be millions."""

    stage: Stage
    frame: Frame
    counted: Array
    excluded: Array


def select(name: str, frame: Frame, given: Sequence[str]) -> tuple[Row, Array]:
    """The key that was meant, and a mask of the rows whose key starts with it."""
    names = ", ".join(column.lstrip("@") for column in frame.key)
    if len(given) > len(frame.key):
        has = f"has the key ({names})" if names else "has one row and no key"
        raise VacError(f"`{name}` {has}, so {quote(given[len(frame.key)])} is one value too many.")
    key, mask = Row(), pa.repeat(TRUE, frame.size)
    for column_name, text in zip(frame.key, given, strict=False):
        column = frame.columns[column_name]
        moment = read_time(text) if column.type == "time" else None
        wanted = text if moment is None else write(moment, "time")
        left = column.filter(mask)
        rows = true_rows(mask).take(distinct([left], len(left)).examples)
        written = column.take(rows).written()
        known = list(map(plain, written))
        if wanted not in known:
            among = f" with {describe(key)}" if key else ""
            hint = did_you_mean(text, known)
            raise VacError(f"No row of `{name}`{among} has {quote(text)} as its `{column_name.lstrip('@')}`. {hint}")
        codes, at = column.codes()[0], known.index(str(wanted))
        key[column_name], mask = written[at], pc.and_(mask, pc.equal(codes, codes[rows[at].as_py()]))
    return key, mask


def trace(
    name: str, mask: Array | None, plan: Plan, frames: dict[str, Frame], meter: Meter
) -> tuple[list[Group], list[Traced]]:
    """With no mask, every row of every table on the way, even a lookup's that nothing matched."""
    asked: dict[str, list[Array]] = {name: [] if mask is None else [mask]}
    listed: dict[str, tuple[str, Array]] = {}
    groups, stages = list[Group](), []
    for table in reversed(upstream(plan, name)):
        derived = rows_read(table, frames, meter)
        output = pa.repeat(TRUE, derived.output.size) if mask is None else reduce(pc.or_, asked[table.name])
        rows = output if derived.groups is None else output.take(derived.groups.ids)
        if table.name == name:
            groups = list(_groups(derived, output))
        lister, already = listed.get(table.name, (None, None))
        lister = lister if derived.groups is None and already is not None and already.equals(rows) else None
        stages.append(_stage(table, derived, rows, lister, plan))
        asked.setdefault(table.spec.input, []).append(rows)
        listed[table.spec.input] = lister or table.name, rows
        if mask is not None and (lookup := table.spec.lookup) and lookup.input in plan.tables:
            ids, other_ids, _ = shared_ids(derived.rows, frames[lookup.input], lookup.on)
            asked.setdefault(lookup.input, []).append(pc.is_in(other_ids, ids.filter(rows)))
    return groups, stages


def _groups(derived: Derived, mask: Array) -> Iterator[Group]:
    if derived.groups is None:
        return
    output, ids, rows = derived.output, derived.groups.ids, true_rows(mask)
    counts = (tally(each, output.size).take(rows).to_pylist() for each in (ids, ids.filter(derived.rows.counted)))
    for values, observed, included in zip(output.written(list(output.columns), rows), *counts, strict=True):
        yield Group(values=values, observed=observed, included=included, excluded=observed - included)


def _stage(table: TablePlan, derived: Derived, mask: Array, lister: str | None, plan: Plan) -> Traced:
    frame = derived.output if derived.groups is None else derived.rows
    counted, excluded = (true_rows(pc.and_(mask, each)) for each in (frame.counted, pc.invert(frame.counted)))
    rules = {
        rule: Rule(
            table=owner.name,
            when=formula(node),
            reason=owner.spec.exclude[rule].reason,
            rows=pc.and_(mask, frame.marks[rule]).true_count,
        )
        for owner in _markers(table, plan)
        for rule, node in owner.exclude.items()
    }
    stage = Stage(
        table=table.name,
        input=table.spec.input,
        observed=mask.true_count,
        included=len(counted),
        excluded=len(excluded),
        rules=rules,
        listed_under=lister,
    )
    return Traced(stage, frame, counted[:0], excluded[:0]) if lister else Traced(stage, frame, counted, excluded)


def _markers(table: TablePlan, plan: Plan) -> Iterator[TablePlan]:
    """The table, and those whose marks it inherits."""
    yield table
    while (above := plan.tables.get(table.spec.input)) and above.spec.by is None:
        yield (table := above)
