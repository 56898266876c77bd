import io
import json
import math
import zipfile

import pytest
from publishing import about, assert_mismatch, bundled, edit, only_row, published, underived, verified

from support import codes

ERROR = object()


def log(epochs_of, entries, **changes):
    """`epochs_of` gives each id its scores, one to an epoch."""
    samples = [
        {"id": id_, "epoch": epoch, "metadata": {"level": "easy" if place < 2 else "hard"}}
        | ({"error": {"message": "down"}, "scores": {}} if value is ERROR else {"scores": {"s": {"value": value}}})
        for place, (id_, values) in enumerate(epochs_of.items())
        for epoch, value in enumerate(values, 1)
    ]
    spec = {"task": "t", "model": "org/m", "run_id": "r", "dataset": {"samples": len(epochs_of)}}
    results = {"total_samples": len(samples), "completed_samples": sum("error" not in s for s in samples)}
    return {
        "status": "success",
        "eval": spec | {"config": {"epochs": len(samples) // len(epochs_of)}},
        "results": results | {"scores": entries},
        "samples": samples,
    } | changes


def entry(reducer=None, name="s", **values):
    metrics = {key: {"name": key, "value": value} for key, value in values.items()}
    return {"name": name, "scorer": "s", "reducer": reducer, "metrics": metrics}


def as_eval(document, header="header.json"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(header, json.dumps({k: v for k, v in document.items() if k != "samples"}))
        for sample in document["samples"]:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
    return data.getvalue()


@pytest.mark.parametrize("ids", [(1, 2, 3), ("a", "b/c", "d"), (1, "2", "x")])
@pytest.mark.parametrize("suffix", ["json", "eval"])
def test_grades_under_any_kind_of_id(tmp_path, ids, suffix):
    def files(last):
        document = log(dict(zip(ids, [["C"], ["P"], [last]], strict=True)), [entry(accuracy=0.5, std=0.5, var=0.25)])
        return {f"a.{suffix}": as_eval(document) if suffix == "eval" else document}

    assert not underived(verified(tmp_path / "honest", files("I")))
    assert_mismatch(published(tmp_path / "p", files("C")))


EPOCHS = {"a": [1, 0, 0], "b": [1, 1, ERROR], "c": [0, 1, ERROR], "d": [ERROR] * 3}


@pytest.mark.parametrize(
    ("reducer", "expected"),
    [
        (None, 11 / 18),
        ("median", 1 / 2),
        ("max", 1),
        ("min", 1 / 3),
        ("mode", 1 / 3),
        ("at_least_2", 1 / 3),
        ("pass_at_2", 8 / 9),
        ("pass_k_2", 1 / 3),
    ],
)
def test_reducers_over_errored_epochs(tmp_path, reducer, expected):
    scores = [entry(reducer, accuracy=expected) | {"scored_samples": 3, "unscored_samples": 0}]
    report = verified(tmp_path / "p", {"a.json": log(EPOCHS, scores)})
    assert not underived(report)
    assert report.ledger.tables["s_by_sample"].rules == {"errored": 5}
    assert_mismatch(published(tmp_path / "q", {"a.json": log(EPOCHS, [entry(reducer, accuracy=0.123)])}))


def test_a_reducer_or_a_metric_of_the_publishers_own_is_listed(tmp_path):
    scores = [entry("mean", accuracy=11 / 18, bootstrap_stderr=0.2, stderr=0.7), entry("vote", accuracy=0.4)]
    scores[0]["metrics"]["stderr"]["params"] = {"cluster": "level"}
    report = verified(tmp_path / "p", {"a.json": log(EPOCHS, scores)})
    assert underived(report) == {"s_mean_bootstrap_stderr", "s_mean_stderr", "s_vote_accuracy"}


def test_scores_that_are_maps(tmp_path):
    values = {1: [{"x": True, "y": 0.5}], 2: [{"x": "no", "y": math.nan}], 3: [{"x": "1", "y": 1}]}
    scores = [entry(name="x", mean=2 / 3), entry(name="y", mean=0.75) | {"scored_samples": 2, "unscored_samples": 1}]
    report = verified(tmp_path / "p", {"a.json": log(values, scores)})
    assert report.ledger.tables["y"].rules["unscored"] == 1
    edit(tmp_path / "p/a.json", '"y": 0.5', '"y": 0.25')
    assert_mismatch(bundled(tmp_path / "p"))


def test_grouped_metrics(tmp_path):
    def files(hard):
        scores = entry(easy=0.5, hard=hard, all=0.75)
        for metric in scores["metrics"].values():
            metric["params"] = {"metric": {"name": "accuracy"}, "group_key": "level", "all": "groups"}
        return {"a.json": log({1: ["C"], 2: ["I"], 3: ["C"]}, [scores])}

    assert not underived(verified(tmp_path / "honest", files(1)))
    assert_mismatch(published(tmp_path / "p", files(0.9)))


def test_one_sample_of_a_limited_run(tmp_path):
    document = log({1: ["C"]}, [entry(accuracy=1, stderr=0)])
    document["eval"]["dataset"]["samples"] = 1319
    assert "1 of 1,319 samples" in verified(tmp_path / "p", {"a.json": document}).claim.statement


def test_float_noise_around_zero_is_no_disagreement(tmp_path):
    verified(tmp_path / "honest", {"a.json": log({1: [0.1], 2: [0.1]}, [entry(mean=0.1, std=1.7e-17)])})
    assert_mismatch(published(tmp_path / "p", {"a.json": log({1: [0], 2: [0.2]}, [entry(mean=0.1, std=1.7e-17)])}))


def test_a_finished_run_cannot_lose_a_sample(tmp_path):
    document = log({1: ["C"], 2: ["C"]}, [entry(accuracy=1)])
    verified(tmp_path / "honest", {"a.json": document})
    document["samples"].pop()
    assert "population-short" in codes(published(tmp_path / "p", {"a.json": document}))


@pytest.mark.parametrize("header", ["header.json", "_journal/start.json"])
def test_a_run_that_ended_early_says_so(tmp_path, header):
    document = log({1: ["C"], 2: [ERROR]}, [], status="error", results=None)
    document["eval"]["dataset"] = {"samples": 5, "sample_ids": [1, 2, 3, 4, 5]}
    report = verified(tmp_path / "p", {"a.eval": as_eval(document, header)})
    assert report.claim.statement.endswith("1 of 2 attempts completed. The run ended early.")
    assert report.ledger.sources["samples"].absent == 3


def test_the_second_format_of_a_run_is_left_out_only_if_it_says_the_same(tmp_path):
    document, other = (log({1: ["C"], 2: [last]}, [entry(accuracy=0.5)]) for last in "IC")
    report = verified(tmp_path / "honest", {"a.eval": as_eval(document), "a.json": document})
    assert [artifact.path for artifact in report.artifacts] == ["evidence/a.eval"]
    assert_mismatch(published(tmp_path / "p", {"a.eval": as_eval(document), "a.json": other}))


def test_the_first_version_of_the_format(tmp_path):
    samples = [{"id": n, "epoch": 1, "score": {"value": grade}} for n, grade in enumerate("CCCI")]
    results = {"scorer": {"name": "s"}, "metrics": entry(accuracy=0.75)["metrics"]}
    report = verified(
        tmp_path / "p", {"a.json": log(dict.fromkeys(range(4), "C"), [], results=results, samples=samples)}
    )
    assert only_row(report, "s")["accuracy"] == about(0.75)
    edit(tmp_path / "p/a.json", '"I"', '"C"')
    assert_mismatch(bundled(tmp_path / "p"))
