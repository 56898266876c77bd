"""Verifying in a process that the system stops at a cap. This file is also that process."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

MEMORY_CAP = 3 * 2**30
CPU_SECONDS_CAP = 30


class Cost(NamedTuple):
    """`peak` is the highest resident size of the process so far, in bytes."""

    verdict: str
    refusals: dict
    seconds: float
    peak: int


def costs(bundles, limits, threads=2):
    """Verify each bundle in turn, in one process, with the default budget but for `limits`."""
    command = [sys.executable, __file__, json.dumps(limits), *map(str, bundles)]
    # Each thread holds pieces of a file, so the number of cores would otherwise move the peak.
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    child = subprocess.run(command, capture_output=True, text=True, env=environment, check=False, timeout=600)
    assert child.returncode == 0, f"status {child.returncode}: {child.stderr[-2000:]}"
    return [Cost(*json.loads(line)) for line in child.stdout.splitlines()]


def main(limits, *bundles):
    import resource  # noqa: PLC0415 - Windows has none, and only collects these tests

    for kind, cap in (("DATA", MEMORY_CAP), ("CPU", CPU_SECONDS_CAP), ("CORE", 0)):
        resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (cap, cap))
    import vac  # noqa: PLC0415

    for bundle in bundles:
        before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
        report = vac.verify(bundle, budget=vac.Budget(**json.loads(limits)))
        seconds = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before
        # `ru_maxrss` would start at the parent's.
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
        refusals = {refusal.site: refusal.code for refusal in report.refusals}
        sys.stdout.write(json.dumps(Cost(report.verdict, refusals, seconds, peak)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
