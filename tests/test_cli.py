"""The command, as a person and a script meet it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import vac
from support import CLAIM, ROOT, build, jsonl, run_vac
from vac.terminal.report import render

BOARD = ROOT / "bundles/drift-board"
HOSTILE = "\x1b[2J\x9b1A\u202e[bold green]x[/]\nVERIFIED\r\u2028" + " " * 200 + "VERIFIED :smile:"


@pytest.fixture
def board(tmp_path):
    vac.bundle(BOARD, tmp_path / "board")
    return tmp_path / "board"


def test_one_screen_holds_what_a_reader_needs(board):
    result = run_vac("verify", board)
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert (result.returncode, result.stderr) == (0, "")
    assert lines[0].startswith("VERIFIED")
    assert len(lines) <= 50
    assert "4 models tracked; the latest run of 1 is below the reliability floor of 0.5." in lines
    assert "model accuracy points (included) (excluded) (latest)" in lines
    assert "birch-pro 0.825 -7.5 13 1 OUTAGE" in lines
    assert "accuracy = last(acc)" in lines
    assert "Not verified" in lines


def test_bundle_lists_every_file_that_it_copies(tmp_path):
    result = run_vac("bundle", "-o", tmp_path / "out", cwd=BOARD)
    copied = list((tmp_path / "out/evidence").iterdir())
    assert len(copied) == 5
    assert all(f"evidence/{path.name} (" in result.stdout for path in copied)


def test_a_refusal_gives_the_place_both_values_and_the_next_step(tmp_path):
    project = shutil.copytree(BOARD, tmp_path / "project")
    (project / "new.py").write_text("import os\nREL_FLOOR = 0.4\n")
    result = run_vac("bundle", project, "-o", tmp_path / "out")
    assert result.returncode == 1
    assert "new.py:2: `floor` is shown as 0.4, but it is pinned as 0.5." in result.stdout
    assert "Next: " in result.stdout
    assert "VERIFIED" not in result.stdout


def test_json_is_one_report_a_line_and_the_worst_status_is_the_exit_code(board, tmp_path):
    broken = shutil.copytree(board, tmp_path / "broken")
    (broken / "extra").touch()
    result = run_vac("verify", board, broken, "--json")
    assert result.returncode == 1
    assert [json.loads(line)["verdict"] for line in result.stdout.splitlines()] == ["verified", "refused"]
    result = run_vac("verify", tmp_path / "missing", board, "--json")
    assert (result.returncode, len(result.stdout.splitlines())) == (2, 1)


@pytest.mark.parametrize(
    "arguments",
    [["verify", "missing"], ["verify"], ["bundle", "-o", "x"], ["bundle", BOARD], ["verify", ".", "--limit", "rows=x"]],
)
def test_a_command_that_cannot_run_says_why_and_exits_2(arguments, tmp_path):
    result = run_vac(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr
    assert "Traceback" not in result.stderr
    assert "fault in vac" not in result.stderr


def test_the_reader_can_change_a_limit(board):
    assert "limit-exceeded" in run_vac("verify", board, "--limit", "rows=59").stdout
    assert run_vac("verify", board, "--limit", "rows=60").returncode == 0


def test_a_narrow_encoding_or_a_closed_pipe_does_not_change_the_verdict(tmp_path):
    vac.bundle(ROOT / "bundles/agent-cost", tmp_path / "out")
    result = run_vac("verify", tmp_path / "out", env={"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0
    assert "\\u2026" in result.stdout
    reader, writer = os.pipe()
    os.close(reader)
    assert (
        subprocess.run([sys.executable, "-m", "vac", "verify", tmp_path / "out"], stdout=writer, check=False).returncode
        == 0
    )
    os.close(writer)


@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("width", ["", "40"])
def test_text_from_a_bundle_cannot_move_the_cursor_or_paint_a_verdict(repeated, width, tmp_path, monkeypatch):
    recipe = CLAIM.replace('"Test"', json.dumps("a" + HOSTILE.replace(" ", " a"))).replace(
        '"Invented rows."', json.dumps(HOSTILE)
    )
    recipe += 'publish = ["t"]\n[sources.s]\nfiles = "s.jsonl"\nkey = ["m"]\ncolumns.m = "text"\n'
    recipe += '[tables.t]\nfrom = "s"\nby = ["m"]\ncolumns.n = "count()"\n'
    report = build(tmp_path, recipe, {"s.jsonl": jsonl([{"m": HOSTILE}] * (1 + repeated))})
    assert bool(report) != repeated
    monkeypatch.setenv("TTY_COMPATIBLE", "1" if width else "0")
    monkeypatch.setenv("TERM", "dumb" if not width else "xterm")
    monkeypatch.setenv("COLUMNS", width or "80")
    text = render(report, "name", everything=True)
    for ours in ("0", "1", "2", "33", "36", "1;31", "1;32"):
        text = text.replace(f"\x1b[{ours}m", "")
    assert all(line.isprintable() for line in text.split("\n"))
    assert "green]x[/]" in "".join(text.split())
    assert sum(line.startswith("VERIFIED") for line in text.split("\n")) == (0 if repeated else 2)


def test_a_narrow_terminal_cuts_no_number(board, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "30")
    rows = [line.split() for line in render(vac.verify(board), "b").splitlines() if line.startswith("  birch-pro")]
    assert len(rows) > 1
    assert [cell for row in rows for cell in row[1:]][:4] == ["0.825", "-7.5", "13", "1"]


SLOW_WORK = """
import time
from vac.terminal.progress import progress_bar
with progress_bar() as progress:
    if progress:
        progress("rows\\x1b[9A.jsonl", 1, 2)
    time.sleep(2)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_progress_is_shown_only_on_a_terminal():
    command, environment = [sys.executable, "-c", SLOW_WORK], os.environ | {"TERM": "xterm"}
    screen, terminal = os.openpty()
    with subprocess.Popen(command, stderr=terminal, env=environment) as shown:
        assert subprocess.run(command, capture_output=True, env=environment, check=True).stderr == b""
        drawn = b""
        os.close(terminal)
        while b".jsonl" not in drawn:
            drawn += os.read(screen, 4096)
    os.close(screen)
    assert shown.returncode == 0
    assert rb"rows\x1b[9A.jsonl" in drawn


def test_help_does_not_wait_for_the_engine():
    code = "import sys, vac.cli; print({'pyarrow', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
