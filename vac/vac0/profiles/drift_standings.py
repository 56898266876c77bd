"""The standings of a drift board: each model's last run that counts, against the one before."""

from collections.abc import Iterator

from vac.vac0.profiles.drift_board import Board
from vac.vac0.values import Object, difference, equal, listing, show

VERDICTS = "regressed", "improved", "unchanged", "baseline", "no-data"
HIGHEST_FLOOR = 0.9
_NOISE = 1e-9


def standing(model: str, label: str, counted: list[Object]) -> Object:
    last = counted[-1] if counted else {}
    graded = last.get("graded")
    delta = round(last["acc"] - counted[-2]["acc"], 4) if len(counted) > 1 else None
    if delta is None:
        verdict = "baseline" if counted else "no-data"
    else:
        verdict = "regressed" if delta < -_NOISE else "improved" if delta > _NOISE else "unchanged"
    return {
        "id": model,
        "label": label,
        "when": last.get("t", "")[:10] or None,
        "acc": last.get("acc"),
        "delta": delta,
        "verdict": verdict,
        "graded": graded,
        "min_detectable_pts": round(100 / graded, 3) if graded else None,
        "below_floor": bool(graded and delta and _NOISE < abs(delta * 100) < 100 / graded),
    }


def standings(board: Board, floor: float) -> list[Object]:
    return [
        standing(model, label, [point for point in board.series.get(model, []) if point["reliability"] >= floor])
        for model, label in board.labels.items()
    ]


def latest_observed(points: list[Object], floor: float) -> Object | None:
    if not points:
        return None
    last = points[-1]
    return {
        "when": last["t"][:10] or None,
        **{key: last.get(key) for key in ("acc", "reliability", "acc_spread")},
        "qualified": last["reliability"] >= floor,
    }


def differences(declared: list[Object], derived: list[Object], source: str) -> Iterator[tuple[str, str]]:
    """Each as a place and a message."""
    ids, models = [row.get("id") for row in declared], [row["id"] for row in derived]
    if not equal(ids, models):
        yield "rows", f"The ids are not the registry's, in its order. {difference(ids, models, 'the registry has')}"
        return
    for theirs, ours in zip(declared, derived, strict=True):
        where = f"rows[{show(ours['id'])}]"
        for key, value in ours.items():
            if not equal(theirs.get(key), value):
                yield f"{where} {key}", difference(theirs.get(key), value, source)
        if others := sorted(theirs.keys() - ours.keys()):
            yield where, f"It has keys that nothing derives: {listing(others)}."
