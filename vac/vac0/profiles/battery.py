"""`crashkit-battery-v1`: one run of a battery of cases, weighted by severity."""

from collections import Counter

from vac.vac0.check import Check, Outcome, as_required_object, require, require_flags, require_some, severity_weight
from vac.vac0.values import Object, is_text, show

_NAMES_FOR_ACCURACY = "faithfulness", "precision@k", "recall@k", "citation_rate"
_NAMESAKES = "vulnerability_score", "flagged_cases", "n_cases", "truncations", "reliability"


def run(check: Check) -> Outcome:
    path, document = check.spec["artifact"], check.document("artifact")
    cases = check.rows(document.get("cases"), f"{path} cases")
    metrics, per_kind = (as_required_object(document.get(key), f"{path} {key}") for key in ("metrics", "per_kind"))
    quantities = _quantities(check, cases, path)
    derived = dict.fromkeys(_NAMES_FOR_ACCURACY, quantities["accuracy"]) | {n: quantities[n] for n in _NAMESAKES}
    check.compare("vac0-battery-metric", f"{path} metrics", metrics, derived)
    graded = Counter(case["kind"] for case in cases if not case["truncated"])
    passed = Counter(case["kind"] for case in cases if not case["truncated"] and case["passed"])
    rates = dict.fromkeys(per_kind) | {kind: round(passed[kind] / count, 4) for kind, count in graded.items()}
    check.compare("vac0-battery-kind", f"{path} per_kind", per_kind, rates)
    if is_text(key := check.spec.get("battery_hash_key")):
        check.stamp(key, document.get("git_sha"), f"{path} git_sha")
    else:
        check.refuse("vac0-battery-key", f"{check.where}.battery_hash_key", f"It must be text, but is {show(key)}.")
    outcome = Outcome(quantities)
    check.expect(outcome)
    if left_out := quantities["truncations"]:
        check.leave_unverified(f"The scores of {path} leave out {left_out:,} cases that it marks `truncated`.")
    return outcome


def _quantities(check: Check, cases: list[Object], path: str) -> dict[str, float]:
    graded = passed = weight = failed_weight = 0
    for at, case in enumerate(cases):
        where = f"{path} cases[{at}]"
        require_flags(case, ("passed", "truncated", "flagged"), where)
        require(case, ("kind",), where, "text", is_text)
        failed = not case["passed"] and not case["truncated"]
        check.compare("vac0-battery-flag", where, case, {"flagged": failed}, "`passed` and `truncated` give")
        if not case["truncated"]:
            its_weight = severity_weight(case, where)
            graded, passed = graded + 1, passed + case["passed"]
            weight, failed_weight = weight + its_weight, failed_weight + its_weight * failed
    require_some(weight, path, "graded case with a severity above `none`")
    errors = sum(case.get("grader") == "error" for case in cases)
    return {
        "cases": len(cases),
        "n_cases": len(cases),
        "graded": graded,
        "truncations": len(cases) - graded,
        "flagged_cases": sum(case["flagged"] for case in cases),
        "errors": errors,
        "accuracy": round(passed / graded, 4),
        "vulnerability_score": round(failed_weight / weight, 4),
        "reliability": round((graded - errors) / len(cases), 4),
    }
