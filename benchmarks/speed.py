"""Time vac, keep each run as a row under docs/speed/, and rewrite the tables of docs/speed.md."""

import argparse
import compileall
import shutil
import statistics
import sys
import tempfile
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

import figures
from inputs import folder_of, with_bases
from measurements import MEASUREMENTS, SIZES, Measurement
from programs import ROOT, Failed, Timing
from rows import SHARED

_MOST_ROUNDS = 15


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as narrow, narrow/targets or '*/init'")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the size of each input")
    parser.add_argument("--runs", type=int, help=f"of each program; by default {_MOST_ROUNDS}, or fewer if it is slow")
    parser.add_argument("--no-save", action="store_true", help="print the figures, and leave docs/ alone")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the inputs here, and use any that it has")
    parser.add_argument("--list", action="store_true", help="print the names and their programs, and stop")
    return parser.parse_args()


def chosen(patterns: list[str]) -> list[Measurement]:
    def is_chosen(measurement: Measurement, pattern: str) -> bool:
        if measurement.by_name_only and pattern.partition("/")[0] != measurement.input:
            return False
        return fnmatch(measurement.name, pattern) or measurement.input == pattern

    if unknown := [pattern for pattern in patterns if not any(is_chosen(each, pattern) for each in MEASUREMENTS)]:
        sys.exit(f"No measurement is named {unknown[0]}. See --list.")
    return [each for each in MEASUREMENTS if any(is_chosen(each, pattern) for pattern in patterns or ["*"])]


def measure(measurement: Measurement, scale: float, runs: int | None, work: Path) -> list[figures.Row]:
    folders = {size: folder_of(measurement.input, scale * SIZES[size], work) for size in measurement.sizes}
    turns = [(program, size) for size in folders for program in measurement.programs]
    rounds: list[list[Timing]] = []
    while len(rounds) < (runs or _MOST_ROUNDS):
        rounds.append([program.run(folders[size]) for program, size in turns])
        if not runs and sum(timing.seconds for each in rounds for timing in each) > measurement.patience:
            break
    measurement.check_answers(folders["full"])
    rows = []
    for (program, size), timings in zip(turns, zip(*rounds, strict=True), strict=True):
        seconds, peak = statistics.median(each.seconds for each in timings), max(each.megabytes for each in timings)
        print(f"{measurement.name:22} {size:5} {seconds:9.4f} s {peak:6.0f} MB  {program.label}", flush=True)
        rows += [
            {"name": measurement.name, "program": program.label, "size": size, "scale": f"{scale:g}", "run": run}
            | {"seconds": f"{timing.seconds:.6f}", "megabytes": f"{timing.megabytes:.1f}"}
            for run, timing in enumerate(timings, 1)
        ]
    return rows


def save(measurement: Measurement, rows: list[figures.Row]) -> None:
    known, folder = [each.name for each in MEASUREMENTS], ROOT / "docs/speed"
    figures.replace_rows(folder / ("sized.csv" if "tenth" in measurement.sizes else "compared.csv"), rows, known)
    figures.replace_rows(folder / "machines.csv", [rows[0] | figures.machine()], known)


def main() -> None:
    asked = options()
    queue = chosen(asked.names)
    if asked.list:
        for each in queue if asked.names else MEASUREMENTS:
            print(f"{each.name:22} {'; '.join(program.label for program in each.programs)}")
        return
    if not all(map(find_spec, ("bagit", "duckdb", "numpy", "pandas"))):
        sys.exit("Install what vac is compared with: pip install -e '.[bench]'")
    if not (SHARED / "bench").is_dir():
        sys.exit(f"{SHARED} has no bench/. Set VAC_SHARED to the folder that has it, and cases/.")
    # An installed package is compiled, whatever PYTHONDONTWRITEBYTECODE says.
    for package in ("vac", "verifier"):
        compileall.compile_dir(ROOT / package, quiet=1)
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        work = (asked.keep or Path(scratch)).resolve()
        while queue:
            measurement = queue.pop(0)
            try:
                rows = measure(measurement, asked.scale, asked.runs, work)
                if not asked.no_save:
                    save(measurement, rows)
            except Failed as failed:
                failures.append(f"{measurement.name}: {failed}")
                print(failures[-1], file=sys.stderr)
            needed = {name for each in queue for name in with_bases(each.input)}
            for folder in Path(scratch).iterdir():
                if folder.name not in needed:
                    shutil.rmtree(folder)
    if not asked.no_save:
        figures.rewrite_page(ROOT / "docs")
    if failures:
        sys.exit("These were not measured, and keep their earlier rows:\n" + "\n".join(failures))


if __name__ == "__main__":
    main()
