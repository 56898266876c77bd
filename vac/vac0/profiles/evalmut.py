"""`evalmut-run-v1`: how many mutations an evaluation suite caught."""

import json
import math
import re
from collections import Counter
from typing import Any

from vac.vac0.check import Check, Outcome, as_required_object, require_ids, require_label, require_some, wrong_shape
from vac.vac0.headlines import check_headlines
from vac.vac0.values import Object, equal, is_text, listing, show

_OUTCOMES = "caught", "missed", "flagged", "error", "na"
_POLARITIES = {"missed": "defect", "flagged": "equivalent"}
_CATALOGUED = "family", "polarity", "op_type"
_HOLE_OF_MISS = {"sanity": "vacuous", "kill": "blind", "diagnostic": "coverage_gap"}
_HOLE_OF_OUTCOME = {"error": "error", "flagged": "brittle"}
_HEADLINE = re.compile(
    r"mutation score\s++(?P<score_3>[\d.]++)%\s++"
    r"\((?P<caught>\d++) caught / (?P<applied>\d++) applied; (?P<na>\d++) n/a\)"
)
_FORM = "mutation score P% (C caught / A applied; N n/a)"


def run(check: Check) -> Outcome:
    path, document = check.spec["artifact"], check.document("artifact")
    rows = check.rows(document.get("results"), f"{path} results")
    tally, declared_holes = (as_required_object(document.get(key), f"{path} {key}") for key in ("tally", "holes"))
    holes = _classify(check, rows, path)
    counts = dict.fromkeys(_OUTCOMES, 0) | Counter(row["outcome"] for row in rows)
    check.compare("vac0-evalmut-tally", f"{path} tally", tally, counts)
    applied = counts["caught"] + counts["missed"] + counts["flagged"]
    require_some(applied, path, "applied mutation")
    score = counts["caught"] / applied
    check.compare("vac0-evalmut-score", path, document, {"score": score})
    for name, its_rows in holes.items():
        declared = [] if declared_holes.get(name) is None else declared_holes[name]
        if not isinstance(declared, list) or _multiset(declared) != _multiset(its_rows):
            message = f"It is {show(declared)}, which is not exactly the {len(its_rows):,} rows of this class."
            check.refuse("vac0-evalmut-holes", f"{path} holes.{name}", message)
    quantities: dict[str, float] = {**counts, "applied": applied, "results": len(rows), "score_3": round(score, 3)}
    quantities |= {name: len(its_rows) for name, its_rows in holes.items()}
    quantities["operators_exercised"] = len({row.get("operator_id") for row in rows})
    if "fixtures" in check.spec:
        with check.findings.attempt():
            _check_fixtures(check, rows, path)
    if "catalog" in check.spec:
        with check.findings.attempt():
            quantities["operators"] = _check_catalog(check, rows, path)
    check_headlines(check, "vac0-evalmut-headline", _HEADLINE, _FORM, quantities, _read_numeral)
    outcome = Outcome(quantities, pooled=[*quantities.items(), ("score", score)])
    check.expect(outcome)
    if left_out := len(rows) - applied:
        check.leave_unverified(f"The score of {path} leaves out {left_out:,} rows that it marks `na` or `error`.")
    return outcome


def _classify(check: Check, rows: list[Object], path: str) -> dict[str, list[Object]]:
    holes: dict[str, list[Object]] = {name: [] for name in (*_HOLE_OF_MISS.values(), *_HOLE_OF_OUTCOME.values())}
    for at, row in enumerate(rows):
        where = f"{path} results[{at}]"
        require_ids(row, ("operator_id",), where)
        outcome = require_label(row, "outcome", _OUTCOMES, where)
        if outcome in _POLARITIES:
            needed = {"polarity": _POLARITIES[outcome]}
            check.compare("vac0-evalmut-polarity", where, row, needed, f"the outcome `{outcome}` needs")
        if outcome == "missed":
            holes[_HOLE_OF_MISS[require_label(row, "op_type", tuple(_HOLE_OF_MISS), where)]].append(row)
        elif outcome in _HOLE_OF_OUTCOME:
            holes[_HOLE_OF_OUTCOME[outcome]].append(row)
    return holes


def _multiset(rows: list[Any]) -> Counter[str]:
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


def _by_name(entries: list[Object], key: str, where: str) -> dict[str, Object]:
    named: dict[str, Object] = {}
    for at, entry in enumerate(entries):
        if not is_text(name := entry.get(key)) or name in named:
            raise wrong_shape(f"{where}[{at}] {key}", "text that no earlier entry has", name)
        named[name] = entry
    return named


def _check_fixtures(check: Check, rows: list[Object], rows_path: str) -> None:
    path, fixtures = check.spec["fixtures"], check.document("fixtures")
    if not equal(version := fixtures.get("manifest_version"), 1):
        check.refuse("vac0-evalmut-fixtures-version", f"{path} manifest_version", f"It is {show(version)}, not 1.")
    cases = _by_name(check.rows(fixtures.get("cases"), f"{path} cases"), "name", f"{path} cases")
    check.compare("vac0-evalmut-case-count", path, fixtures, {"case_count": len(cases)}, "its cases number")
    unknown = {show(n) for row in rows if (n := row.get("case_name")) is not None and not (is_text(n) and n in cases)}
    if unknown:
        check.refuse("vac0-evalmut-case-unknown", rows_path, f"{path} lacks the cases {listing(sorted(unknown))}.")


def _check_catalog(check: Check, rows: list[Object], rows_path: str) -> int:
    path = check.spec["catalog"]
    entries = check.rows(check.files.json(path), path)
    for at, entry in enumerate(entries):
        if not is_text(origin := entry.get("real_origin")):
            raise wrong_shape(f"{path}[{at}] real_origin", "text", origin)
        require_ids(entry, _CATALOGUED, f"{path}[{at}]")
    operators = _by_name(entries, "id", path)
    for at, row in enumerate(rows):
        where, name = f"{rows_path} results[{at}]", row.get("operator_id")
        if name in operators:
            listed = {key: operators[name].get(key) for key in _CATALOGUED}
            check.compare("vac0-evalmut-operator", where, row, listed, "the catalog has")
        else:
            check.refuse("vac0-evalmut-operator-unknown", where, f"{path} lacks the operator {show(name)}.")
    return len(operators)


def _read_numeral(name: str, numeral: str) -> float:
    try:
        return round(float(numeral) / 100, 3) if name == "score_3" else float(numeral)
    except ValueError:
        return math.nan
