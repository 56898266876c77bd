"""The rows under docs/speed/, and the tables that their recipe derives for docs/speed.md."""

import csv
import os
import platform
import re
import shutil
import sys
import tempfile
import tomllib
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Any

import vac

Row = dict[str, Any]
_PACKAGES = ("pyarrow", "pydantic", "jiter", "duckdb", "bagit", "pandas", "numpy")


def machine() -> Row:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text(encoding="utf-8")) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    packages = ", ".join(f"{name} {version(name)}" for name in _PACKAGES)
    return {
        "hardware": f"{cores} cores of {named[1] if named else platform.machine()}, {memory:.0f} GB",
        "software": f"{platform.system()}, Python {platform.python_version()}, {packages}",
    }


def replace_rows(path: Path, rows: list[Row], known: list[str]) -> None:
    """Earlier rows of the same measurements go, and so do those of a measurement that is no longer `known`."""
    with path.open(encoding="utf-8", newline="") as file:
        reader = csv.DictReader(file)
        keeping, header = set(known) - {row["name"] for row in rows}, reader.fieldnames or []
        kept = [row for row in reader if row["name"] in keeping]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, header, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(kept + rows, key=lambda row: known.index(row["name"])))


def _derived(docs: Path) -> vac.Report:
    """Without the surfaces, which are about to be written."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(docs / "speed", Path(scratch, "speed"))
        recipe = (docs / "speed.toml").read_text(encoding="utf-8").partition("[[surfaces]]")[0]
        Path(scratch, "vac.toml").write_text(recipe, encoding="utf-8")
        report = vac.bundle(scratch, check=True)
    if not report:
        sys.exit(f"The rows are saved, but the page is not: {report.refusals[0].where}: {report.refusals[0].message}")
    return report


def _line(template: str, row: Row) -> str:
    """A report gives fractions as text, and the template has a format for each of them."""
    return re.sub(
        r"{(\w+):?([^}]*)}", lambda slot: format(Decimal(row[slot[1]]) if slot[2] else row[slot[1]], slot[2]), template
    )


def rewrite_page(docs: Path) -> None:
    """A table's rows follow the comment that names it, and its two lines of heading."""
    tables, page = _derived(docs).tables, (docs / "speed.md").read_text(encoding="utf-8")
    for surface in tomllib.loads((docs / "speed.toml").read_text(encoding="utf-8"))["surfaces"]:
        found = re.search(rf"<!-- {surface['table']} -->\n\n\|.*\n\|.*\n((?:\|.*\n)*)", page)
        if not found:
            sys.exit(f"speed.md has no place for the table {surface['table']}.")
        lines = "".join(_line(surface["text"], row) + "\n" for row in tables[surface["table"]])
        page = page[: found.start(1)] + lines + page[found.end(1) :]
    (docs / "speed.md").write_text(page, encoding="utf-8")
