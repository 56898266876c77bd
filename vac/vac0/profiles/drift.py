"""`modeldrift-board-v1`: a board of models over time, and all that is published from it."""

import re
from collections import Counter
from functools import partial

from vac.vac0.check import Check, Excuse, Outcome, require
from vac.vac0.profiles.drift_board import Board, check_points, read_board
from vac.vac0.profiles.drift_flips import flips
from vac.vac0.profiles.drift_floor import HiddenFloor, find_floor
from vac.vac0.profiles.drift_standings import HIGHEST_FLOOR, VERDICTS, differences, latest_observed, standings
from vac.vac0.profiles.drift_table import table_fault
from vac.vac0.sites import Reason
from vac.vac0.values import Object, equal, is_number, listing, show

_TAG = re.compile("<[^>]++>")


def run(check: Check) -> Outcome:
    paths = check.spec
    registry, metrics, declared, declared_flips, narrative, fingerprint = check.load_all(
        lambda: check.files.json(paths["registry"]),
        *(partial(check.document, key) for key in ("metrics", "standings", "flips", "narrative", "fingerprint")),
    )
    board = read_board(check, metrics, registry, fingerprint)
    declared_rows = check.rows(declared.get("rows"), f"{paths['standings']} rows")
    require(narrative, ("sentences",), paths["narrative"], "an array", lambda value: isinstance(value, list))
    require(narrative, ("html", "text"), paths["narrative"], "a string", lambda value: isinstance(value, str))
    check_points(check, board)
    floor = _published_floor(check, metrics) if check.manifest.is_scoped else None

    full_grade = {"min_detectable_pts_full_grade": round(100 / len(board.tasks), 3)}
    head = {"suite_version": board.suite_version, "suite_hash": board.suite_hash, **full_grade}
    check.compare("vac0-drift-standings-head", paths["standings"], declared, head, "the fingerprint gives")
    check.refuse_other_keys("vac0-drift-standings-head", paths["standings"], declared, {*head, "rows"})
    rows = standings(board, floor or 0)
    hidden = _check_standings(check, board, floor, declared_rows, rows)

    flipped = flips(board, check.files.meter, paths["metrics"])
    check.compare("vac0-drift-flips", paths["flips"], declared_flips, flipped)
    check.refuse_other_keys("vac0-drift-flips", paths["flips"], declared_flips, flipped.keys())
    told = {"claims_fired": len(narrative["sentences"]), "text": _without_tags(narrative["html"])}
    check.compare("vac0-drift-narrative", paths["narrative"], narrative, told, "`sentences` and `html` give")
    check.stamp("suite_hash", board.suite_hash, f"{paths['fingerprint']} suite_hash")
    for key in ("metrics", "registry"):
        check.stamp(f"{key}_sha256", check.files.trusted[paths[key]].sha256, f"{paths[key]} SHA-256")

    quantities = {
        "rows": len(rows),
        **_verdict_counts(rows),
        "series": len(board.series),
        "points": sum(map(len, board.series.values())),
        "tasks": len(board.tasks),
        **full_grade,
        **{name: len(value) if isinstance(value, list) else value for name, value in flipped.items()},
        "claims_fired": len(narrative["sentences"]),
    }
    outcome = Outcome(quantities, {"standings": rows})
    if hidden:
        outcome.excuse = Excuse(quantities | _verdict_counts(standings(board, hidden.up_to)), hidden.diagnosis)
    check.expect(outcome)
    _list_unverified(check, board, floor)
    return outcome


def _published_floor(check: Check, metrics: Object) -> float:
    floor, table = check.spec.get("rel_floor"), check.spec["results_md"]
    if not (is_number(floor) and 0 <= floor <= HIGHEST_FLOOR):
        message = f"It must be a number from 0 to {HIGHEST_FLOOR}, but is {show(floor)}."
        raise Reason("vac0-drift-floor", f"{check.where}.rel_floor", message)
    if not equal(metrics.get("rel_floor"), floor):
        where, fault = check.spec["metrics"], f"Its `rel_floor` is {show(metrics.get('rel_floor'))}"
    elif f"floor** is {floor}" not in check.files.text(table):
        where, fault = table, "It states another reliability floor, or none"
    else:
        return floor
    raise Reason("vac0-drift-floor-differs", where, f"{fault}, but the check declares {floor}.")


def _check_standings(
    check: Check, board: Board, floor: float | None, declared: list[Object], rows: list[Object]
) -> HiddenFloor | None:
    """The standings file and the table. A floor that would explain every row changes how they are refused."""
    path, table_path = check.spec["standings"], check.spec["results_md"]
    table, hidden, source = check.files.read(table_path), None, "the runs that count give"
    if floor is None:
        hidden, source = find_floor(board, declared), "with no run left out the rows give"
        if hidden and any(differences(declared, standings(board, hidden.up_to), source)):
            hidden = None
    else:
        rows = [row | {"latest_observed": latest_observed(board.series.get(row["id"], []), floor)} for row in rows]
    site, hint = ("vac0-floor-standing", hidden.diagnosis) if hidden else ("vac0-drift-standing", "")
    for where, message in differences(declared, rows, source):
        check.refuse(site, f"{path} {where}", message, hint)
    if fault := table_fault(table, board.suite_version, floor, rows):
        if hidden and not table_fault(table, board.suite_version, None, standings(board, hidden.up_to)):
            check.refuse("vac0-floor-table", table_path, fault, hidden.diagnosis)
        else:
            check.refuse("vac0-drift-table", table_path, fault)
    return hidden


def _verdict_counts(rows: list[Object]) -> dict[str, float]:
    counts = Counter(row["verdict"] for row in rows)
    return {verdict.replace("-", "_"): counts[verdict] for verdict in VERDICTS}


def _without_tags(html: str) -> str:
    # Past the last `>` no tag can end, and a search there would start again at every `<`.
    end = html.rfind(">") + 1
    return " ".join((_TAG.sub("", html[:end]) + html[end:]).split())


def _list_unverified(check: Check, board: Board, floor: float | None) -> None:
    points = [point for its_points in board.series.values() for point in its_points]
    if floor and (left_out := sum(point["reliability"] < floor for point in points)):
        stale = [model for model, runs in board.series.items() if runs and runs[-1]["reliability"] < floor]
        check.leave_unverified(
            f"The standings leave out {left_out:,} of {len(points):,} runs, whose own `reliability` is below {floor}."
            + (f" Among them is the latest run of {listing(stale)}." if stale else "")
        )
    check.leave_unverified(f"What the narrative in {check.spec['narrative']} says is not compared with the rows.")
    if bare := sum(point.get("fails") is None for point in points):
        check.leave_unverified(f"{bare:,} of {len(points):,} runs list no `fails`, so their `acc` is only declared.")
    if unranked := [model for model in board.series if model not in board.labels]:
        check.leave_unverified(f"The registry, and so the standings, leave out the series {listing(unranked)}.")
