"""An explanation, with its rows left to be streamed or gathered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from vac.api import StrPath, examine_bundle
from vac.errors import VacError
from vac.explaining.listing import as_json
from vac.explaining.model import Explanation, ListedRow, TableSummary
from vac.explaining.trace import Traced, select, trace
from vac.tracing.collector import collector_paused
from vac.tracing.rederive import inputs
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.column import Array
from vac_verifier.derive.lineage import Lineage
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame
from vac_verifier.refusals import did_you_mean
from vac_verifier.report import Report


class Outline(NamedTuple):
    """The explanation has no stages: they are beside it."""

    explanation: Explanation
    stages: list[Traced]


@collector_paused()
def explain(
    path: StrPath,
    table: str | None = None,
    key: str | Sequence[str] = (),
    *,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Verify a bundle, and give the formulas and every row behind a table, or behind some of its groups.

    Args:
        path: A directory, `.zip` or `.tar.gz`.
        table: Any table, published or not. With none, only the overview is given.
        key: The first values of the table's key, as results write them.
        budget: The most that the bundle may cost.
        progress: Called now and then with a label, the amount done and the total.

    Returns:
        An explanation that is true only if the bundle is verified.

    Raises:
        VacError: The path cannot be read, or a verified bundle has no such table or key.
    """
    explanation, traced = outline(path, table, [key] if isinstance(key, str) else key, budget or Budget(), progress)
    listed = TypeAdapter(list[ListedRow])

    def gathered(frame: Frame, rows: Array) -> list[ListedRow]:
        return [row for block in as_json(frame, rows) for row in listed.validate_json(f"[{block}]")]

    stages = [
        each.stage.model_copy(
            update={
                "counted_rows": gathered(each.frame, each.counted),
                "excluded_rows": gathered(each.frame, each.excluded),
            }
        )
        for each in traced
    ]
    return explanation.model_copy(update={"stages": stages})


def outline(path: StrPath, table: str | None, key: Sequence[str], budget: Budget, progress: Progress | None) -> Outline:
    examined = examine_bundle(path, budget=budget, progress=progress)
    report, plan, frames = examined.report, examined.plan, examined.frames
    if report and plan is None:
        raise VacError(f"{path} is in the format {report.format}, which holds no formulas. `vac verify` checks it.")
    overview = Explanation(
        verdict=report.verdict,
        bundle=report.bundle,
        refusals=report.refusals,
        unlisted_refusals=report.unlisted_refusals,
        values=report.values,
        sources=report.ledger.sources,
        tables=_summaries(plan, report) if plan else {},
    )
    if table is None or plan is None:
        return Outline(overview, [])
    try:
        if table not in overview.tables:
            raise VacError(f"There is no table `{table}`. {did_you_mean(table, list(plan.tables))}")
        named, mask = select(table, frames[table], key)
    except VacError:
        # That the bundle is refused matters more, and may be the cause.
        if report:
            raise
        return Outline(overview, [])
    groups, stages = trace(table, mask if key else None, plan, frames, Meter(budget, progress))
    lineage = Lineage(plan, Meter(budget)).of_published([(table, column) for column in plan.shapes[table].fields])
    found = {"table": table, "key": named, "groups": groups, "lineage": lineage.get(table, {})}
    return Outline(overview.model_copy(update=found), stages)


def _summaries(plan: Plan, report: Report) -> dict[str, TableSummary]:
    return {
        name: TableSummary(
            published=name in plan.method.publish,
            inputs=inputs(plan.tables[name]),
            key=plan.shapes[name].key,
            columns=[column for column in plan.shapes[name].fields if column not in plan.shapes[name].key],
            **ledger.model_dump(include={"observed", "included", "excluded", "rules"}),
        )
        for name, ledger in report.ledger.tables.items()
    }


def json_pieces(found: Outline) -> Iterator[str]:
    """The JSON of what `explain` returns, without ever holding all its rows."""
    yield found.explanation.model_dump_json(exclude={"stages"}, ensure_ascii=True).removesuffix("}") + ',"stages":['
    for index, each in enumerate(found.stages):
        lists = {"counted_rows": each.counted, "excluded_rows": each.excluded}
        yield "," * bool(index) + each.stage.model_dump_json(exclude=set(lists), ensure_ascii=True).removesuffix("}")
        for name, rows in lists.items():
            yield f',"{name}":['
            yield from ("," * bool(at) + block for at, block in enumerate(as_json(each.frame, rows)))
            yield "]"
        yield "}"
    yield "]}\n"
