"""Logs that lm-eval and Inspect write now. `VAC_HARNESS_PYTHON` may name a Python that has both."""

import json
import os
import subprocess
import venv
from pathlib import Path

import pytest
from publishing import assert_mismatch, bundled, edit, underived, verified

from support import jsonl, write_files

pytestmark = pytest.mark.harnesses


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    if named := os.environ.get("VAC_HARNESS_PYTHON"):
        return named
    folder = tmp_path_factory.mktemp("harnesses")
    venv.create(folder, with_pip=True)
    executable = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([executable, "-m", "pip", "install", "--quiet", "lm-eval", "inspect-ai"], check=True)
    return executable


def run(python, *arguments, cwd):
    offline = {"HF_HOME": str(cwd / "cache"), "HF_HUB_OFFLINE": "1", "XDG_DATA_HOME": str(cwd / "data")}
    subprocess.run([python, *arguments], cwd=cwd, env=os.environ | offline, check=True)


def lm_eval_tasks():
    def task(name, size, output_type, *metrics, **more):
        rows = ({"q": f"Question {n}?", "a": n % 2, "text": "lol" if n % 3 else "no way"} for n in range(size))
        config = {
            "task": name,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"{name}.jsonl"}},
            "test_split": "test",
            "output_type": output_type,
            "doc_to_text": "q",
            "doc_to_target": "text",
            "metric_list": [{"metric": metric} for metric in metrics],
        }
        return {f"{name}.jsonl": jsonl(rows), f"tasks/{name}.yaml": json.dumps(config | more)}

    def group(name, members, *, weighted):
        config = {
            "group": name,
            "task": members,
            "aggregate_metric_list": [{"metric": "acc", "weight_by_size": weighted}],
        }
        return {f"tasks/{name}.yaml": json.dumps(config)}

    choice = {"doc_to_target": "a", "doc_to_choice": ["even", "odd"]}
    first = {"function": "take_first"}
    filters = [{"name": "as-is", "filter": [first]}, {"name": "loud", "filter": [{"function": "uppercase"}, first]}]
    return (
        task("pick", 30, "multiple_choice", "acc", "acc_norm", **choice)
        | task("pick_more", 9, "multiple_choice", "acc", "acc_norm", **choice)
        | task("more", 13, "multiple_choice", "acc", "brier_score", **choice)
        | task("say", 11, "generate_until", "exact_match", filter_list=filters, generation_kwargs={"until": ["."]})
        | task("read", 7, "loglikelihood_rolling", "word_perplexity", "byte_perplexity", "bits_per_byte")
        | group("inner", ["pick", "pick_more"], weighted=False)
        | group("outer", ["inner", "more"], weighted=True)
    )


def test_lm_eval(python, tmp_path):
    write_files(tmp_path, lm_eval_tasks())
    arguments = "-m lm_eval --model dummy --include_path tasks --tasks outer,say,read --limit 20 --log_samples"
    run(python, *arguments.split(), "--output_path", "out", cwd=tmp_path)
    report = verified(tmp_path / "out")
    assert underived(report) == {"brier_score_none"}
    assert "over 42 of 52 documents" in report.claim.statement
    edit(next((tmp_path / "out").glob("*/samples_more_*")), '"acc": 0.0', '"acc": 1.0')
    assert_mismatch(bundled(tmp_path / "out"))


def test_inspect(python, tmp_path):
    run(python, Path(__file__).with_name("inspect_tasks.py"), "logs", cwd=tmp_path)
    reports = {
        name: verified(tmp_path / "logs" / name) for name in ("reducers", "epochs", "unreduced", "limited", "failed")
    }
    assert underived(reports["epochs"]) == underived(reports["unreduced"]) == {"grade_bootstrap_stderr"}
    assert all("bootstrap" in name or name.startswith("style_mode") for name in underived(reports["reducers"]))
    assert "3 of 8 samples" in reports["limited"].claim.statement
    assert "ended early" in reports["failed"].claim.statement
    (path,) = (tmp_path / "logs/epochs").glob("*.json")
    log = json.loads(path.read_bytes())
    log["samples"][0]["scores"]["grade"]["value"] = "P"
    path.write_text(json.dumps(log))
    assert_mismatch(bundled(path.parent))
