"""A report for GitHub Actions: annotations on the lines at fault, and the job's summary."""

import os
import re
from pathlib import Path

from vac.terminal.escape import escape
from vac_verifier.report import Refusal, Report

# GitHub shows ten annotations of a level for each step, and takes 1 MiB of summary.
_ANNOTATIONS = 10
_SUMMARY_CHARACTERS = 100_000
_PLACE = re.compile(r"(?:evidence/)?(?P<file>.*?)(?::(?P<line>[0-9]+)|, row [0-9]+)?(?: \(.*)?", re.DOTALL)


def annotations(report: Report, folder: Path, fallback: Path | None) -> str:
    """A refusal's file is looked for in `folder`. One that names no file is put on `fallback`."""
    return "".join(_annotation(refusal, folder, fallback) for refusal in report.refusals[:_ANNOTATIONS])


def _annotation(refusal: Refusal, folder: Path, fallback: Path | None) -> str:
    place, properties = _PLACE.fullmatch(refusal.where), {}
    if place and os.path.isfile(folder / place["file"]):  # noqa: PTH113 - this one never raises
        properties = {"file": _in_workspace(folder / place["file"]), "line": place["line"]}
    elif fallback:
        properties = {"file": _in_workspace(fallback)}
    properties["title"] = f"vac: {refusal.code}"
    listed = ",".join(
        f"{name}={_data(text).replace(':', '%3A').replace(',', '%2C')}" for name, text in properties.items() if text
    )
    return f"::error {listed}::{_data(f'{refusal.where}: {refusal.message}')}%0A{_data(refusal.hint)}\n"


def _in_workspace(path: Path) -> str:
    return Path(os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or None)).as_posix()


def _data(text: str) -> str:
    """`escape` leaves no line end for a command of its own to start at."""
    return escape(text).replace("%", "%25")


def append_summary(text: str) -> None:
    """As an indented block, in which no Markdown or HTML is read."""
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = re.sub(r"\x1b\[[0-9;]*m", "", text)[:_SUMMARY_CHARACTERS].split("\n")
        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write("\n### vac\n\n" + "".join(f"    {line}\n" for line in lines))
