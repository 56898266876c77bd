import pytest
from publishing import assert_mismatch, bundled, edit, only_row, published, underived, verified


def result(test, prompt, checks):
    """With no checks, the provider failed."""
    row = {"testIdx": test, "promptIdx": prompt, "success": bool(checks) and all(checks), "latencyMs": 10}
    if not checks:
        return row | {"score": 0, "failureReason": 2, "error": "down"}
    graded = {"gradingResult": {"componentResults": [{"pass": check} for check in checks]}}
    used = {"response": {"tokenUsage": {"total": 7}}, "cost": 0.1}
    return row | graded | used | {"score": sum(checks) / len(checks), "failureReason": int(not all(checks))}


def metrics(*values):
    keys = "testPassCount testFailCount testErrorCount assertPassCount assertFailCount score cost totalLatencyMs"
    return {"metrics": dict(zip(keys.split(), values, strict=True))}


def version_3():
    rows = [result(0, 0, [True, True]), result(1, 0, [True, False]), result(0, 1, []), result(1, 1, [])]
    prompts = [metrics(1, 1, 0, 3, 1, 1.5, 0.2, 20), metrics(0, 0, 2, 0, 0, 0, 0, 20), metrics(*[0] * 8)]
    prompts[0]["metrics"]["namedScores"] = {"tone": 1}
    stats = {"successes": 1, "failures": 1, "errors": 2, "tokenUsage": {"total": 14}, "durationMs": 5}
    return {"results": {"version": 3, "results": rows, "prompts": prompts, "stats": stats}}


def test_version_3_with_errors_and_an_unused_prompt(tmp_path):
    report = verified(tmp_path / "p", {"out.json": version_3()})
    assert report.claim.statement == "1 of 4 tests passed."
    assert underived(report) == {"durationms", "namedscores"}
    edit(tmp_path / "p/out.json", '"score": 0.5', '"score": 0.75')
    assert_mismatch(bundled(tmp_path / "p"))


@pytest.mark.parametrize("prompt", [0, 1, 2])
@pytest.mark.parametrize("key", ["testPassCount", "assertPassCount", "cost"])
def test_a_number_that_is_wrong_before_init_is_not_dropped(tmp_path, prompt, key):
    document = version_3()
    document["results"]["prompts"][prompt]["metrics"][key] += 1
    assert_mismatch(published(tmp_path / "p", {"out.json": document}))


@pytest.mark.parametrize("is_wrapped", [True, False])
def test_version_2_takes_each_prompts_rows_from_its_table(tmp_path, is_wrapped):
    body = [
        {"outputs": [{"pass": True, "score": 1}, {"pass": passed, "score": int(passed)}]} for passed in (True, False)
    ]
    prompts = [{"metrics": {"testPassCount": n, "testFailCount": 2 - n, "score": n}} for n in (2, 1)]
    summary = {
        "version": 2,
        "results": [{"success": cell["pass"]} for line in body for cell in line["outputs"]],
        "stats": {"successes": 3, "failures": 1, "tokenUsage": {"total": 99}},
        "table": {"head": {"prompts": prompts}, "body": body},
    }
    report = verified(tmp_path / "p", {"out.json": {"results": summary} if is_wrapped else summary})
    assert only_row(report, "totals")["failures"] == 1
    assert underived(report) == {"tokenusage_total"}
    edit(tmp_path / "p/out.json", '"pass": false', '"pass": true')
    assert_mismatch(bundled(tmp_path / "p"))


def test_several_outputs(tmp_path):
    report = verified(tmp_path / "p", {"out-old.json": version_3(), "out-new.json": version_3()})
    assert report.claim.statement == "new: 1 of 4 tests passed. old: 1 of 4 tests passed."
