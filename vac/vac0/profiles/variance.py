"""`crashkit-variance-v1`: how steadily each task passes over repeated runs."""

from typing import NamedTuple

from vac.vac0.check import Check, Outcome, as_required_object, require_some, severity_weight, wrong_shape
from vac.vac0.sums import plain_sum
from vac.vac0.values import Object, equal, is_number, show


class _Task(NamedTuple):
    runs: int
    failures: int
    weight: int


def run(check: Check) -> Outcome:
    path, document = check.spec["artifact"], check.document("artifact")
    rows = check.rows(document.get("per_task"), f"{path} per_task")
    tasks = [_task(check, row, f"{path} per_task[{at}]") for at, row in enumerate(rows)]
    weight = sum(task.weight for task in tasks)
    require_some(weight, path, "task with a severity above `none`")
    metrics = as_required_object(document.get("metrics"), f"{path} metrics")
    flaky = sum(0 < task.failures < task.runs for task in tasks)
    quantities = {
        "n_tasks": len(tasks),
        "flaky_cases": flaky,
        "stability": round((len(tasks) - flaky) / len(tasks), 4),
        "mean_vulnerability": round(plain_sum(task.weight * task.failures / task.runs for task in tasks) / weight, 4),
        "worst_case_vulnerability": round(sum(task.weight for task in tasks if task.failures) / weight, 4),
    }
    check.compare("vac0-variance-metric", f"{path} metrics", metrics, quantities)
    if odd := [task.runs for task in tasks if not equal(task.runs, document.get("n"))]:
        message = f"It is {show(document.get('n'))}, but a task has {show(odd[0])} runs."
        check.refuse("vac0-variance-runs", f"{path} n", message)
    outcome = Outcome(quantities)
    if check.spec.get("expect") not in (None, {}):
        check.expect(outcome)
    return outcome


def _task(check: Check, row: Object, where: str) -> _Task:
    runs, passes = row.get("runs"), row.get("passes")
    if type(runs) is not int or runs < 1:
        raise wrong_shape(f"{where} runs", "an integer above 0", runs)
    if type(passes) is not int or not 0 <= passes <= runs:
        raise wrong_shape(f"{where} passes", "an integer from 0 to `runs`", passes)
    task = _Task(runs, runs - passes, severity_weight(row, where))
    declared = row | {"pass_rate": round(rate, 4)} if is_number(rate := row.get("pass_rate")) else row
    derived = {"pass_rate": round(passes / runs, 4), "flaky": 0 < passes < runs, "ever_failed": passes < runs}
    check.compare("vac0-variance-row", where, declared, derived, "`runs` and `passes` give")
    return task
