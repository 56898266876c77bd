"""SPEC.md is enough: a checker that is written from it gives the answer of each conformance vector."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from second_checker.command import answer
from second_checker.findings import Uncovered
from spec.conformance import load_vectors

TESTS = Path(__file__).parent
VECTORS = load_vectors()
FLOOR = 594
FLAGS_NOT_COVERED = {"charges": "What LIM-3, LIM-6 and LIM-13 charge is up to each verifier, and this one meters none."}
BOMBS_NOT_COVERED = {
    "LIM-4": "It decompresses a file whole before it measures it.",
    "SRC-4": "It matches a glob with a regular expression that backtracks.",
    "SUR-8": "It matches a template with a regular expression that backtracks.",
}


def is_covered(vector):
    too_costly = "bomb" in vector.flags and BOMBS_NOT_COVERED.keys() & vector.obligations
    return not too_costly and not FLAGS_NOT_COVERED.keys() & vector.flags


def each_vector(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector.name)


@each_vector([vector for vector in VECTORS if is_covered(vector)])
def test_it_gives_the_verdict_and_the_exact_codes(vector, tmp_path):
    if "posix" in vector.flags and sys.platform != "linux":
        pytest.skip("this file system cannot hold it")
    report = answer(vector.write(tmp_path))
    assert report["verdict"] == vector.verdict
    assert sorted({refusal["code"] for refusal in report["refusals"]}) == vector.codes
    assert [refusal["obligation"] for refusal in report["refusals"]] == vector.obligations


def test_it_covers_nearly_every_vector():
    assert sum(map(is_covered, VECTORS)) >= FLOOR


@each_vector([vector for vector in VECTORS if {"budget", "charges"} <= set(vector.flags)])
def test_a_limit_that_it_does_not_meter_gets_no_verdict(vector, tmp_path):
    with pytest.raises(Uncovered):
        answer(vector.write(tmp_path))


@pytest.mark.parametrize(
    ("name", "status"), [("honest.method-differs", 0), ("MAN-14.method-differs", 1), ("honest.limit-steps.small", 2)]
)
def test_the_command_follows_the_protocol(name, status, tmp_path):
    [vector] = [vector for vector in VECTORS if vector.name == name]
    command = [sys.executable, "-m", "second_checker", *vector.write(tmp_path)]
    done = subprocess.run(command, cwd=TESTS, capture_output=True, check=False)
    assert done.returncode == status
    if status == 2:
        assert not done.stdout
        assert done.stderr.startswith(b"No verdict")
    else:
        assert vector.fault(status, done.stdout, obligations=True) is None
        assert (json.loads(done.stdout)["method"] == vector.options["method"]) == (status == 0)


def test_it_imports_nothing_of_the_first_verifier():
    imported = set()
    for path in [TESTS / "naive.py", *(TESTS / "second_checker").glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                imported.update(name.partition(".")[0] for name in names)
    libraries = {"backports", "cryptography", "jsonschema", "pyarrow"}
    assert imported - sys.stdlib_module_names - {"compression"} == {"naive", "second_checker", *libraries}
