"""Run by the harnesses' own Python: writes Inspect logs of its mock model, each to a folder of `argv[1]`."""

import sys

from inspect_ai import Epochs, Task, eval  # noqa: A004
from inspect_ai.dataset import Sample
from inspect_ai.scorer import (
    Score,
    accuracy,
    at_least,
    bootstrap_stderr,
    grouped,
    max_score,
    mean,
    mean_score,
    median_score,
    mode_score,
    pass_at,
    pass_k,
    scorer,
    std,
    stderr,
    var,
)
from inspect_ai.solver import solver


@solver
def flaky():
    async def solve(state, _generate):
        if state.metadata["n"] == 5 or (state.metadata["n"], state.epoch) == (3, 2):
            raise RuntimeError("The provider is down.")
        return state

    return solve


@scorer(metrics=[accuracy(), stderr(), bootstrap_stderr(), grouped(accuracy(), "kind"), grouped(stderr(), "kind")])
def grade():
    async def score(state, _target):
        return Score(value="C" if (state.metadata["n"] * state.epoch) % 3 else "I")

    return score


@scorer(metrics={"*": [mean(), std(), var()]})
def rubric():
    async def score(state, _target):
        n = state.metadata["n"]
        return Score(value={"style": float("nan") if n == 2 else (n + state.epoch) % 5 / 4, "safe": n % 2 == 0})

    return score


def run(folder, id_of, epochs=1, *, fail_on_error=False, **options):
    samples = [Sample("?", id=id_of(n), metadata={"n": n, "kind": "ab"[n % 2]}) for n in range(1, 9)]
    task = Task(samples, solver=flaky(), scorer=[grade(), rubric()], epochs=epochs, fail_on_error=fail_on_error)
    eval(task, model="mockllm/model", log_dir=f"{sys.argv[1]}/{folder}", display="none", **options)


reducers = [mean_score(), median_score(), max_score(), mode_score(), at_least(2), pass_at(2), pass_k(2)]
run("reducers", "q/{}".format, Epochs(4, reducers))
run("epochs", int, 3, log_format="json")
run("unreduced", int, Epochs(2, []))
run("limited", int, limit=3)
run("failed", int, fail_on_error=True, max_samples=1)
