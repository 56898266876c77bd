"""Fifteen edits that the format's own rules accept. Each is refused, or is listed as not verified."""

import pytest

from support import sites
from vac0.builders import GONE, battery, certlab, drift, evalmut, fleet, rows, variance, verify

pytestmark = pytest.mark.usefixtures("own_prose")


def notes(report):
    assert report.refusals == []
    return "\n".join(report.not_verified)


def test_1_a_missed_outcome_in_another_case(tmp_path):
    edits = {"run.json/results/1/outcome": "Missed", "run.json/tally/missed": 0, "run.json/holes/blind": []}
    edits |= {"run.json/score": 0.5, "summary/score": 0.5, "check/expect": {"score_3": 0.5}}
    edits |= {"run.txt": "mutation score 50.0% (1 caught / 2 applied; 1 n/a)"}
    assert sites(evalmut().edit(edits).verify(tmp_path)) == {"vac0-shape"}


def test_2_a_battery_with_no_cases(tmp_path):
    edits = {"run.eval.json/cases": [], "run.eval.json/per_kind": {}, "summary/vulnerability_score": 0}
    edits |= {"run.eval.json/metrics": lambda metrics: dict.fromkeys(metrics, 0), "check/expect": {"cases": 0}}
    assert sites(battery().edit(edits).verify(tmp_path)) == {"vac0-denominator"}


def test_3_a_file_that_a_check_names_but_never_reads(tmp_path):
    report = rows().attach("boast.md", "100%").set("check/note", "boast.md").verify(tmp_path)
    assert sites(report) == {"vac0-check-member", "vac0-unchecked"}


def test_4_numbers_in_prose_and_in_summary_strings(tmp_path):
    edits = {"/claim/capability": "It fixed 600/600.", "summary/all": "600/600", "summary/many": "9,999"}
    listed = notes(certlab().edit(edits).verify(tmp_path))
    assert '`claim.capability` says "600/600"' in listed
    assert 'all = "600/600", many = "9,999"' in listed
    assert "Numerals" not in notes(certlab().verify(tmp_path))


def test_5_a_summary_key_twice(tmp_path):
    manifest = rows().write(tmp_path) / "vac.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"summary": {', b'"summary": {"accuracy": 0.99, '))
    (refusal,) = verify(tmp_path).refusals
    assert refusal.code == "invalid-json"
    assert "accuracy" in refusal.message


def test_6_the_true_headline_hidden_above_a_false_one(tmp_path):
    page = "<!-- **2/3 seeded defects fixed** -->\n**3/3 seeded defects fixed**\n"
    (refusal,) = certlab().set("CONTRACT.md", page).verify(tmp_path).refusals
    assert (refusal.site, refusal.where) == ("vac0-certlab-headline", "CONTRACT.md:2 fixed")


def test_7_fixed_although_the_tests_fail(tmp_path):
    edits = {"run.json/verdicts/2/fixed": True, "check/expect/fixed": 3, "summary/fixed": 3}
    report = certlab().edit(edits | {"CONTRACT.md": "**3/3 seeded defects fixed**"}).verify(tmp_path)
    assert sites(report) == {"vac0-certlab-row"}


@pytest.mark.parametrize(("build", "stamp"), [(certlab, "taskset_hash"), (fleet, "fleet_commit")])
def test_8_stamps_left_out_of_the_manifest(tmp_path, build, stamp):
    assert stamp not in notes(build().verify(tmp_path))
    assert f"has no `{stamp}`" in notes(build().set("/protocol/hashes", {"other": "x"}).verify(tmp_path))


def test_9_replay_commands_that_do_nothing(tmp_path):
    report = rows().set("/replay/commands", ["true"]).verify(tmp_path)
    assert "replay commands were not run" in notes(report)
    assert report.claim.replay == ["true"]


def test_10_an_accuracy_that_is_a_maximum(tmp_path):
    edits = {"check/recompute/accuracy": {"op": "max", "field": "score"}, "check/expect/accuracy": 1}
    report = rows().edit(edits | {"summary/accuracy": 1}).verify(tmp_path)
    assert "accuracy = max(score)" in notes(report)
    assert {"name": "accuracy", "formula": "max(score)", "unrounded": 1, "value": 1} in report.tables["run.formulas"]


def test_11_rounding_to_no_places(tmp_path):
    edits = {"check/recompute/accuracy/round": 0, "check/expect/accuracy": 1, "summary/accuracy": 1}
    assert "accuracy from 0.6666666666666666 to 1.0" in notes(rows().edit(edits).verify(tmp_path))


@pytest.mark.parametrize(("edit", "accuracy"), [(lambda c: c[:2], 1), (lambda c: c + c[:1] * 97, 0.99)])
def test_12_a_row_dropped_or_repeated(tmp_path, edit, accuracy):
    edits = {"run.json/cases": edit, "check/expect": {"accuracy": accuracy}, "summary/accuracy": accuracy}
    assert "none were dropped or repeated" in notes(rows().edit(edits).verify(tmp_path))


def test_13_the_best_members_rate_as_the_rate(tmp_path):
    assert "Several values" not in notes(fleet("0.2").verify(tmp_path))
    listed = notes(fleet("0.2").set("summary/board/member_detection_rate", 1.0).verify(tmp_path))
    assert "board.member_detection_rate = 1.0. Several values" in listed


def test_14_a_false_expectation_of_a_variance_check(tmp_path):
    assert sites(variance().set("check/expect", {"stability": 9999}).verify(tmp_path)) == {"vac0-expect-value"}


def test_15_a_narrative_that_says_anything(tmp_path):
    report = drift().edit({"story.json/html": "All perfect.", "story.json/text": "All perfect."}).verify(tmp_path)
    assert "narrative in story.json says is not compared" in notes(report)


def test_a_number_that_passes_only_by_the_fallback_is_listed(tmp_path):
    assert "results.summary" not in notes(rows().verify(tmp_path))
    assert "recall = 1.0. No check computes" in notes(rows().set("summary/recall", 1.0).verify(tmp_path))


def test_swapped_arms_are_listed_at_0_1_and_refused_at_0_2(tmp_path):
    def swapped(version):
        bundle = rows(version).attach("other.json", [{}])
        other = {"profile": "rows-aggregate-v1", "artifact": "other.json", "recompute": {"n": {"op": "count"}}}
        bundle.get("vac.json", "results", "checks").append(other | {"expect": {"n": 1}})
        return bundle.set("summary", {"run": {"n": 1}, "other": {"n": 3}}).verify(tmp_path)

    assert "other.n = 3, run.n = 1. Several values" in notes(swapped("0.1"))
    assert [refusal.site for refusal in swapped("0.2").refusals] == ["vac0-summary-value"] * 2


@pytest.mark.parametrize(
    ("build", "edits", "note"),
    [
        (rows, {"/results/accuracy": 1, "/monitor": {}}, "`monitor`, `results.accuracy`, `protocol.hashes.suite`"),
        (battery, {}, "leave out 1 cases"),
        (evalmut, {}, "leaves out 1 rows"),
        (certlab, {}, "labels for rows of run.json: gave-up"),
        (
            drift,
            {},
            "leave out 1 of 9 runs, whose own `reliability` is below 0.5. Among them is the latest run of b:two",
        ),
        (drift, {"metrics.json/series/mock:control/0/fails": None}, "1 of 9 runs list no `fails`"),
        (drift, {"metrics.json/series/e:dropped": [], "check/expect/series": GONE}, "leave out the series e:dropped"),
    ],
)
def test_what_is_left_out_or_unread_is_listed(tmp_path, build, edits, note):
    assert note in notes(build("0.2").edit(edits).verify(tmp_path))
