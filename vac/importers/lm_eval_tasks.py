"""lm-evaluation-harness: one table for the tasks of a run that are scored alike."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from vac.importers import toml_text
from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder
from vac.importers.lm_eval_logs import OF_PAIRS, Measure, Task, as_score
from vac.importers.logged import column, pivot, score_map, token
from vac.importers.spelling import Names, path

_FORMULAS = {
    "mean": "mean({0})",
    "nanmean": "mean({0})",
    "perplexity": "exp(-mean({0}))",
    "weighted_perplexity": "exp(-sum({0}) / sum({0}_weight))",
    "bits_per_byte": "-sum({0}) / sum({0}_weight) / ln(2)",
}
RESERVED = ("task", "filter", "doc_id", "n", "scored", "i")


@dataclass
class TaskTable:
    """A table with a row for each task, and a column for each measure."""

    name: str
    tasks: list[Task]
    columns: dict[Measure, str]
    has_gaps: bool


def add_task_table(
    folder: Folder, draft: Draft, wish: str, tasks: list[Task], measures: list[Measure], *, publish: bool
) -> TaskTable:
    """A metric that some rows lack must come alone, since an exclusion holds for a whole table."""
    names = Names(RESERVED)
    aggregations = {measure.metric: measure.aggregation for measure in measures}
    metrics = {metric: _reserve(names, metric) for metric in aggregations}
    columns: Keys = {}
    exclude: Keys = {}
    about, has_gaps = "", False
    for metric, name in metrics.items():
        scores = [score for task in tasks for score in task.scores[metric]]
        columns |= _score_columns(name, metric, aggregations[metric], scores)
        tokens = Counter(filter(None, map(token, scores)))
        has_gaps |= bool(tokens) or None in scores
        if None in scores or (aggregations[metric] == "nanmean" and tokens.pop("NaN", 0)):
            exclude["unscored"] = rule(f"{name} is None", "The harness leaves out a document that has no such score.")
        if tokens:
            about = _how_to_declare(name, columns[name], tokens, len(scores))
            draft.notes.append(f"{', '.join(task.name for task in tasks[:3])}: {about}")
    samples = _add_samples(folder, draft, wish, tasks, columns, about)
    mode, filters = tasks[0].layout.filters, len(tasks[0].filters)
    formulas = {"n": f"observed() / {filters}" if mode == "unnamed" else "observed()" if has_gaps else "count()"}
    formulas |= {"scored": "count()"} if has_gaps else {}
    named = {}
    for measure in measures:
        name = metrics[measure.metric]
        named[measure] = _reserve(names, f"{name}_over_filters") if mode == "unnamed" else name
        formulas[named[measure]] = _FORMULAS[measure.aggregation].format(name)
        formulas |= {f"{name}_stderr": f"stderr({name})"} if measure.has_stderr else {}
    by = ["task", "filter"] if mode == "named" else ["task"]
    about = "These rows do not name their filter, so only the mean over all filters can be derived."
    table = draft.table(
        wish, samples, about * (mode == "unnamed"), publish=publish, exclude=exclude, by=by, columns=formulas
    )
    if mode != "named":
        return TaskTable(table, tasks, named, has_gaps)
    formulas = {"n": "min(n)"} | ({"scored": "min(scored)"} if has_gaps else {})
    for measure, name in named.items():
        named[measure] = _reserve(names, f"{name}_{measure.filters[0]}")
        for suffix in ("", "_stderr")[: 1 + measure.has_stderr]:
            formulas[named[measure] + suffix] = pivot(name + suffix, "filter", measure.filters[0])
    about = "The same, with a column for each filter, as the results file has them."
    return TaskTable(draft.table(f"{wish}_wide", table, about, by=["task"], columns=formulas), tasks, named, has_gaps)


def _reserve(names: Names, wish: str) -> str:
    name = names.new(wish)
    for suffix in ("stderr", "weight"):
        names.new(f"{name}_{suffix}")
    return name


def _score_columns(name: str, metric: str, aggregation: str, scores: list[Any]) -> Keys:
    type_ = "number?" if None in scores else "number"
    if aggregation in OF_PAIRS:
        return {
            each: column(each, type_, path("row", metric, place)) for place, each in enumerate([name, f"{name}_weight"])
        }
    texts = sorted({score for score in scores if isinstance(score, str)})
    texts += ["True", "False"] * bool({"True", "False"}.intersection(texts))
    mapped = {text: number for text in texts if (number := as_score(text)) is not None}
    nulls = ["NaN"] if aggregation == "nanmean" else []
    return {name: column(name, type_, path("row", metric), map=score_map(scores, mapped), null=nulls)}


def _how_to_declare(name: str, spec: str | Keys, tokens: Counter[str], rows: int) -> str:
    spec = {"type": spec} if isinstance(spec, str) else spec
    declared = spec | {"null": sorted({*tokens, *spec.get("null", [])})}
    return (
        f"{tokens.total():,} of {rows:,} rows have {' or '.join(sorted(tokens))} for `{name}`, so `vac bundle` will "
        "refuse them. To publish the rest, declare the column in its source as\n"
        f"  {name} = {toml_text.value(declared)}\n"
        "and add this, with your reason, to the table that reads it:\n"
        f"  exclude.not_finite = {toml_text.value(rule(f'{name} is None', 'TODO(why these rows have no score)'))}"
    )


def _add_samples(folder: Folder, draft: Draft, wish: str, tasks: list[Task], scores: Keys, about: str) -> str:
    layout = tasks[0].layout
    identity = {"doc_id": "int"} | ({"filter": "text"} if layout.filters == "named" else {})
    is_subset = any(task.size < task.full_size for task in tasks)
    return draft.source(
        f"{wish}_samples",
        about,
        files=folder.labelled("task", {task.name: task.path for task in tasks}),
        format="json" if layout.is_array else None if all(t.path.endswith(".jsonl") for t in tasks) else "jsonl",
        rows="doc[i]" if layout.is_array else None,
        key=[] if layout.filters == "unnamed" else ["task", *identity],
        count=sum(task.full_size * len(task.filters) for task in tasks) or None,
        absent="The harness was run on a subset of the documents." if is_subset else None,
        columns=identity | scores,
    )
