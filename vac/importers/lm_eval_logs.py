"""What a run of lm-evaluation-harness left on disk, and how each of its metrics was aggregated."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from vac.importers.folder import Folder
from vac.importers.logged import as_count, as_list, as_map, dig, is_finite, is_number, numeral, token

_STAMP = r"\d{4}-\d\d-\d\dT\d\d[-:_]\d\d[-:_]\d\d(?:\.\d+)?"
_SAMPLES = re.compile(rf"samples_(.+?)(?:_({_STAMP}))?\.jsonl?")
_FUNCTION = re.compile(r"(?:\bdef |<function )(\w+)")
_DEFAULT_AGGREGATIONS = {
    "word_perplexity": "weighted_perplexity",
    "byte_perplexity": "weighted_perplexity",
    "perplexity": "perplexity",
    "bits_per_byte": "bits_per_byte",
    "bypass": "bypass",
}
OF_PAIRS = ("weighted_perplexity", "bits_per_byte")
_OF_NUMBERS = ("mean", "nanmean", "perplexity")


class Measure(NamedTuple):
    """A reported number that the rows can give."""

    metric: str
    aggregation: str
    filters: tuple[str, ...]
    """Several, if the rows do not name their filter. Only the mean over all of them can then be derived."""
    has_stderr: bool
    is_compared: bool

    def reported_as(self, suffix: str = "") -> list[str]:
        return [f"{self.metric}{suffix},{name}" for name in self.filters]


class Layout(NamedTuple):
    is_array: bool
    filters: Literal["one", "named", "unnamed"]


@dataclass
class Task:
    name: str
    path: str
    layout: Layout
    filters: list[str]
    reported: dict[str, Any]
    scores: dict[str, list[Any]]
    rows: int
    evaluated: int | None
    available: int | None
    measures: list[Measure] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.evaluated or self.rows // len(self.filters)

    @property
    def full_size(self) -> int:
        return max(self.available or 0, self.size)

    def has_gaps(self, metric: str) -> bool:
        return any(score is None or token(score) for score in self.scores[metric])


def numbers_of(entry: Any) -> dict[str, Any]:
    """The members of a task's or a group's results that are metrics, keyed `metric,filter`."""
    return {key: value for key, value in as_map(entry).items() if "," in key and value != "N/A"}


def as_score(text: str) -> float | None:
    """The harness writes NumPy's booleans and narrow floats as text."""
    return {"True": 1, "False": 0}.get(text, numeral(text))


class SampleFiles:
    """Which file holds the samples of a task of a run."""

    def __init__(self, paths: list[str]) -> None:
        self._by_task: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_stamp: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._by_letters: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in paths:
            parent, name = posixpath.split(path)
            if found := _SAMPLES.fullmatch(name):
                self._by_task[parent, found[1]].append(path)
                self._by_stamp[found[2], found[1]].append(path)
            elif name.endswith(".jsonl"):
                self._by_letters[parent, _letters(name.removesuffix(".jsonl"))].append(path)

    def find(self, results: str, model_arguments: Any, task: str) -> str | None:
        parent, name = posixpath.split(results)
        if stamp := re.search(_STAMP, name):
            found = self._by_stamp[stamp[0], task]
            found = [path for path in found if posixpath.dirname(path) == parent] or found
        else:
            # Up to 0.4.2 a file was named after the model's arguments, with their punctuation replaced.
            alike = self._by_letters[parent, _letters(f"{model_arguments or ''}{task}")]
            found = [path for path in alike if path.endswith(f"_{task}.jsonl")] or self._by_task[parent, task]
        return found[0] if len(found) == 1 else None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def read_task(folder: Folder, results: Any, name: str, path: str) -> Task:
    reported = numbers_of(results["results"][name])
    filters_of: dict[str, list[str]] = defaultdict(list)
    for metric, _, filter_ in (key.rpartition(",") for key in reported):
        if not metric.endswith("_stderr"):
            filters_of[metric].append(filter_)
    filters = list(dict.fromkeys(key.rpartition(",")[2] for key in reported))
    with (folder.root / path).open("rb") as file:
        is_array = file.read(1) == b"["
    samples = as_list(next(folder.documents(path, "json"))) if is_array else folder.documents(path, "jsonl")
    scores: dict[str, list[Any]] = {metric: [] for metric in filters_of}
    rows, are_named = 0, False
    for sample in map(as_map, samples):
        rows, are_named = rows + 1, are_named or "filter" in sample
        for metric, values in scores.items():
            values.append(sample.get(metric))
    layout = Layout(is_array, "one" if len(filters) == 1 else "named" if are_named else "unnamed")
    sizes = (as_count(dig(results, "n-samples", name, key)) for key in ("effective", "original"))
    task = Task(name, path, layout, filters, reported, scores, rows, next(sizes), next(sizes))
    for metric, own_filters in filters_of.items():
        task.measures += _measures(task, metric, _aggregation(dig(results, "configs", name), metric), own_filters)
    return task


def _aggregation(config: Any, metric: str) -> str:
    for entry in as_list(dig(config, "metric_list")):
        if _named(dig(entry, "metric")) == metric and dig(entry, "aggregation"):
            return _named(entry["aggregation"])
    return _DEFAULT_AGGREGATIONS.get(metric, "mean")


def _named(setting: Any) -> str:
    """A function is logged as its source or its repr."""
    return found[1] if (found := _FUNCTION.search(str(setting))) else str(setting)


def _measures(task: Task, metric: str, aggregation: str, filters: list[str]) -> list[Measure]:
    """Decided by the task's configuration and the rows' shape, and never by whether the numbers agree."""
    scores, gaps = task.scores[metric], task.has_gaps(metric)
    if aggregation in OF_PAIRS:
        fits = any(isinstance(score, list) and len(score) == 2 for score in scores)
    else:
        numbers = (as_score(score) if isinstance(score, str) else score for score in scores)
        fits = aggregation in _OF_NUMBERS and any(isinstance(number, int | float) for number in numbers)
    if not fits:
        return []
    if task.layout.filters == "unnamed":
        is_linear = aggregation in ("mean", "nanmean") and not gaps and filters == task.filters
        return [Measure(metric, "mean", tuple(filters), has_stderr=False, is_compared=True)] if is_linear else []
    measures = []
    for name in filters:
        # Where both are infinite, the rows and the summary agree, but there is no number to compare.
        is_compared = is_finite(task.reported[f"{metric},{name}"]) or not any(map(token, scores))
        has_stderr = aggregation == "mean" and is_number(task.reported.get(f"{metric}_stderr,{name}"))
        measures.append(Measure(metric, aggregation, (name,), has_stderr and is_compared, is_compared))
    return measures
