"""Every input by name, and the steps that get its folder ready for a program.

An input's folder holds `project`, and whatever the steps and the programs make of that.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import logs
import registries
import rows
import workloads
from programs import Failed, Step

import vac


@dataclass(frozen=True)
class Varied:
    base: str
    vary: rows.Variation


def _drift_board(folder: Path, _scale: float) -> None:
    for path in (rows.SHARED / "cases/drift-board").iterdir():
        shutil.copyfile(path, folder / path.name)


INPUTS: dict[str, workloads.Workload | Varied] = {
    "narrow": rows.generated("narrow", 2_000_000),
    "csv": rows.generated("csv", 2_000_000),
    "wide": rows.generated("wide", 100_000),
    "irregular": Varied("wide", rows.irregular),
    "heavy": Varied("wide", rows.heavy),
    "tenfold": Varied("narrow", rows.tenfold),
    "misreported": Varied("narrow", rows.misreported),
    "attachments": workloads.attachments(20_000, 2_000),
    "gigabyte": workloads.attachments(4, 250_000_000),
    "small": _drift_board,
    "parquet": workloads.parquet,
    "document": workloads.one_document,
    "groups": workloads.groups,
    "excluded": workloads.excluded,
    "ratios": workloads.ratios,
    "conditions": workloads.conditions,
    "times": workloads.times,
    "lookup": workloads.lookup,
    "surface": workloads.surface(shift=0),
    "stale": workloads.surface(shift=0.05),
    "files": workloads.many_files,
    "inspect": logs.inspect,
    "lm-eval": logs.lm_eval,
    "junit": logs.junit,
    "older-rows": logs.older_rows,
    "older-fleet": logs.older_fleet,
    "registry": registries.of_size(1000),
    "large-registry": registries.of_size(10_000),
}


def with_bases(name: str) -> set[str]:
    kind = INPUTS[name]
    return {name, kind.base} if isinstance(kind, Varied) else {name}


def folder_of(name: str, scale: float, work: Path) -> Path:
    """It is generated unless `work` has it already."""
    folder, kind = work / name / f"{scale:g}", INPUTS[name]
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "project").mkdir(parents=True)
        if isinstance(kind, Varied):
            kind.vary(folder / "project", folder_of(kind.base, scale, work) / "project")
        else:
            kind(folder / "project", scale)
        (folder / "complete").touch()
    return folder


def without(name: str) -> Step:
    def remove(folder: Path) -> None:
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).unlink(missing_ok=True)

    return remove


def copied(folder: Path, *, leaving: str = "") -> None:
    """`copy` is the project, for a program that adds or replaces files."""
    without("copy")(folder)
    shutil.copytree(folder / "project", folder / "copy", copy_function=os.link, ignore=shutil.ignore_patterns(leaving))


bare = partial(copied, leaving="vac.toml")


def with_recipe(folder: Path) -> None:
    if not (folder / "project/vac.toml").exists():
        vac.init(folder / "project", title="Timing", scope="Generated.", limitations=["Synthetic."])


def _bundle(project: Path, out: Path) -> None:
    if not (report := vac.bundle(project, out)):
        raise Failed(f"{project} is refused: {report.refusals[0]}")


def bundled(folder: Path) -> None:
    if not (folder / "bundle").exists():
        with_recipe(folder)
        _bundle(folder / "project", folder / "bundle")


def with_earlier(folder: Path) -> None:
    """`earlier` is the bundle less the last hundredth of its rows."""
    bundled(folder)
    if not (folder / "earlier").exists():
        [path] = (folder / "project").glob("*.jsonl")
        copied(folder, leaving=path.name)
        with path.open("rb") as lines, (folder / "copy" / path.name).open("wb") as fewer:
            count = sum(1 for _ in lines)
            lines.seek(0)
            fewer.writelines(islice(lines, count * 99 // 100))
        _bundle(folder / "copy", folder / "earlier")


def bagged(folder: Path) -> None:
    if not (folder / "bag").exists():
        shutil.copytree(folder / "project", folder / "bag", copy_function=os.link)
        subprocess.run([sys.executable, "-m", "bagit", "--quiet", "--sha256", folder / "bag"], check=True)
