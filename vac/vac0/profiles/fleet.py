"""`fleet-board-v1`: how often each suite detects each defective model."""

from collections import defaultdict
from itertools import chain
from typing import Any

from vac.vac0.check import Check, Outcome, as_required_object, require_flags, require_ids, require_some
from vac.vac0.values import Object, show

Group = tuple[Any, Any]


def run(check: Check) -> Outcome:
    path, raw_path = check.spec["aggregate"], check.spec["raw"]
    aggregate, lines = check.load_all(lambda: check.document("aggregate"), lambda: check.files.json_lines(raw_path))
    declared = check.rows(aggregate.get("rows"), f"{path} rows")
    groups = _grouped(check, lines, raw_path)
    require_some(len(groups), raw_path, "line")
    if check.spec.get("expect") not in (None, {}):
        check.expect(Outcome({"rows": len(declared)}))
    members = {group: _statistics(its_lines) for group, its_lines in groups.items()}
    _check_aggregate(check, declared, members, path)
    check.commit_stamp("fleet_commit", aggregate, path)
    check.optional_stamp("fleet_commit", aggregate, path)

    by_suite = defaultdict[Any, list[list[Object]]](list)
    for (suite, _), its_lines in groups.items():
        by_suite[suite].append(its_lines)
    suites = {s: {"members": len(parts)} | _statistics([*chain(*parts)]) for s, parts in by_suite.items()}
    board = {"rows": len(groups), "suites": len(suites)} | _statistics([*lines.values()])
    levels = {"member_": [*members.values()], "suite_": [*suites.values()], "board_": [board]}
    return Outcome(
        board,
        tables={
            "suites": [{"suite": suite, **numbers} for suite, numbers in suites.items()],
            "members": [{"suite": suite, "member": member, **numbers} for (suite, member), numbers in members.items()],
        },
        pooled=[
            (prefix + name if check.manifest.is_scoped else name, value)
            for prefix, level in levels.items()
            for numbers in level
            for name, value in numbers.items()
        ],
    )


def _grouped(check: Check, lines: dict[int, Any], path: str) -> dict[Group, list[Object]]:
    check.files.meter.charge("rows", len(lines), path)
    groups, first_seen = defaultdict[Group, list[Object]](list), dict[tuple[Group, Any], int]()
    for number, value in lines.items():
        where = f"{path}:{number}"
        line = as_required_object(value, where)
        require_ids(line, ("suite", "member", "i"), where)
        require_flags(line, ("defective_failed", "clean_passed"), where)
        derived = {"detected": line["defective_failed"] and line["clean_passed"]}
        check.compare("vac0-fleet-line", where, line, derived, "`defective_failed` and `clean_passed` give")
        group = line.get("suite"), line.get("member")
        groups[group].append(line)
        if line.get("i") is not None and (first := first_seen.setdefault((group, line["i"]), number)) != number:
            check.refuse("vac0-fleet-line-twice", where, f"Line {first:,} has the same `suite`, `member` and `i`.")
    return groups


def _statistics(lines: list[Object]) -> dict[str, float]:
    detected = sum(line.get("detected") is True for line in lines)
    false_alarms = sum(not line["clean_passed"] for line in lines)
    return {
        "n": len(lines),
        "detected": detected,
        "false_alarms": false_alarms,
        "detection_rate": round(detected / len(lines), 3),
        "false_alarm_rate": round(false_alarms / len(lines), 3),
    }


def _check_aggregate(check: Check, declared: list[Object], members: dict[Group, dict[str, float]], path: str) -> None:
    left = dict(members)
    for at, row in enumerate(declared):
        where = f"{path} rows[{at}]"
        require_ids(row, ("suite", "member"), where)
        group = row.get("suite"), row.get("member")
        if group in left:
            check.compare("vac0-fleet-statistic", where, row, left.pop(group))
        else:
            fault = "has an earlier row too" if group in members else "has no raw lines"
            check.refuse("vac0-fleet-row-extra", where, f"{_named(group)} {fault}.")
    for group in left:
        check.refuse("vac0-fleet-row-missing", path, f"{_named(group)} has raw lines, but no row.")


def _named(group: Group) -> str:
    return f"Suite {show(group[0])} with member {show(group[1])}"
