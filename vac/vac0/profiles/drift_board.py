"""The inputs of a drift board, once they are known to be well formed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from vac.vac0.check import Check, as_required_object, require, wrong_shape
from vac.vac0.sites import Reason
from vac.vac0.values import Object, equal, is_number, is_text, is_texts, show
from vac_verifier.values import shorten

CONTROL = "mock:"
# A name is copied into a Markdown table, where these could add a cell or a row, or hide the rest.
_MARKUP = re.compile(r"[|\r\n]|<!--")
_FIT_FOR_TABLE = "text without `|`, `<!--` or a line break"


@dataclass(frozen=True)
class Board:
    series: dict[str, list[Object]]
    labels: dict[str, str]
    """By model id, in the registry's order."""
    tasks: frozenset[str]
    suite_version: str
    suite_hash: str


def read_board(check: Check, metrics: Object, registry: Any, fingerprint: Object) -> Board:
    where = f"{check.spec['metrics']} series"
    stored = as_required_object(metrics.get("series"), where)
    series = {model: check.rows(points, f"{where}[{show(model)}]") for model, points in stored.items()}
    labels = _labels(check, registry)
    path = check.spec["fingerprint"]
    require(fingerprint, ("task_ids",), path, "a non-empty array of text", is_texts)
    require(fingerprint, ("suite_version", "suite_hash"), path, _FIT_FOR_TABLE, _fits_table)
    tasks, count = frozenset(fingerprint["task_ids"]), fingerprint.get("tasks")
    if not equal(count, len(tasks)) or len(tasks) < len(fingerprint["task_ids"]):
        message = (
            f"It is {show(count)}, and `task_ids` has {len(tasks):,} distinct of {len(fingerprint['task_ids']):,}."
        )
        raise Reason("vac0-drift-tasks", f"{path} tasks", message)
    return Board(series, labels, tasks, fingerprint["suite_version"], fingerprint["suite_hash"])


def _fits_table(value: Any) -> bool:
    return is_text(value) and not _MARKUP.search(value)


def _labels(check: Check, registry: Any) -> dict[str, str]:
    path, labels = check.spec["registry"], dict[str, str]()
    for at, entry in enumerate(check.rows(registry, path)):
        if not is_text(model := entry.get("id")) or model in labels:
            raise wrong_shape(f"{path}[{at}] id", "text that no earlier entry has", model)
        labels[model] = model if entry.get("label") in (None, "") else entry["label"]
        if not _fits_table(labels[model]):
            raise wrong_shape(f"{path}[{at}] label", _FIT_FOR_TABLE, labels[model])
    return labels


def check_points(check: Check, board: Board) -> None:
    """Report every faulty point, and only then stop."""
    last = None
    for fault in _faults(board, check.spec["metrics"]):
        if last:
            check.findings.record(last)
        last = fault
    if last:
        raise last


def _faults(board: Board, path: str) -> Iterator[Reason]:
    for model, points in board.series.items():
        previous = ""
        for at, point in enumerate(points):
            where, sound = f"{path} series[{show(model)}][{at}]", True
            for key, wanted in _broken_rules(board, point, previous, is_control=model.startswith(CONTROL)):
                sound = False
                yield Reason(
                    "vac0-drift-point", f"{where} {key}", f"It must be {wanted}, but is {show(point.get(key))}."
                )
            if isinstance(point.get("t"), str):
                previous = point["t"]
            if sound and point.get("fails") is not None:
                failed, graded = len(set(point["fails"])), point.get("graded") or len(board.tasks)
                if point["acc"] != (accuracy := round(1 - failed / graded, 4)):
                    message = f"It is {point['acc']}, but {failed:,} fails of {graded:,} give {accuracy}."
                    yield Reason("vac0-drift-accuracy", f"{where} acc", message)


def _broken_rules(board: Board, point: Object, previous: str, *, is_control: bool) -> Iterator[tuple[str, str]]:
    """Each as the member at fault, and what it must be."""
    if not isinstance(point.get("t"), str):
        yield "t", "a string"
        return
    if point["t"] < previous:
        yield "t", f"no earlier than {show(previous)}"
    yield from _broken_ranges(point)
    fails = [] if point.get("fails") is None else point["fails"]
    if not (_is_strings(fails) and board.tasks.issuperset(fails)):
        yield "fails", "an array of the fingerprint's tasks"
        if not _is_strings(fails):
            return
    if (graded := point.get("graded")) is not None and not (type(graded) is int and 1 <= graded <= len(board.tasks)):
        yield "graded", f"an integer from 1 to {len(board.tasks):,}"
    for key, stamp in (("suite", board.suite_version), ("suite_hash", board.suite_hash)):
        if point.get(key) not in (None, stamp):
            yield key, f"the fingerprint's, {shorten(stamp)}"
    if (runs := point.get("fails_runs")) is not None:
        if not (isinstance(runs, list) and all(_is_strings(run) and board.tasks.issuperset(run) for run in runs)):
            yield "fails_runs", "an array of arrays of the fingerprint's tasks"
        elif fails not in runs:
            yield "fails", "one of `fails_runs`"
    if is_control and (fails or not equal(point.get("acc"), 1)):
        yield ("fails", "empty in a control series") if fails else ("acc", "1 in a control series")


def _broken_ranges(point: Object) -> Iterator[tuple[str, str]]:
    rates = ["acc", "reliability"] if point.get("refusal_rate") is None else ["acc", "reliability", "refusal_rate"]
    for key in rates:
        if not (is_number(value := point.get(key)) and 0 <= value <= 1):
            yield key, "a number from 0 to 1"
    for key, least in (("latency_ms", 0), ("runs", 1), ("acc_spread", 0)):
        if (key in point or key == "latency_ms") and not (is_number(value := point.get(key)) and value >= least):
            yield key, f"a number of at least {least}"


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
