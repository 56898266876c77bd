"""Seeded logs in the shapes that harnesses and the older bundle formats have."""

import hashlib
import json
import math
import statistics
from pathlib import Path
from random import Random
from typing import Any

from backports.zstd import zipfile
from workloads import write_lines

_WORDS = ["the", "answer", "is", "so", "we", "add", "12", "and", "48", "step", "café", "=", "therefore", '"sum"', "\n"]


def _inspect_sample(number: int, grade: str, random: Random) -> dict[str, Any]:
    def uuid() -> str:
        return f"{random.getrandbits(88):022x}"

    def event(kind: str, **fields: Any) -> dict[str, Any]:
        when = f"2026-01-02T12:42:25.{random.randrange(10**6):06}+00:00"
        started = random.random()
        return {"uuid": uuid(), "span_id": span, "timestamp": when, "working_start": started, "event": kind, **fields}

    question, answer = (" ".join(random.choices(_WORDS, k=length)) for length in (30, 60))
    span, usage = uuid(), {"input_tokens": 30, "output_tokens": 60, "total_tokens": 90}
    asked = {"id": uuid(), "content": question, "source": "input", "role": "user"}
    answered = {"id": uuid(), "content": answer, "source": "generate", "role": "assistant", "model": "m"}
    output = {"model": "m", "choices": [{"message": answered, "stop_reason": "stop"}], "usage": usage}
    score, metadata = {"value": grade, "answer": "60", "history": []}, {"topic": f"t{number % 7}"}
    events = [
        event("sample_init", sample={"input": question, "target": "60"}, state={"messages": [asked], "tools": []}),
        event("model", model="org/m", input=[asked], tools=[], config={}, output=output),
        event("state", changes=[{"op": "add", "path": "/messages/1", "value": answered}]),
        event("score", score=score, target="60", intermediate=False),
    ]
    spans = [[event("span_begin", id=uuid(), name=each["event"]), each, event("span_end", id=span)] for each in events]
    return {
        "id": number,
        "epoch": 1,
        "input": question,
        "target": "60",
        "messages": [asked, answered],
        "output": output,
        "scores": {"match": score},
        "metadata": metadata,
        "events": [each for three in spans for each in three],
        "model_usage": {"org/m": usage},
        "total_time": random.random(),
        "uuid": uuid(),
    }


def _mean_and_error(scores: list[int]) -> tuple[float, float]:
    return statistics.fmean(scores), statistics.stdev(scores) / math.sqrt(len(scores))


def inspect(folder: Path, scale: float) -> None:
    random = Random(3)
    scores = [random.randrange(2) for _ in range(max(round(20_000 * scale), 10))]
    values = zip(("accuracy", "stderr"), _mean_and_error(scores), strict=True)
    entry = {"name": "match", "scorer": "match", "metrics": {name: {"name": name, "value": x} for name, x in values}}
    dataset = {"samples": len(scores), "sample_ids": list(range(len(scores)))}
    header = {
        "version": 2,
        "status": "success",
        "eval": {"task": "sums", "model": "org/m", "run_id": "r", "dataset": dataset, "config": {"epochs": 1}},
        "results": {"total_samples": len(scores), "completed_samples": len(scores), "scores": [entry]},
    }
    with zipfile.ZipFile(folder / "sums.eval", "w", zipfile.ZIP_ZSTANDARD) as log:
        for number, score in enumerate(scores):
            log.writestr(f"samples/{number}_epoch_1.json", json.dumps(_inspect_sample(number, "IC"[score], random)))
        log.writestr("header.json", json.dumps(header))


def lm_eval(folder: Path, scale: float) -> None:
    random, stamp = Random(3), "2026-05-04T03-02-01.000123"
    log: dict[str, Any] = {"results": {}, "versions": {}, "config": {}, "configs": {}, "n-samples": {}}
    for task in (f"task{number}" for number in range(math.ceil(1000 * scale))):
        scores = [random.randrange(2) for _ in range(100)]
        log["results"][task] = dict(zip(("acc,none", "acc_stderr,none"), _mean_and_error(scores), strict=True))
        log["configs"][task] = {"metric_list": [{"metric": "acc", "aggregation": "mean"}]}
        log["n-samples"][task] = {"original": 100, "effective": 100}
        samples = (
            {"doc_id": doc, "doc": {"question": "word " * 100}, "filter": "none", "acc": score}
            for doc, score in enumerate(scores)
        )
        write_lines(folder / f"samples_{task}_{stamp}.jsonl", samples)
    (folder / f"results_{stamp}.json").write_text(json.dumps(log | {"model_name": "org/m"}), encoding="utf-8")


def junit(folder: Path, scale: float) -> None:
    for suite in range(math.ceil(5000 * scale)):
        cases = "".join(
            f'<testcase classname="s{suite}" name="t{case}" time="0.1">{"<failure/>" * (case == 0)}</testcase>'
            for case in range(20)
        )
        text = f'<testsuite name="s{suite}" tests="20" failures="1" errors="0" skipped="0">{cases}</testsuite>'
        (folder / f"TEST-s{suite}.xml").write_text(text, encoding="utf-8")


def _older_bundle(folder: Path, check: dict[str, Any], hashes: dict[str, str]) -> None:
    pins = [{"path": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()} for path in folder.iterdir()]
    commit = {"issuer_commit": "0a1b2c3"}
    manifest = {
        "vac_version": "0.1",
        "claim": {"capability": "Timing.", "scope": "Generated.", "limitations": ["Synthetic."]},
        "subject": {"kind": "agent", "id": "timing", "version": {"model": None}},
        "protocol": dict.fromkeys(("issuer", "task", "grading", "control_policy"), "-") | commit | {"hashes": hashes},
        "evidence": pins,
        "results": {"summary": check["expect"], "checks": [check]},
        "replay": {**commit, "commands": ["make"], "expected": "The same files."},
    }
    (folder / "vac.json").write_text(json.dumps(manifest), encoding="utf-8")


def older_rows(folder: Path, scale: float) -> None:
    random = Random(3)
    scores = [random.randrange(64) / 64 for _ in range(round(1_000_000 * scale))]
    cases = [{"id": f"c{number}", "passed": score > 0.5, "score": score} for number, score in enumerate(scores)]
    (folder / "run.json").write_text(json.dumps({"cases": cases}), encoding="utf-8")
    expect = {"sum": sum(scores), "mean": sum(scores) / len(scores), "min": min(scores), "max": max(scores)}
    recompute = {op: {"op": op, "field": "score"} for op in expect} | {"n": {"op": "count"}}
    check = {"profile": "rows-aggregate-v1", "artifact": "run.json", "rows_key": "cases", "recompute": recompute}
    _older_bundle(folder, check | {"expect": expect | {"n": len(scores)}}, {"suite": "ee"})


def older_fleet(folder: Path, scale: float) -> None:
    count, flags = math.ceil(50_000 * scale), dict.fromkeys(("defective_failed", "clean_passed", "detected"), True)
    members = [{"suite": "s", "member": f"m{number}"} for number in range(20)]
    write_lines(folder / "raw.jsonl", (member | {"i": i} | flags for member in members for i in range(count)))
    rates = {"n": count, "detected": count, "false_alarms": 0, "detection_rate": 1.0, "false_alarm_rate": 0.0}
    stamps = {"fleet_commit": "0a1b2c3"}
    (folder / "board.json").write_text(json.dumps(stamps | {"rows": [m | rates for m in members]}), encoding="utf-8")
    check = {"profile": "fleet-board-v1", "aggregate": "board.json", "raw": "raw.jsonl", "expect": {"rows": 20}}
    _older_bundle(folder, check, stamps)
