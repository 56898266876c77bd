"""The verifier passes the conformance vectors, and the runner lets nothing else pass."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from spec.conformance import FLAGS, VECTORS, load_vectors, main
from support import ROOT
from vac.cli import commands

BY_NAME = {vector.name: vector for vector in load_vectors()}
FORGED = "POP-1.key-repeated"


def without_archives(text):
    """Another zlib may give other bytes, and so other digests."""
    return json.loads(text) | {"bundle": None} if '"base64"' in text else text


@pytest.mark.parametrize("name", BY_NAME)
def test_vector(name, tmp_path):
    vector = BY_NAME[name]
    if "posix" in vector.flags and os.name != "posix":
        pytest.skip("needs a POSIX file system")
    done = CliRunner().invoke(commands, ["verify", "--json", *vector.write(tmp_path)])
    if fault := vector.fault(done.exit_code, done.stdout, obligations=True):
        pytest.fail(f"{fault} ({done.exception!r})", pytrace=False)


def test_the_vectors_are_what_the_generator_gives(tmp_path):
    subprocess.run([sys.executable, "-m", "vectors", tmp_path], cwd=ROOT / "tests", check=True)
    committed, fresh = (
        {path.name: without_archives(path.read_text(encoding="utf-8")) for path in folder.iterdir()}
        for folder in (VECTORS, tmp_path)
    )
    stale = sorted(name for name in committed.keys() | fresh.keys() if committed.get(name) != fresh.get(name))
    assert stale == [], "run: python run.py assure"


def test_each_forged_vector_has_an_honest_twin_that_differs():
    forged = [vector for vector in BY_NAME.values() if vector.verdict == "refused"]
    assert min(len(forged), len(BY_NAME) - len(forged)) >= 200
    for vector in forged:
        twin = BY_NAME[vector.twin]
        assert (twin.verdict, twin.codes) == ("verified", [])
        assert (twin.bundle, twin.options) != (vector.bundle, vector.options)


def test_every_flag_is_used_and_explained():
    assert {flag for vector in BY_NAME.values() for flag in vector.flags} == set(FLAGS)
    assert [flag for flag in FLAGS if f"| `{flag}` |" not in (ROOT / "spec/README.md").read_text("utf-8")] == []


def answering(verdict, *codes, status):
    report = {"verdict": verdict, "refusals": [{"code": code, "obligation": "POP-2"} for code in codes]}
    return f"print({json.dumps(report)!r}); raise SystemExit({status})"


def conform(script, *options):
    return main(["--only", FORGED, *map(str, options), "--", sys.executable, "-c", script])


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ("raise ValueError", "no verdict"),
        ("print('[]'); raise SystemExit(1)", "no verdict"),
        (answering("refused", "duplicate-row", status=2), "no verdict"),
        (answering("verified", status=0), "wrong verdict"),
        (answering("refused", status=1), "wrong reasons"),
        (answering("refused", "duplicate-row", "row-invalid", status=1), "wrong reasons"),
    ],
)
def test_only_the_right_refusal_passes(script, says, capsys):
    assert conform(answering("refused", "duplicate-row", status=1)) == 0
    assert conform(script) == 1
    assert says in capsys.readouterr().out


def test_a_verifier_that_hangs_fails(capsys):
    assert conform("import time; time.sleep(60)", "--timeout", 0.2) == 1
    assert "did not end" in capsys.readouterr().out


def test_obligations_are_compared_on_request():
    assert conform(answering("refused", "duplicate-row", status=1), "--obligations") == 1


def test_an_expected_failure_has_to_fail(tmp_path):
    (known := tmp_path / "known.txt").write_text(f"{FORGED}\r\n", encoding="utf-8-sig")
    assert conform("raise ValueError", "--expect-failures", known) == 0
    assert conform(answering("refused", "duplicate-row", status=1), "--expect-failures", known) == 1
    known.write_text(f"{FORGED}\nno-such-vector\n")
    assert conform("raise ValueError", "--expect-failures", known) == 1


@pytest.mark.parametrize(
    "arguments", [[], ["--only", "nothing", "--", "true"], ["--only", FORGED, "--", "no-such-program"]]
)
def test_a_run_of_nothing_is_an_error(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_vectors_can_be_unpacked(tmp_path, capsys):
    assert main(["--only", FORGED, "--write", str(tmp_path / "out")]) == 0
    arguments = json.loads(capsys.readouterr().out)["arguments"]
    assert "duplicate-row" in CliRunner().invoke(commands, ["verify", *arguments]).stdout
