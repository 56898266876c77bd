"""What the verifier says of each vector, and what it charges. A higher charge could refuse a stored bundle."""

import hashlib
import json
import os

import pytest
from click.testing import CliRunner
from snapshots import Snapshots, needs

from spec.conformance import load_vectors
from vac.cli import commands

VECTORS = {vector.name: vector for vector in load_vectors() if "bomb" not in vector.flags}
REPORTS = Snapshots("reports")


@pytest.mark.skipif(os.name != "posix", reason="some vectors need a POSIX file system")
@pytest.mark.parametrize("name", VECTORS)
def test_report(name, tmp_path):
    with needs() as budget:
        report = json.loads(CliRunner().invoke(commands, ["verify", "--json", *VECTORS[name].write(tmp_path)]).stdout)
    # The archive libraries word their errors differently in each Python.
    said = [
        f"{refusal['where']}: {refusal['message'].partition('be read')[0] if 'archive' in name else refusal['message']}"
        for refusal in report["refusals"]
    ]
    report["refusals"] = [refusal["hint"] for refusal in report["refusals"]]
    rest = hashlib.sha256(json.dumps(report, sort_keys=True).encode()).hexdigest()[:12]
    REPORTS.check(name, said=said, rest=rest, needs=budget if report["verdict"] == "verified" else None)


def test_no_snapshot_outlives_its_vector():
    assert REPORTS.records.keys() <= VECTORS.keys()
