"""`vac bundle` and `vac verify` on the projects of `workloads.py`: `other_shapes.py [SCALE]`."""

import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from verify_speed import VAC, measure
from workloads import WORKLOADS


def write(name: str, folder: Path, scale: float) -> None:
    WORKLOADS[name](folder, scale)


def main(scale: float) -> None:
    print("| Input | `vac verify` | Peak memory | `vac bundle` |\n|---|---|---|---|")
    for name in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            project, bundle = Path(folder, "project"), Path(folder, "bundle")
            project.mkdir()
            # In a process of its own, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as writer:
                writer.submit(write, name, project, scale).result()
            bundling = measure(*VAC, "bundle", project, "-o", bundle)
            runs = [measure(*VAC, "verify", bundle) for _ in range(3)]
        seconds, peak = statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)
        print(f"| {name} | {seconds:.1f} s | {peak:.0f} MB | {bundling.seconds:.1f} s |", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
