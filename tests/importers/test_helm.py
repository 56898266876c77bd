import math

import pytest
from publishing import about, assert_mismatch, published, underived, verified

TYPOS = {"name": "typos", "robustness": True, "fairness": False, "computed_on": "perturbed", "prob": 0.05}
WORST = {"name": "robustness", "robustness": True, "fairness": False, "computed_on": "worst"}
RUN = "runs/v1/qa:subject=law,model=org_m"


def stat(name, values, perturbation=None):
    named = {"name": name, "split": "test"} | ({"perturbation": perturbation} if perturbation else {})
    measured = {"mean": sum(values) / len(values), "min": min(values)} if values else {}
    return {"name": named, "count": len(values), "sum": sum(values)} | measured


def run(folder=RUN):
    """Two trials of two instances, of which the first is also perturbed."""
    rows = []
    for trial, (first, second, perturbed) in enumerate([(1, 0, 0), (1, 1, 1)]):
        for id_, score, tokens in (("a", first, [2]), ("b", second, [1, 5])):
            stats = [stat("exact_match", [score]), stat("logprob", [-4]), stat("num_perplexity_tokens", tokens)]
            rows.append({"instance_id": id_, "train_trial_index": trial, "stats": [*stats, stat("co2", [])]})
        rows.append(
            {"instance_id": "a", "train_trial_index": trial, "stats": [stat("exact_match", [perturbed], TYPOS)]}
        )
    summary = [
        stat("exact_match", [0.5, 1]),
        stat("exact_match", [0, 1], TYPOS),
        stat("exact_match", [0, 1], WORST),
        stat("perplexity", [math.e] * 2),
        stat("num_instances", [2, 2]),
        stat("num_instances", [1, 1], TYPOS),
        stat("logprob", [-4, -4]),
        stat("num_perplexity_tokens", [8 / 3] * 2),
        stat("co2", []),
        stat("ece_10_bin", [0.2, 0.3]),
    ]
    return {f"{folder}/per_instance_stats.json": rows, f"{folder}/stats.json": summary}


def test_trials_and_perturbations(tmp_path):
    report = verified(tmp_path / "p", run() | run("runs/v1/other:model=org_m"))
    assert "qa:subject=law,model=org_m: exact_match is 0.7500 over 2 test instances." in report.claim.statement
    assert [row["perplexity"] for row in report.tables["ratios"] if not row["perturbation_name"]] == [about(math.e)] * 2
    assert sum("ece_10_bin" in line for line in report.not_verified) == 2
    assert underived(report) == {"min", "max", "variance", "stddev", "sum_squared"}


@pytest.mark.parametrize("entry", range(8))
def test_a_mean_that_is_wrong_before_init_is_not_dropped(tmp_path, entry):
    files = run()
    files[f"{RUN}/stats.json"][entry]["mean"] += 0.1
    assert_mismatch(published(tmp_path / "p", files))


@pytest.mark.parametrize("field", ["mean", "sum", "min"])
def test_a_changed_instance_is_refused(tmp_path, field):
    files = run()
    files[f"{RUN}/per_instance_stats.json"][1]["stats"][0][field] = 1
    assert_mismatch(published(tmp_path / "p", files))


def test_a_statistic_that_helm_left_out_of_its_summary_is_excluded_by_name(tmp_path):
    files = run(".")
    files["./per_instance_stats.json"][0]["stats"].append(stat("rouge", [0.5]))
    assert verified(tmp_path / "p", files).ledger.tables["stats_reported"].excluded == 1
