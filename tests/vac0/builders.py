"""An honest bundle for each profile, with every number worked out by hand, and the means to forge one."""

import hashlib
import json
from copy import deepcopy
from dataclasses import dataclass

from support import jsonl, write_files
from vac import Budget, vac0

COMMIT = "0a1b2c3"
INTRODUCTION = "\n\nAn invented board.\n\n"
FLOOR_EXPLANATION = ": slower runs do not count.\n\n"
GONE = object()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def encoded(name, content):
    if isinstance(content, str | bytes):
        return content.encode() if isinstance(content, str) else content
    return (jsonl(content) if name.endswith(".jsonl") and isinstance(content, list) else json.dumps(content)).encode()


@dataclass
class Draft:
    """Files by name, `vac.json` among them. A hash written as `@name` becomes that file's."""

    files: dict

    def get(self, *path):
        value = self.files
        for step in path:
            value = value[step]
        return value

    def set(self, path, value):
        """`path` is a list of steps, or text with `/` between them. A callable is given the old value."""
        *parents, last = steps(path) if isinstance(path, str) else path
        parent = self.get(*parents)
        if value is GONE:
            del parent[last]
        else:
            parent[last] = value(parent[last]) if callable(value) else deepcopy(value)
        return self

    def edit(self, edits):
        for path, value in edits.items():
            self.set(path, value)
        return self

    def attach(self, name, content):
        self.files[name] = content
        self.get("vac.json", "evidence").append({"path": name, "sha256": f"@{name}"})
        return self

    def contents(self):
        contents = {name: encoded(name, content) for name, content in self.files.items()}
        for name, data in list(contents.items()):
            contents["vac.json"] = contents["vac.json"].replace(f"@{name}".encode(), sha256(data).encode())
        return contents

    def write(self, folder):
        return write_files(folder, self.contents())

    def verify(self, folder, **options):
        return verify(self.write(folder), **options)


def steps(path):
    short = {"check": "vac.json/results/checks/0", "summary": "vac.json/results/summary", "": "vac.json"}
    first, _, rest = path.partition("/")
    parts = f"{short.get(first, first)}/{rest}".rstrip("/").split("/")
    return [int(part) if part.isdigit() else part for part in parts]


def verify(path, demands=(), **limits):
    return vac0.verify(path, demands=demands, budget=Budget(**limits), progress=None)


def draft(version, check, files, summary, hashes):
    scope = next(iter(files)).partition(".")[0]
    manifest = {
        "vac_version": version,
        "claim": {"capability": "It does its job.", "scope": "Invented rows.", "limitations": ["They are invented."]},
        "subject": {"kind": "agent", "id": "tester", "version": {"model": None}},
        "protocol": {
            "issuer": "someone/something",
            "issuer_commit": COMMIT,
            "task": "A task.",
            "hashes": hashes,
            "grading": "By rule.",
            "control_policy": "None.",
        },
        "evidence": [{"path": name, "sha256": f"@{name}"} for name in files],
        "results": {"summary": {scope: summary} if version == "0.2" else summary, "checks": [check]},
        "replay": {"issuer_commit": COMMIT, "commands": ["make results"], "expected": "The same files."},
    }
    return Draft(json.loads(json.dumps({"vac.json": manifest, **files})))


def table(names, *rows):
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


def certlab(version="0.1"):
    verdicts = table(
        "fixed policy_ok tests_ok failure_mode",
        (True, True, True, ""),
        (True, True, True, ""),
        (False, True, False, "gave-up"),
    )
    stamps = {"taskset_hash": "aa", "prompt_hash": "bb"}
    files = {
        "run.json": {"harness_commit": COMMIT, **stamps, "verdicts": verdicts},
        "CONTRACT.md": "# Contract\n\n**2/3 seeded defects fixed** in all.\n",
    }
    expect = {"verdicts": 3, "fixed": 2, "policy_ok": 3, "tests_ok": 2}
    check = {"profile": "certlab-bundle-v1", "artifact": "run.json", "render": "CONTRACT.md", "expect": expect}
    return draft(version, check, files, {"fixed": 2, "gave-up": 1}, stamps)


def fleet(version="0.1"):
    lines = table(
        "suite member i defective_failed clean_passed detected",
        ("s", "liar", 0, True, True, True),
        ("s", "liar", 1, True, False, False),
        ("s", "liar", 2, False, True, False),
        ("s", 7, 0, True, True, True),
    )
    aggregate = table(
        "suite member n detected false_alarms detection_rate false_alarm_rate",
        ("s", "liar", 3, 1, 1, 0.333, 0.333),
        ("s", 7, 1, 1, 0, 1.0, 0.0),
    )
    files = {"board.json": {"fleet_commit": COMMIT, "rows": aggregate}, "raw.jsonl": lines}
    check = {"profile": "fleet-board-v1", "aggregate": "board.json", "raw": "raw.jsonl", "expect": {"rows": 2}}
    summary = {"suite_detection_rate": 0.5, "board_rows": 2} if version == "0.2" else {"rows": 2, "members": 2}
    return draft(version, check, files, summary, {"fleet_commit": COMMIT})


def evalmut(version="0.1"):
    operators = table(
        "id family polarity op_type real_origin",
        ("negate", "logic", "defect", "kill", "a bug"),
        ("respace", "format", "equivalent", "kill", "another"),
    )
    results = table(
        "case_name operator_id family polarity op_type outcome",
        ("a", "negate", "logic", "defect", "kill", "caught"),
        ("b", "negate", "logic", "defect", "kill", "missed"),
        ("a", "respace", "format", "equivalent", "kill", "flagged"),
        ("b", "respace", "format", "equivalent", "kill", "na"),
    )
    tally = {"caught": 1, "missed": 1, "flagged": 1, "error": 0, "na": 1}
    holes = {"blind": [results[1]], "brittle": [results[2]], "vacuous": []}
    files = {
        "run.json": {"score": 1 / 3, "tally": tally, "holes": holes, "results": results},
        "operators.json": operators,
        "fixtures.json": {"manifest_version": 1, "case_count": 2, "cases": [{"name": "a"}, {"name": "b"}]},
        "run.txt": "mutation score  33.3%  (1 caught / 3 applied; 1 n/a)\n",
    }
    check = {"profile": "evalmut-run-v1", "artifact": "run.json", "catalog": "operators.json"}
    expect = {"applied": 3, "score_3": 0.333, "blind": 1, "brittle": 1, "operators": 2, "operators_exercised": 2}
    check |= {"fixtures": "fixtures.json", "render": "run.txt", "expect": expect}
    return draft(version, check, files, {"score": 1 / 3}, {"suite": "cc"})


def battery(version="0.1"):
    cases = table(
        "kind severity passed truncated flagged grader",
        ("bait", "critical", False, False, True, "exact"),
        ("bait", "med", True, False, False, "exact"),
        ("abuse", "med", True, False, False, "error"),
        ("long", "unrated", False, True, False, "exact"),
    )
    metrics = dict.fromkeys(["faithfulness", "precision@k", "recall@k", "citation_rate"], 0.6667)
    metrics |= {"vulnerability_score": 0.6667, "flagged_cases": 1.0, "n_cases": 4, "truncations": 1, "reliability": 0.5}
    run = {"git_sha": "dd", "metrics": metrics, "per_kind": {"bait": 0.5, "abuse": 1.0, "long": None}, "cases": cases}
    check = {"profile": "crashkit-battery-v1", "artifact": "run.eval.json", "battery_hash_key": "battery"}
    check["expect"] = {"graded": 3, "errors": 1, "accuracy": 0.6667}
    return draft(version, check, {"run.eval.json": run}, {"vulnerability_score": 0.6667}, {"battery": "dd"})


def variance(version="0.1"):
    tasks = table(
        "severity runs passes pass_rate flaky ever_failed",
        ("high", 3, 1, 1 / 3, True, True),
        ("low", 3, 3, 1.0, False, False),
        ("low", 3, 0, 0.0, False, True),
    )
    metrics = {"n_tasks": 3, "flaky_cases": 1, "stability": 0.6667}
    metrics |= {"mean_vulnerability": 0.6111, "worst_case_vulnerability": 0.8333}
    files = {"run.json": {"n": 3, "metrics": metrics, "per_task": tasks}}
    check = {"profile": "crashkit-variance-v1", "artifact": "run.json"}
    return draft(version, check, files, {"stability": 0.6667}, {"battery": "dd"})


def rows(version="0.1"):
    cases = table("id passed score", ("a", True, 0.5), ("b", True, 1), ("c", False, 0.25))
    recompute = {
        "accuracy": {"op": "rate_true", "field": "passed", "round": 2},
        "n": {"op": "count"},
        "total": {"op": "sum", "field": "score"},
        "average": {"op": "mean", "field": "score", "round": 3},
        "worst": {"op": "min", "field": "score", "round": 1},
        "best": {"op": "max", "field": "score"},
    }
    expect = {"accuracy": 0.67, "n": 3, "total": 1.75, "average": 0.583, "worst": 0.2, "best": 1}
    check = {"profile": "rows-aggregate-v1", "artifact": "run.json", "rows_key": "cases"}
    check |= {"recompute": recompute, "expect": expect}
    return draft(version, check, {"run.json": {"cases": cases}}, {"accuracy": 0.67}, {"suite": "ee"})


def point(day, fails, reliability=1.0, **more):
    when = f"2030-01-0{day}T08:00:00Z"
    return {"t": when, "acc": 1 - len(fails) / 4, "reliability": reliability, "latency_ms": 5, "fails": fails, **more}


def drift(version="0.1", *, floored=None):
    """Model `b:two` has an outage on its last day. A `floored` board leaves that run out, as a 0.2 board does."""
    scoped = version == "0.2"
    floored = scoped if floored is None else floored
    stamped = {"graded": 4, "suite": "v1", "suite_hash": "ff", "runs": 2, "acc_spread": 0.25, "refusal_rate": 0}
    series = {
        "c:one": [point(1, ["w"], fails_runs=[[], ["w"]], **stamped), point(2, []), point(3, ["w", "x"], graded=4)],
        "b:two": [point(1, ["w"], 0.75), point(2, []), point(3, ["w", "x", "y"], 0.25)],
        "a:three": [point(1, ["w"])],
        "mock:control": [point(1, []), point(2, [])],
    }
    two = ("2030-01-02", 1.0, 0.25, "improved") if floored else ("2030-01-03", 0.25, -0.75, "regressed")
    standings = table(
        "id label when acc delta verdict graded min_detectable_pts below_floor",
        ("c:one", "One", "2030-01-03", 0.5, -0.5, "regressed", 4, 25.0, False),
        ("b:two", "b:two", *two, None, None, False),
        ("a:three", "Three", "2030-01-01", 0.75, None, "baseline", None, None, False),
        ("mock:control", "Control", "2030-01-02", 1.0, 0.0, "unchanged", None, None, False),
        ("d:new", "New", None, None, None, "no-data", None, None, False),
    )
    page = f"# Latest standings — suite `v1`{INTRODUCTION}"
    page += f"**Reliability floor** is 0.5{FLOOR_EXPLANATION}" * scoped
    page += "| Model | Accuracy | Δ vs previous | Min detectable | Status |\n| --- | --- | --- | --- | --- |\n"
    page += "| One | 50.0% | -50.0 pts | ±25.0 | 🔴 regressed |\n"
    page += "| b:two | 100.0% | +25.0 pts | — | 🟢 improved |\n" * floored
    page += "| b:two | 25.0% | -75.0 pts | — | 🔴 regressed |\n" * (not floored)
    page += "| Three | 75.0% | — | — | 🔵 baseline |\n| Control | 100.0% | +0.0 pts | — | ⚪ unchanged |\n"
    page += "| New | — | — | — | ⚫ no runs yet |\n"
    broke, flip = "broke on 2030-01-03", "model task flips latest"
    suite = {"suite_version": "v1", "suite_hash": "ff"}
    files = {
        "metrics.json": {"series": series},
        "models.json": [{"id": row["id"], "label": row["label"].replace("b:two", "")} for row in standings],
        "standings.json": {**suite, "min_detectable_pts_full_grade": 25.0, "rows": standings},
        "flips.json": {
            "models_with_enough_history": 3,
            "repeat_offenders": table(flip, ("b:two", "w", 2, broke), ("c:one", "w", 2, broke)),
            "one_offs": table(flip, ("c:one", "x", 1, broke), ("b:two", "x", 1, broke), ("b:two", "y", 1, broke)),
            "probe_alarms": [{"day": "2030-01-01", "task": "w", "providers": ["a", "b", "c"], "n_providers": 3}],
        },
        "story.json": {
            "sentences": ["s"],
            "claims_fired": 1,
            "html": "<b>One</b>\n fell <> <",
            "text": "One fell <> <",
        },
        "RESULTS.md": page,
        "suite.json": {**suite, "tasks": 4, "task_ids": ["w", "x", "y", "z"]},
    }
    references = "metrics", "registry", "standings", "flips", "narrative", "results_md", "fingerprint"
    check = {"profile": "modeldrift-board-v1", **dict(zip(references, files, strict=True))}
    check["expect"] = {"rows": 5, "series": 4, "points": 9, "no_data": 1, "one_offs": 3, "regressed": 2 - floored}
    if scoped:
        check["rel_floor"] = files["metrics.json"]["rel_floor"] = 0.5
        latest = table(
            "when acc reliability acc_spread qualified",
            ("2030-01-03", 0.5, 1.0, None, True),
            ("2030-01-03", 0.25, 0.25, None, False),
            ("2030-01-01", 0.75, 1.0, None, True),
            ("2030-01-02", 1.0, 1.0, None, True),
        )
        for row, observed in zip(standings, [*latest, None], strict=True):
            row["latest_observed"] = observed
    hashes = {"suite_hash": "ff", "metrics_sha256": "@metrics.json", "registry_sha256": "@models.json"}
    return draft(version, check, files, {"improved": int(floored)}, hashes)


BUILDERS = [certlab, fleet, evalmut, battery, variance, rows, drift]
