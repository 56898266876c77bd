"""Inspect: the metrics in a log's header, bound to its samples."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder
from vac.importers.inspect_logs import Entry, Log, read_log
from vac.importers.logged import (
    as_count,
    as_list,
    as_map,
    column,
    dig,
    numeral,
    pivot,
    reported,
    score_map,
    token,
    unbound,
)
from vac.importers.spelling import Names, path, placeholder, prose

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}
_METRICS = {
    "accuracy": "mean({0})",
    "mean": "mean({0})",
    "stderr": "stderr({0})",
    "std": "stdev({0})",
    "var": "stdev({0}) * stdev({0})",
}
_SPREADS = ("stderr", "std", "var")
_REDUCERS = {
    "mean": "mean({x})",
    "median": "median({x})",
    "max": "max({x})",
    "min": "min({x})",
    "at_least": "(1 if count({x} >= 1) >= {k} else 0) if count() > 0 else None",
    "pass_at": "1 - comb(count({x} < 1), {k}) / comb(count(), {k})",
    "pass_k": "comb(count({x} >= 1), {k}) / comb(count(), {k})",
}
# Of two values, the median is the more frequent. Inspect gives a tie to the first.
_MODE_OF_TWO = "None if count() == 0 else first({x}) if 2 * mean({x}) == min({x}) + max({x}) else median({x})"
_RESERVED = ("id", "epoch", "error", "i", "task", "score", "given", "samples", "total_samples", "completed_samples")


def recognises(document: Any) -> bool:
    return isinstance(dig(document, "eval", "task"), str) and "status" in document


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    logs: dict[str, Log] = {}
    for name in sorted(paths, key=lambda name: not name.endswith(".eval")):
        log = read_log(folder, name)
        if not log.samples:
            draft.notes.append(f"{name} is left out: it holds no samples.")
        elif (first := logs.setdefault(log.content, log)) is not log:
            draft.notes.append(f"{name} is left out: it has the same run, scores and results as {first.path}.")
    for log in logs.values():
        _Importer(log, draft, alone=len(logs) == 1).add()


@dataclass
class _Score:
    """A column of scores, and the rules for the rows that lack one."""

    name: str
    values: list[Any]
    exclude: Keys
    given: str
    """The condition that the scorer answered, if only with NaN."""


@dataclass
class _Reduced:
    """The rows that a metric takes."""

    origin: str
    value: str
    exclude: Keys
    given: str


class _Importer:
    def __init__(self, log: Log, draft: Draft, *, alone: bool) -> None:
        self._log, self._draft = log, draft
        self._spec, self._results = as_map(log.header.get("eval")), as_map(log.header.get("results"))
        self._subject = f"{self._spec.get('model')} on {self._spec.get('task')}"
        self._prefix = "" if alone else f"{str(self._spec.get('task'))[-20:]}_{str(self._spec.get('model'))[-20:]}_"
        self._epochs = as_count(dig(self._spec, "config", "epochs")) or 1
        self._names = Names(_RESERVED)
        self._columns: Keys = {"id": self._id_column(), "epoch": "int", "error": "present"}
        self._shown: Keys = {"task": column("task", "text", "doc.eval.task")}
        self._scores: dict[tuple[str, str], _Score | None] = {}
        self._labels: dict[str, str] = {}
        self._compared: dict[str, None] = {}
        self._spreads: dict[str, list[Any]] = {}
        self._samples = ""

    def _id_column(self) -> str | Keys:
        ids = [sample.id for sample in self._log.samples]
        numbers, texts = [i for i in ids if type(i) is int], sorted({i for i in ids if isinstance(i, str)})
        if not numbers:
            return "text"
        # A column has one type, so where ids of both kinds occur, each text gets a number that no id has.
        return column("id", "int", "row.id", map={text: n for n, text in enumerate(texts, max(numbers) + 1)})

    def add(self) -> None:
        log, draft, results = self._log, self._draft, self._results
        draft.found.append(f"Inspect: {log.path}, with {len(log.samples):,} sample(s)")
        finished = log.header.get("status") == "success" and not (
            results.get("early_stopping") or results.get("logged_samples")
        )
        chosen = len(as_list(dig(self._spec, "dataset", "sample_ids"))) * self._epochs
        planned = as_count(results.get("total_samples")) or chosen or len(log.samples)
        dataset = as_count(dig(self._spec, "dataset", "samples")) or 0
        is_subset = dataset * self._epochs > planned
        reasons = ["The run took a subset of the dataset."] * is_subset + ["The run ended early."] * (not finished)
        self._samples = draft.source(
            f"{self._prefix}samples",
            **log.sample_files,
            key=["id", "epoch"],
            count=dataset * self._epochs if is_subset else planned,
            absent=" ".join(reasons) or None,
            columns=self._columns,
        )
        counts = {"samples": "count_distinct(id)", "total_samples": "count()", "completed_samples": "count(not error)"}
        totals = draft.table(f"{self._prefix}totals", self._samples, publish=True, by=[], columns=counts)
        for key in ("total_samples", "completed_samples"):
            if key in results:
                # In a run that ended early the total is the planned one, which `count` holds.
                is_derived = finished or key == "completed_samples"
                self._show(
                    key if is_derived else "planned_samples", f"doc.results.{key}", results[key], totals * is_derived
                )
        scorers = dict.fromkeys(scorer for sample in log.samples for scorer in sample.values)
        entries = log.entries() or [Entry("", name, name, None, {"metrics": {"mean": {}}}) for name in scorers]
        headlines = [headline for entry in entries if (headline := self._add_entry(entry, entries))]
        self._add_surfaces()
        size = placeholder(totals, "samples", style=",")
        size += f" of {{{draft.pin(f'{self._prefix}dataset_samples', dataset)}:,}}" if is_subset else ""
        done, tried = (placeholder(totals, name, style=",") for name in ("completed_samples", "total_samples"))
        parts = [*headlines[:1], f"the log has {size} samples, and {done} of {tried} attempts completed"]
        draft.sentences.append(f"{prose(self._subject)}: {'; '.join(parts)}.{' The run ended early.' * (not finished)}")

    def _show(self, name: str, at: str, value: Any, table: str) -> None:
        """Declare a number of the header's, and the table, if any, that derives it."""
        if at.startswith("doc"):
            self._shown[name] = (reported if table else unbound)(name, at, [value])
            if table:
                self._compared[table] = None

    def _add_surfaces(self) -> None:
        if not self._compared:
            self._draft.notes.append(f"{self._log.path} reports no number that its samples can be compared with.")
            return
        summary = self._draft.summary(
            f"{self._prefix}reported",
            "What Inspect reported. A column that no table derives is listed as not verified.",
            self._spreads,
            **self._log.header_files,
            key=["task"],
            columns=self._shown,
        )
        for table in self._compared:
            self._draft.compare(summary, table)

    def _score(self, entry: Entry) -> _Score | None:
        samples, at = self._log.samples, self._log.score_path(entry.scorer)
        whole = [sample.values.get(entry.scorer) for sample in samples]
        keys = [entry.name] if any(entry.name in as_map(value) for value in whole) else []
        values = [dig(value, *keys) for value in whole]
        if not any(isinstance(value, str | int | float) for value in values):
            return None
        name = self._names.new(entry.name)
        texts = {text: _grade(text) for text in sorted({value for value in values if isinstance(value, str)})}
        if unread := [text for text, number in texts.items() if number is None]:
            self._draft.notes.append(f"{self._log.path}: like Inspect, `{name}` counts the score {unread[0]!r} as 0.")
        mapped = (_GRADES if texts else {}) | {text: number or 0 for text, number in texts.items()}
        nulls = ["NaN"] if "NaN" in map(token, values) and "NaN" not in mapped else []
        self._columns[name] = column(
            name, "number?", path(at, "value", *keys), map=score_map(values, mapped), null=nulls
        )
        exclude = {"errored": rule(f"error and {name} is None", "The sample failed before it was scored.")}
        given = f"{name} is not None"
        if any(v is None and not s.errored for v, s in zip(values, samples, strict=True)) or "NaN" in map(
            token, whole + values
        ):
            exclude["unscored"] = rule(f"not error and {name} is None", "The scorer gave no score.")
            given = self._names.new(f"{name}_given")
            self._columns[given] = column(given, "present", at)
        return _Score(name, values, exclude, given)

    def _label(self, key: Any) -> str | None:
        """The column of the metadata that a metric is grouped by."""
        kinds = {type(sample.metadata.get(str(key))) for sample in self._log.samples}
        if kinds not in ({str}, {int}):
            return None
        if key not in self._labels:
            name = self._labels[key] = self._names.new(key)
            self._columns[name] = column(name, "text" if str in kinds else "int", path("row.metadata", key))
        return self._labels[key]

    def _reduce(self, wish: str, score: _Score, reducer: str | None, labels: list[str]) -> _Reduced | None:
        kind, k = found.groups() if (found := re.fullmatch(r"(.+)_([1-9][0-9]{0,3})", reducer or "")) else (reducer, "")
        if reducer is None or (self._epochs == 1 and reducer in ("mean", "median", "max", "min", "mode")):
            return _Reduced(self._samples, score.name, score.exclude, score.given)
        is_binary = len({repr(value) for value in score.values if value is not None and not token(value)}) <= 2
        formula = _MODE_OF_TWO if kind == "mode" and is_binary else _REDUCERS.get(kind or "", "")
        if not formula or ("{k}" in formula) != bool(k):
            return None
        table = self._draft.table(
            f"{wish}_by_sample",
            self._samples,
            f"Each sample's epochs are reduced first, by {reducer}.",
            exclude=score.exclude,
            by=["id", *labels],
            order="epoch" if kind == "mode" else None,
            columns={"score": formula.format(x=score.name, k=k), "given": f"observed(count({score.given})) > 0"},
        )
        return _Reduced(table, "score", {"unscored": rule("score is None", "Too few epochs have a score.")}, "given")

    def _add_entry(self, entry: Entry, entries: list[Entry]) -> str | None:
        """Gives a phrase for the statement."""
        siblings = [other for other in entries if (other.scorer, other.name) == (entry.scorer, entry.name)]
        is_unreduced = dig(self._spec, "config", "epochs_reducer") == [] or any(other.reducer for other in siblings)
        stem = f"{entry.name}_{entry.reducer or 'unreduced'}" if len(siblings) > 1 else entry.name
        metrics = {key: as_map(metric) for key, metric in as_map(entry.fields.get("metrics")).items()}
        counts = [key for key in ("scored_samples", "unscored_samples") if entry.fields.get(key) is not None]
        prefix = f"{stem}_" if len(entries) > 1 else ""
        names = {key: self._names.new(prefix + key) for key in dict.fromkeys(["scored_samples", *counts, *metrics])}
        if (entry.scorer, entry.name) not in self._scores:
            self._scores[entry.scorer, entry.name] = self._score(entry)
        score, phrase = self._scores[entry.scorer, entry.name], None
        tables: dict[str, str] = {}
        keys = [key for metric in metrics.values() if isinstance(key := dig(metric, "params", "group_key"), str)]
        labels = list(filter(None, map(self._label, dict.fromkeys(keys))))
        reducer = entry.reducer or (None if is_unreduced else "mean")
        if score and (rows := self._reduce(self._prefix + stem, score, reducer, labels)):
            formulas = {"scored_samples": "count()"}
            if "unscored_samples" in counts:
                formulas["unscored_samples"] = f"observed(count({rows.given})) - count()"
            plain = {key: f for key, metric in metrics.items() if (f := _overall_formula(key, metric, rows.value))}
            columns = {names[key]: formula for key, formula in (formulas | plain).items()}
            table = self._draft.table(
                self._prefix + stem, rows.origin, publish=True, exclude=rows.exclude, by=[], columns=columns
            )
            tables = dict.fromkeys(formulas | plain, table)
            tables |= self._add_groups(table, rows, {k: m for k, m in metrics.items() if k not in plain}, names)
            for key in list(plain)[:1]:
                value, size = (
                    placeholder(table, names[key], style=".4f"),
                    placeholder(table, names["scored_samples"], style=","),
                )
                phrase = f"{prose(f'{key} by {stem}')} is {value} over {size} scored"
        for key in counts:
            self._show(names[key], path(entry.at, key), entry.fields[key], tables.get(key, ""))
        for key, metric in metrics.items():
            if entry.at and key in tables and (_inner_metric(metric) or metric.get("name", key)) in _SPREADS:
                self._spreads[names[key]] = [metric.get("value")]
            self._show(names[key], path(entry.at, "metrics", key, "value"), metric.get("value"), tables.get(key, ""))
        return phrase

    def _add_groups(self, wish: str, rows: _Reduced, metrics: dict[str, Keys], names: dict[str, str]) -> dict[str, str]:
        """Gives the table that derives each of the `grouped` metrics."""
        alike: dict[tuple[str, str], dict[str, Keys]] = defaultdict(dict)
        for key, metric in metrics.items():
            if (inner := _inner_metric(metric)) and str(metric["params"]["group_key"]) in self._labels:
                alike[str(metric["params"]["group_key"]), inner][key] = metric
        tables: dict[str, str] = {}
        for (group_key, inner), members in alike.items():
            label, value = self._labels[group_key], self._names.new(f"group_{inner}")
            groups = {str(group): group for group in (sample.metadata[group_key] for sample in self._log.samples)}
            formulas = {}
            for key, metric in members.items():
                before, _, after = str(metric["params"].get("name_template", "")).partition("{group_name}")
                if _is_overall(metric):
                    formulas[names[key]] = f"sum(coalesce({value}, 0)) / count({value} is not None)"
                elif (group := str(metric.get("name")).removeprefix(before).removesuffix(after)) in groups:
                    formulas[names[key]] = pivot(value, label, groups[group])
            if formulas:
                columns = {"samples": "count()", value: _formula(inner, rows.value, may_be_alone=True)}
                long = self._draft.table(
                    f"{wish}_by_{label}", rows.origin, publish=True, exclude=rows.exclude, by=[label], columns=columns
                )
                wide = self._draft.table(f"{long}_wide", long, by=[], columns=formulas)
                tables |= {key: wide for key in members if names[key] in formulas}
        return tables


def _grade(text: str) -> float | None:
    return _GRADES.get(text, _WORDS.get(text.lower(), numeral(text)))


def _builtin(name: Any, params: Any) -> str | None:
    """A parameter, such as a cluster or a conversion of its own, makes it another metric."""
    name = str(name).removeprefix("inspect_ai/")
    return name if name in _METRICS and all(value is None for value in as_map(params).values()) else None


def _inner_metric(metric: Keys) -> str | None:
    inner = dig(metric, "params", "metric")
    return _builtin(dig(inner, "name"), dig(inner, "params")) if dig(metric, "params", "group_key") else None


def _is_overall(metric: Keys) -> bool:
    return bool(metric.get("name") == metric["params"].get("all_label", "all"))


def _overall_formula(key: str, metric: Keys, value: str) -> str | None:
    if name := _inner_metric(metric):
        name = name if _is_overall(metric) and metric["params"].get("all", "samples") == "samples" else None
    elif not metric.get("group"):
        name = _builtin(metric.get("name", key), metric.get("params") or metric.get("options"))
    return name and _formula(name, value, may_be_alone=metric.get("value") == 0)


def _formula(name: str, value: str, *, may_be_alone: bool) -> str:
    """Inspect gives a single sample a spread of 0."""
    formula = _METRICS[name].format(value)
    return f"0 if count() == 1 else {formula}" if may_be_alone and name in _SPREADS else formula
