"""`vac verify` beside the unchecked script that a reader would write: `verify_speed.py BENCH_DIR`.

BENCH_DIR holds `generate.py` and `baseline.py`. Whole processes are timed in turn, and the median is reported.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SHAPES = {"narrow": 2_000_000, "csv": 2_000_000, "wide": 100_000}
VAC = [sys.executable, "-m", "vac"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes


def measure(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Run(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, output)


def check_same_answer(baseline: Run, report: Run) -> None:
    theirs = json.loads(baseline.output)["models"]
    ours = {row["model"]: (row["accuracy"], row["mean_score"]) for row in json.loads(report.output)["tables"]["models"]}
    pairs = [pair for model in theirs for pair in zip(theirs[model], ours[model], strict=True)]
    if ours.keys() != theirs.keys() or not all(math.isclose(one, float(other)) for one, other in pairs):
        sys.exit("the two programs disagree")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of rows")
    parser.add_argument("--seed", default="7")
    options = parser.parse_args()
    print("| Shape | Rows | Baseline | `vac verify` | Times faster | Peak memory | `vac bundle` |\n" + "|---" * 7 + "|")
    for shape, full_size in SHAPES.items():
        rows = round(full_size * options.scale)
        with tempfile.TemporaryDirectory() as folder:
            project, bundle = Path(folder, "project"), Path(folder, "bundle")
            measure(sys.executable, options.bench / "generate.py", shape, str(rows), project, options.seed)
            bundling = measure(*VAC, "bundle", project, "-o", bundle, "--json")
            baseline = [sys.executable, options.bench / "baseline.py", next(project.glob("rows.*"))]
            runs = [(measure(*baseline), measure(*VAC, "verify", bundle)) for _ in range(options.runs)]
        check_same_answer(runs[0][0], bundling)
        theirs, ours = (statistics.median(run.seconds for run in side) for side in zip(*runs, strict=True))
        peak = max(run.megabytes for _, run in runs)
        times = f"{theirs:.2f} s | {ours:.2f} s | {theirs / ours:.1f}"
        print(f"| {shape} | {rows:,} | {times} | {peak:.0f} MB | {bundling.seconds:.2f} s |")


if __name__ == "__main__":
    main()
