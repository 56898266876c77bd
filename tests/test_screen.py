"""A pipe gets the lines that a wide terminal gets, without loading what draws them."""

import re
import subprocess
import sys

import pytest

import vac
from support import ROOT
from vac.terminal.report import render
from vac.terminal.screen import Screen, plain_lines


def test_a_pipe_and_a_wide_terminal_get_the_same_text(monkeypatch):
    report = vac.bundle(ROOT / "bundles/drift-board", check=True)
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    piped = render(report, "board", everything=True)
    for name, value in {"TTY_COMPATIBLE": "1", "TERM": "xterm", "COLUMNS": "2000"}.items():
        monkeypatch.setenv(name, value)
    styled = render(report, "board", everything=True)
    assert styled != piped == re.sub(r"\x1b\[[0-9;]*m", "", styled)


@pytest.mark.parametrize("odd", ["plain", " ::stop-commands::x", "a\nVERIFIED", "##[error]", "\u3164", "é\u202e"])
def test_lines_in_bulk_are_as_safe_as_a_screen_makes_them(monkeypatch, odd):
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    texts, screen = ["first", odd, "last"], Screen()
    for text in texts:
        screen.line(text)
    assert plain_lines(texts) == screen.text()
    assert (plain_lines(texts) == f"  first\n  {odd}\n  last\n") == (odd == "plain")


def test_a_pipe_does_not_wait_for_the_console(monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    code = "import sys, vac.terminal.report as r; r.Screen().text(); print('rich.console' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
