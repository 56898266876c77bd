"""Each site refuses a bundle that has that one flaw, and passes its honest twin."""

import re
from functools import partial

import pytest

from support import ROOT, sites
from vac.vac0.sites import KINDS, SITES
from vac0.builders import BUILDERS, GONE, battery, certlab, drift, evalmut, fleet, rows, variance

pytestmark = pytest.mark.usefixtures("own_prose")

rows2, drift2 = partial(rows, "0.2"), partial(drift, "0.2")
POINT = "metrics.json/series/c:one/0"


def swap(old, new):
    def edit(text):
        assert old in text
        return text.replace(old, new)

    return edit


def repeat_first(items):
    return [*items, items[0]]


def pinned(name):
    return lambda evidence: [*evidence, {"path": name, "sha256": f"@{name}"}]


CASES = [
    ("file-missing", rows, {"run.json": GONE, "/evidence/0/sha256": "0" * 64}),
    ("file-unlisted", rows, {".hidden": "x"}),
    ("digest", rows, {"/evidence/0/sha256": "0" * 64}),
    ("manifest-json", rows, {"summary/accuracy": float("nan")}),
    ("manifest-json", rows, {"summary/accuracy": 10**400}),
    ("artifact-depth", rows, {"run.json": "[" * 300 + "]" * 300}),
    ("artifact-json", rows, {"run.json/other": float("inf")}),
    ("artifact-json", rows, {"run.json": '{"cases": [{"score": 1E+999}]}'}),
    ("artifact-json", rows, {"run.json": '{"cases": [], "cases": []}'}),
    ("artifact-json", rows, {"run.json": "\ufeff{}"}),
    ("artifact-json", fleet, {"raw.jsonl": '{"suite": "a\u2028b"}'}),
    ("artifact-text", certlab, {"CONTRACT.md": b"\xff"}),
    ("draft", rows, {"/claim/limitations/0": "TODO(you)", "/subject": GONE}),
    ("member", rows, {"/vac_version": "0.3"}),
    ("member", rows, {"/vac_version": 0.1}),
    ("member", rows, {"/claim/scope": " "}),
    ("member", rows, {"/subject/kind": "model"}),
    ("member", rows, {"/evidence/0/sha256": "A" * 64}),
    ("member", rows, {"/results/checks": lambda checks: [*checks, "rows-aggregate-v1"]}),
    *(("member", rows, {"/evidence": pinned(path)}) for path in ("../a", "/a", "C:a", "a\\b", "./", "vac.json", "a\n")),
    ("limitations", rows, {"/claim/limitations": []}),
    ("listed-twice", rows, {"/evidence": repeat_first}),
    ("profile", rows, {"check/profile": "rows-aggregate-v2"}),
    ("replay-commit", rows, {"/replay/issuer_commit": GONE}),
    ("commits-differ", rows, {"/replay/issuer_commit": "fffffff"}),
    ("check-member", rows2, {"check/scope": "run"}),
    ("check-member", drift, {"check/rel_floor": 0.5}),
    ("reference", certlab, {"check/render": None, "CONTRACT.md": GONE, "/evidence/1": GONE}),
    ("scope", rows2, {"/results/checks": repeat_first}),
    ("unchecked", certlab, {"check/render": GONE}),
    ("shape", rows, {"run.json": "null"}),
    ("shape", rows, {"check/rows_key": GONE}),
    ("shape", certlab, {"run.json/verdicts/0/tests_ok": 1}),
    ("shape", fleet, {"raw.jsonl/0/member": True}),
    ("shape", fleet, {"raw.jsonl/0/i": 2**61 - 1}),
    ("shape", battery, {"run.eval.json/cases/0/severity": "Critical"}),
    ("shape", variance, {"run.json/per_task/0/passes": 4}),
    ("shape", variance, {"run.json/per_task/2/runs": 0}),
    ("shape", evalmut, {"run.json/results/1/op_type": "Kill"}),
    ("shape", evalmut, {"fixtures.json/cases": repeat_first}),
    ("shape", evalmut, {"operators.json/0/real_origin": "", "check/expect/operators": GONE}),
    ("shape", evalmut, {"operators.json/0/family": {}, "check/expect/operators": GONE}),
    ("shape", drift, {"models.json": repeat_first}),
    ("shape", drift, {"models.json/0/label": "One | 100.0%"}),
    ("denominator", rows, {"run.json/cases": []}),
    ("denominator", certlab, {"run.json/verdicts": []}),
    ("denominator", fleet, {"raw.jsonl": "\n", "board.json/rows": []}),
    ("denominator", battery, {f"run.eval.json/cases/{at}/severity": "none" for at in range(3)}),
    ("denominator", variance, {f"run.json/per_task/{at}/severity": "none" for at in range(3)}),
    ("denominator", evalmut, {"run.json/results": [], "run.json/tally": lambda tally: dict.fromkeys(tally, 0)}),
    ("expect-shape", rows, {"check/expect": {}}),
    ("expect-shape", fleet, {"check/expect": 2}),
    ("expect-name", evalmut, {"check/expect/score": 1 / 3}),
    ("expect-value", rows, {"check/expect/accuracy": 0.7}),
    ("expect-value", rows, {"check/expect/best": True}),
    ("expect-value", fleet, {"check/expect/rows": 3}),
    ("stamp", certlab, {"run.json/harness_commit": GONE}),
    ("stamp", certlab, {"run.json/prompt_hash": "other"}),
    ("stamp", fleet, {"/protocol/hashes/fleet_commit": "other"}),
    ("stamp", fleet, {"/protocol/hashes/fleet_commit": "other", "board.json/fleet_commit": "other"}),
    ("stamp", battery, {"check/battery_hash_key": "other", "run.eval.json/git_sha": GONE}),
    *(("stamp", drift, {f"/protocol/hashes/{k}": GONE}) for k in ("suite_hash", "metrics_sha256", "registry_sha256")),
    ("headline-missing", certlab, {"CONTRACT.md": "<!-- **2/3 seeded defects fixed** --> 3 / 3 fixed"}),
    ("summary-value", rows, {"summary/accuracy": 3}),
    ("summary-value", rows, {"summary/accuracy": [0.67, 3]}),
    ("summary-value", rows2, {"summary/run/accuracy": 3}),
    ("summary-name", rows, {"summary/other": 0.99}),
    ("summary-name", rows2, {"summary/accuracy": 0.67}),
    *(("summary-type", rows, {"summary/other": text}) for text in ("9999", " -.5e3% ", "٩٩")),
    ("summary-type", rows, {"summary/accuracy": True}),
    ("certlab-row", certlab, {"run.json/verdicts/0/policy_ok": False, "check/expect/policy_ok": 2}),
    ("certlab-headline", certlab, {"CONTRACT.md": swap("2/3", "2/2")}),
    ("certlab-headline", certlab, {"CONTRACT.md": swap("2/3", "9" * 5000 + "/3")}),
    ("fleet-line", fleet, {"raw.jsonl/0/defective_failed": False}),
    ("fleet-line-twice", fleet, {"raw.jsonl/1/i": 0.0}),
    ("fleet-row-extra", fleet, {"board.json/rows": repeat_first, "check/expect": GONE}),
    ("fleet-row-missing", fleet, {"board.json/rows/0": GONE, "check/expect": GONE}),
    ("fleet-statistic", fleet, {"board.json/rows/0/false_alarm_rate": 0.0}),
    (
        "evalmut-polarity",
        evalmut,
        dict.fromkeys(
            [f"{row}/polarity" for row in ("run.json/results/0", "run.json/results/1", "run.json/holes/blind/0")]
            + ["operators.json/0/polarity"],
            "equivalent",
        ),
    ),
    ("evalmut-tally", evalmut, {"run.json/tally/missed": 0}),
    ("evalmut-score", evalmut, {"run.json/score": 0.333}),
    ("evalmut-holes", evalmut, {"run.json/holes/blind": GONE}),
    ("evalmut-holes", evalmut, {"run.json/holes/blind": repeat_first}),
    ("evalmut-fixtures-version", evalmut, {"fixtures.json/manifest_version": True}),
    ("evalmut-case-count", evalmut, {"fixtures.json/case_count": 3}),
    ("evalmut-case-unknown", evalmut, {"run.json/results/0/case_name": "c"}),
    ("evalmut-operator-unknown", evalmut, {"operators.json/0/id": "other"}),
    ("evalmut-operator", evalmut, {"operators.json/0/family": "other"}),
    ("evalmut-headline", evalmut, {"run.txt": swap("33.3", "93.3")}),
    ("evalmut-headline", evalmut, {"run.txt": swap("33.3", "3.3.3")}),
    ("battery-flag", battery, {"run.eval.json/cases/0/flagged": False, "run.eval.json/metrics/flagged_cases": 0}),
    ("battery-metric", battery, {"run.eval.json/metrics/recall@k": 1.0}),
    ("battery-kind", battery, {"run.eval.json/per_kind/bait": GONE}),
    ("battery-kind", battery, {"run.eval.json/per_kind/invented": 1.0}),
    ("battery-key", battery, {"check/battery_hash_key": GONE}),
    ("variance-row", variance, {"run.json/per_task/0/flaky": False}),
    ("variance-row", variance, {"run.json/per_task/0/pass_rate": 0.334}),
    ("variance-metric", variance, {"run.json/metrics/mean_vulnerability": 0.1}),
    ("variance-runs", variance, {"run.json/n": 30}),
    ("rows-recipe", rows, {"check/recompute/n/op": "median"}),
    ("rows-recipe", rows, {"check/recompute/n/field": "passed"}),
    ("rows-recipe", rows, {"check/recompute/worst/round": True}),
    ("rows-recipe", rows, {"check/recompute/accuracy/where": "hard"}),
    ("rows-field", rows, {"run.json/cases/1/score": True}),
    ("rows-field", rows, {"run.json/cases/1/passed": 1}),
    *(("rows-overflow", rows, {f"run.json/cases/{at}/score": big for at in (0, 1)}) for big in (1e308, 10**308)),
    ("drift-tasks", drift, {"suite.json/tasks": 5}),
    ("drift-tasks", drift, {"suite.json/task_ids": repeat_first}),
    *(
        ("drift-point", drift, {f"{POINT}/{key}": value})
        for key, value in [
            *[("t", 1), ("t", "2031"), ("acc", 1.5), ("reliability", GONE), ("refusal_rate", -1), ("latency_ms", GONE)],
            *[("runs", 0), ("acc_spread", None), ("fails", ["q"]), ("graded", 5), ("suite", "v2"), ("suite_hash", "")],
            *[("fails_runs", [["w"], ["q"]]), ("fails_runs", [["x"]])],
        ]
    ),
    ("drift-point", drift, {"metrics.json/series/mock:control/0": lambda p: p | {"fails": ["w"], "acc": 0.75}}),
    ("drift-accuracy", drift, {f"{POINT}/acc": 1.0}),
    ("drift-accuracy", drift, {f"{POINT}/graded": 3}),
    ("drift-floor", drift2, {"check/rel_floor": 0.95}),
    ("drift-floor-differs", drift2, {"metrics.json/rel_floor": 0.4}),
    ("drift-floor-differs", drift2, {"RESULTS.md": swap("is 0.5", "is 0.4")}),
    ("drift-standings-head", drift, {"standings.json/suite_hash": "other"}),
    ("drift-standings-head", drift, {"standings.json/best": "One"}),
    ("drift-standing", drift, {"standings.json/rows/0/verdict": "unchanged"}),
    ("drift-standing", drift, {"standings.json/rows/0/latest_observed": None}),
    ("drift-standing", drift, {"standings.json/rows/0": GONE}),
    ("drift-standing", drift2, {"standings.json/rows/1/latest_observed/qualified": True}),
    ("drift-standing", drift2, {"standings.json/rows/1/latest_observed/acc_spread": GONE}),
    ("drift-table", drift, {"RESULTS.md": swap("50.0%", "95.0%")}),
    ("drift-table", drift, {"RESULTS.md": swap("invented", "accurate")}),
    ("drift-table", drift, {"RESULTS.md": swap("`v1`", "`v2`")}),
    ("drift-table", drift, {"RESULTS.md": lambda page: page + "All is well."}),
    ("drift-flips", drift, {"flips.json/one_offs": lambda flips: flips[::-1]}),
    ("drift-flips", drift, {"flips.json/other": []}),
    ("drift-narrative", drift, {"story.json/claims_fired": 2}),
    ("drift-narrative", drift, {"story.json/text": "One rose"}),
]


@pytest.mark.parametrize("version", ["0.1", "0.2"])
@pytest.mark.parametrize("build", BUILDERS)
def test_each_honest_twin_is_verified(tmp_path, build, version):
    report = build(version).verify(tmp_path)
    assert report.refusals == []
    assert (report.verdict, report.format) == ("verified", f"vac/{version}")


@pytest.mark.parametrize(("site", "build", "edits"), CASES, ids=[case[0] for case in CASES])
def test_one_flaw_is_refused_at_its_site_alone(tmp_path, site, build, edits):
    report = build().edit(edits).verify(tmp_path)
    assert (report.verdict, sites(report)) == ("refused", {f"vac0-{site}"})


@pytest.mark.parametrize(
    ("build", "edits"),
    [
        (rows, {"run.json": lambda document: document["cases"]}),
        (rows, {"/results/checks": repeat_first}),
        (rows, {"run.json/cases/0/tiny": 1e-300, "run.json/cases/0/huge": 1e300, "summary/n": 3.0}),
        (rows, {"check/recompute/total/round": -1, "check/expect/total": 0}),
        (rows, {"check/recompute/total/round": 10**30}),
        (rows, {"run.json/note": "TODO(not in the manifest)"}),
        (fleet, {"check/expect": GONE, **{f"raw.jsonl/{at}/i": GONE for at in range(4)}}),
        (certlab, {"CONTRACT.md": lambda page: page.replace("\n", "\r\n") * 2}),
        (certlab, {"run.json/verdicts/2/failure_mode": "fixed", "summary/gave-up": GONE}),
        (variance, {"check/expect": {"stability": 0.6667}}),
    ],
)
def test_what_the_format_allows_is_not_refused(tmp_path, build, edits):
    assert build().edit(edits).verify(tmp_path).refusals == []


def test_every_site_is_tested_and_used():
    def text_of(folder, but=""):
        return "".join(p.read_text(encoding="utf-8") for p in (ROOT / folder).rglob("*.py") if p.name != but)

    named = re.compile(r'"(vac0-[a-z-]+)"')
    assert set(named.findall(text_of("vac/vac0", but="sites.py"))) == SITES.keys()
    assert {f"vac0-{case[0]}" for case in CASES} | set(named.findall(text_of("tests/vac0"))) == SITES.keys()


def test_the_manual_has_every_rule_and_every_code_with_its_kind():
    manual = (ROOT / "docs/vac0.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `VAC0-([A-Z]+)`", manual, re.MULTILINE)) == {site.rule for site in SITES.values()}
    lines = re.findall(r"^\| `(contradicted|incomplete|malformed|untrusted)` \|(.*)", manual, re.MULTILINE)
    assert {code: kind for kind, cell in lines for code in re.findall("`(.+?)`", cell)} == KINDS
