"""The tasks of a drift board that changed between runs, or that failed across providers on one day."""

from collections import Counter, defaultdict
from itertools import pairwise

from vac.vac0.profiles.drift_board import CONTROL, Board
from vac.vac0.values import Object
from vac_verifier.budget import Meter

Run = tuple[str, set[str]]
"""A day, and the tasks that failed."""
_PROVIDERS_FOR_ALARM = 3


def flips(board: Board, meter: Meter, where: str) -> Object:
    histories = {
        model: [(point["t"][:10], set(point["fails"] or [])) for point in points if "fails" in point]
        for model, points in board.series.items()
    }
    real = {model: runs for model, runs in histories.items() if not model.startswith(CONTROL)}
    for model, runs in real.items():
        # The id is stored once, but is compared once for each failure.
        meter.charge("steps", len(model) * sum(len(failed) for _, failed in runs) // 16, where)
    rows = [row for model, runs in real.items() for row in _flipped(model, runs)]
    repeated = [row for row in rows if row["flips"] > 1]
    return {
        "models_with_enough_history": sum(len(runs) > 1 for runs in histories.values()),
        "repeat_offenders": sorted(repeated, key=lambda row: (-row["flips"], row["model"], row["task"])),
        "one_offs": [row for row in rows if row["flips"] == 1],
        "probe_alarms": _alarms(real),
    }


def _flipped(model: str, runs: list[Run]) -> list[Object]:
    counts, latest = Counter[str](), dict[str, str]()
    for (_, before), (day, after) in pairwise(runs):
        for task in before ^ after:
            counts[task] += 1
            latest[task] = f"{'broke' if task in after else 'recovered'} on {day}"
    return [{"model": model, "task": task, "flips": counts[task], "latest": latest[task]} for task in sorted(counts)]


def _alarms(histories: dict[str, list[Run]]) -> list[Object]:
    failing = defaultdict[tuple[str, str], set[str]](set)
    for model, runs in histories.items():
        provider = model.partition(":")[0]
        for day, failed in runs:
            for task in failed:
                failing[day, task].add(provider)
    alarms: list[Object] = [
        {"day": day, "task": task, "providers": sorted(providers), "n_providers": len(providers)}
        for (day, task), providers in failing.items()
        if len(providers) >= _PROVIDERS_FOR_ALARM
    ]
    return sorted(alarms, key=lambda alarm: (-alarm["n_providers"], alarm["day"], alarm["task"]))
