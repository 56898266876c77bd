import json
import math
from statistics import mean, stdev

import pytest
from publishing import STATED, about, assert_mismatch, bundled, edit, only_row, published, underived, verified

from support import codes, jsonl, write_files
from vac import VacError
from vac.importers import init

STAMP = "2026-05-04T03-02-01.000123"


def error(values):
    return stdev(values) / math.sqrt(len(values))


class Run:
    """A run's files, with the summary worked out in floats."""

    def __init__(self, model="org/m"):
        self.log = {"results": {}, "versions": {}, "config": {}, "configs": {}, "n-samples": {}, "model_name": model}
        self.samples = {}

    def task(self, name, scores, *, metric="acc", aggregation="mean", value=None, original=None):
        """`scores` is a list, or a list for each filter."""
        entry, rows = self.log["results"].setdefault(name, {"alias": name}), self.samples.setdefault(name, {})
        for filter_, values in (scores if isinstance(scores, dict) else {"none": scores}).items():
            given = [each for each in values if each is not None]
            entry[f"{metric},{filter_}"] = mean(given) if value is None else value
            entry[f"{metric}_stderr,{filter_}"] = error(given) if value is None and given[1:] else "N/A"
            for doc, score in enumerate(values):
                row = rows.setdefault((filter_, doc), {"doc_id": doc, "filter": filter_})
                row |= {} if score is None else {metric: score}
        self.log["n-samples"][name] = {"original": original or len(values), "effective": len(values)}
        metrics = self.log["configs"].setdefault(name, {"metric_list": []})["metric_list"]
        metrics.append({"metric": metric, "aggregation": aggregation})
        return self

    def group(self, name, members, leaves=None, *, weighted=True, pooled=True, filter_="none"):
        key, error_key = f"acc,{filter_}", f"acc_stderr,{filter_}"
        parts = [(self.log["n-samples"][t]["effective"], self.log["results"][t]) for t in leaves or members]
        total = sum(n for n, _ in parts)
        variance = sum((n - 1) * n * part[error_key] ** 2 for n, part in parts) / (total - len(parts)) / total
        entry = {
            key: sum(part[key] * (n / total if weighted else 1 / len(parts)) for n, part in parts),
            error_key: math.sqrt(variance) if pooled else math.hypot(*(p[error_key] for _, p in parts)) / len(parts),
        }
        self.log["results"][name], self.log.setdefault("groups", {})[name] = entry, dict(entry)
        self.log.setdefault("group_subtasks", {})[name] = members
        return self

    def rows(self, task, *, named=True):
        return [{k: v for k, v in row.items() if named or k != "filter"} for row in self.samples[task].values()]

    def files(self, folder="", stamp=STAMP, *, named=True):
        samples = {f"{folder}samples_{t}_{stamp}.jsonl": jsonl(self.rows(t, named=named)) for t in self.samples}
        return samples | {f"{folder}results_{stamp}.json": json.dumps(self.log)}


def three_tasks():
    return Run().task("arc", [1, 0, 0]).task("arc_easy", [1, 1, 1, 0, 1]).task("easy", [0, 1])


def test_tasks_whose_names_hold_one_another_keep_their_own_samples(tmp_path):
    report = verified(tmp_path / "p", three_tasks().files("out/org__m/"))
    assert {row["task"]: row["n"] for row in report.tables["tasks"]} == {"arc": 3, "arc_easy": 5, "easy": 2}
    edit(tmp_path / f"p/out/org__m/samples_easy_{STAMP}.jsonl", '"acc": 0', '"acc": 1')
    assert_mismatch(bundled(tmp_path / "p"))


def test_runs_are_paired_by_timestamp(tmp_path):
    files = Run("a").task("t", [1, 0]).files() | Run("b").task("t", [1, 1, 0]).files(stamp="2026-05-05T00-00-00")
    report = verified(tmp_path / "p", files)
    assert [only_row(report, name)["n"] for name in ("a_t", "b_t")] == [2, 3]


@pytest.mark.parametrize(
    ("weighted", "pooled", "expected"), [(True, True, 0.6), (False, True, 49 / 90), (False, False, 49 / 90)]
)
def test_a_group_follows_its_own_average(tmp_path, weighted, pooled, expected):
    run = three_tasks().group("all", ["arc", "arc_easy", "easy"], weighted=weighted, pooled=pooled)
    report = verified(tmp_path / "p", run.files())
    assert only_row(report, "all")["acc"] == about(expected)
    assert not underived(report)


def test_nested_groups_over_tasks_with_different_metrics(tmp_path):
    run = three_tasks().task("easy", [1, 1], metric="acc_norm").group("inner", ["arc", "arc_easy"])
    report = verified(tmp_path / "p", run.group("outer", ["inner", "easy"], ["arc", "arc_easy", "easy"]).files())
    assert [only_row(report, name)["n"] for name in ("inner", "outer")] == [8, 10]
    assert report.claim.statement == "outer: acc is 0.6000 over 10 documents."
    assert not underived(report)


@pytest.mark.parametrize(
    ("section", "name", "key"),
    [
        ("results", "arc", "acc,none"),
        ("results", "arc", "acc_stderr,none"),
        ("results", "two", "acc,none"),
        ("results", "two", "acc_stderr,none"),
        ("groups", "two", "acc,none"),
    ],
)
@pytest.mark.parametrize("wrong", [0.9, math.nan])
def test_a_number_that_is_wrong_before_init_is_not_dropped(tmp_path, section, name, key, wrong):
    run = three_tasks().group("two", ["arc", "easy"])
    verified(tmp_path / "honest", run.files())
    run.log[section][name][key] = wrong
    assert_mismatch(published(tmp_path / "p", run.files()))


def test_a_limited_run_shows_its_subset_and_cannot_lose_a_row(tmp_path):
    run = Run().task("t", [1, 0, 1], original=10042)
    report = verified(tmp_path / "p", run.files())
    assert "over 3 of 10,042 documents" in report.claim.statement
    assert report.ledger.sources["t_samples"].absent == 10039
    write_files(tmp_path / "p", {f"samples_t_{STAMP}.jsonl": jsonl(run.rows("t")[:2])})
    assert_mismatch(bundled(tmp_path / "p"))


def test_a_missing_row_is_refused(tmp_path):
    run = Run().task("t", [1, 0, 1])
    verified(tmp_path / "honest", run.files())
    del run.samples["t"]["none", 2]
    assert "population-short" in codes(published(tmp_path / "p", run.files()))


def filtered():
    run = Run().task("a", {"strict": [1, 0, 0], "lax-2": [1, 1, 0]}).task("b", {"strict": [0, 1], "lax-2": [1, 1]})
    return run.group("both", ["a", "b"], filter_="strict")


def test_each_filter_has_its_own_number(tmp_path):
    report = verified(tmp_path / "p", filtered().files())
    assert [row["acc"] for row in report.tables["tasks"] if row["task"] == "a"] == [about(2 / 3), about(1 / 3)]
    assert only_row(report, "both")["acc_strict"] == about(0.4)
    assert not underived(report)


def test_rows_that_do_not_name_their_filter_bind_the_mean_of_the_filters(tmp_path):
    report = verified(tmp_path / "p", filtered().files(named=False))
    assert report.tables["tasks"][0]["acc_over_filters"] == about(0.5)
    assert {"acc_strict", "acc_lax_2", "both_acc_strict"} <= underived(report)
    edit(tmp_path / f"p/samples_a_{STAMP}.jsonl", '"acc": 0', '"acc": 1')
    assert_mismatch(bundled(tmp_path / "p"))


def test_the_layout_of_version_0_4_2(tmp_path):
    run = three_tasks().group("two", ["arc", "easy"])
    run.log["config"] = {"model": "hf", "model_args": "pretrained=org/m,dtype=half", "limit": 5}
    del run.log["n-samples"]
    files = {f"pretrained__org__m,dtype__half_{task}.jsonl": run.rows(task, named=False) for task in run.samples}
    report = verified(tmp_path / "p", files | {"results.json": run.log})
    assert "two: acc is 0.4000 over 5 documents of a limited run." in report.claim.statement


def test_perplexities(tmp_path):
    run = Run().task("a", [-1.0, -2.0], metric="perplexity", aggregation=None, value=math.exp(1.5))
    run.log["results"]["a"]["perplexity_stderr,none"] = 0.3
    run.task("b", [[-3.0, 2], [-5.0, 2]], metric="word_perplexity", aggregation=None, value=math.exp(2))
    run.task("b", [[-3.0, 9], [-5.0, 7]], metric="bits_per_byte", aggregation=None, value=0.5 / math.log(2))
    report = verified(tmp_path / "p", run.files())
    assert only_row(report, "b")["word_perplexity"] == about(math.exp(2))
    assert underived(report) == {"perplexity_stderr_none"}


def test_what_the_rows_cannot_give_is_listed(tmp_path):
    run = Run().task("t", [1, 0]).task("t", [[1, 0], [1, 1]], metric="f1", aggregation="f1", value=0.66)
    run.task("t", [3, 9], metric="own", aggregation="def worst(items):\n    return max(items)", value=9)
    run.task("mt", [["a", "b"]], metric="bleu", aggregation="bleu", value=12.5).task("lost", [1, 0])
    del run.samples["lost"]
    report = verified(tmp_path / "p", run.files())
    assert underived(report) == {"f1_none", "own_none", "bleu_none", "lost_acc_none", "lost_acc_stderr_none"}


def test_a_metric_that_some_documents_lack_excludes_them_alone(tmp_path):
    report = verified(tmp_path / "p", Run().task("t", [1, 0, 1]).task("t", [1, None, 0], metric="hard").files())
    assert (report.ledger.tables["t"].excluded, report.ledger.tables["t_2"].excluded) == (0, 1)
    assert not underived(report)


def test_scores_as_booleans_and_as_text(tmp_path):
    run = Run().task("t", [True, False, True]).task("u", [1, 0], metric="in")
    run.samples["u"]["none", 0]["in"], run.samples["u"]["none", 1]["in"] = "True", "0.0"
    assert only_row(verified(tmp_path / "p", run.files()), "u")["_in"] == about(0.5)


def test_float_noise_around_zero_is_no_disagreement(tmp_path):
    run = Run().task("t", [0.1, 0.1, 0.1])
    run.log["results"]["t"]["acc_stderr,none"] = 9.8e-18
    verified(tmp_path / "p", run.files())


def test_infinite_rows_are_refused_until_they_are_declared_as_the_note_says(tmp_path):
    folder = write_files(tmp_path / "p", Run().task("t", [2.0, math.inf, 4.0], metric="mae", value=math.inf).files())
    (note,) = init(folder, **STATED).notes
    assert "1 of 3 rows have Infinity" in note
    assert codes(bundled(folder)) == {"row-invalid"}
    declaration, exclusion = (line.strip() for line in note.splitlines() if line.startswith("  "))
    edit(folder / "vac.toml", 'mae = "number"', declaration)
    edit(folder / "vac.toml", "[tables.t]\n", f"[tables.t]\n{exclusion.replace('TODO(', 'Unparsed (')}\n")
    assert bundled(folder).claim.statement == "t: mae is 3.0000 over 2 scored of 3 documents."


def test_names_stay_text(tmp_path):
    names = ['7b "x" {y}', "a[1]*?'"]
    report = verified(tmp_path / "p", Run().task(names[0], [1, 0]).task(names[1], [0, 1]).files("{d}[x]/"))
    assert [row["task"] for row in report.tables["tasks"]] == names


def test_a_run_without_samples_says_how_to_get_them(tmp_path):
    write_files(tmp_path, {"results.json": json.dumps(three_tasks().log)})
    with pytest.raises(VacError, match="--log_samples"):
        init(tmp_path)
