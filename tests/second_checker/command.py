"""From the command line to the report."""

import argparse
from pathlib import Path

import naive
from second_checker import budget
from second_checker.steps import Demands, verify
from second_checker.values import time_of


def limit(text):
    name, _, number = text.partition("=")
    return name, int(number)


def answer(arguments):
    parser = argparse.ArgumentParser("second_checker")
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--at", required=True, type=time_of)
    parser.add_argument("--signers", type=Path)
    parser.add_argument("--method")
    parser.add_argument("--since", type=Path)
    parser.add_argument("--limit", action="append", default=[], type=limit)
    given = parser.parse_args(arguments)
    if given.at is None:
        parser.error("--at needs a time")
    signers = given.signers and given.signers.read_text("utf-8", "replace")
    with budget.changed(dict(given.limit)):
        run = verify(given.bundle, Demands(given.at, signers, given.method, given.since))
    return {
        "verdict": "refused" if run.findings else "verified",
        "bundle": run.bundle_id,
        "method": run.method_id,
        "refusals": [{"code": naive.CODES[name], "obligation": name} for name in sorted(run.findings)],
    }
