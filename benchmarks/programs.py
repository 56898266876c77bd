"""The programs that are timed. Each runs as a process of its own, in an input's folder."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
Step = Callable[[Path], object]

# This checkout is what is measured, whatever is installed.
_ENVIRONMENT = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "verifier")))}
# `timeit` turns the collector off, which no caller does.
_WARM = """\
import statistics, timeit
{imports}
print(statistics.median(timeit.repeat(lambda: {call}, "import gc; gc.enable()", number=1, repeat=23)[3:]))
"""


class Failed(Exception):
    """A program did not do its job, so its time means nothing."""


class Timing(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Program:
    label: str
    arguments: Sequence[str | Path]
    """Python's."""
    before: Sequence[Step] = ()
    """Done before each run, off the clock."""
    exit_codes: Sequence[int] = (0,)
    times_itself: bool = False

    def output(self, folder: Path) -> Path:
        return folder / f"{self.label.replace('/', ' ')}.out"

    def run(self, folder: Path) -> Timing:
        for step in self.before:
            step(folder)
        stopwatch = [sys.executable, "-IS", HERE / "stopwatch.py", self.output(folder), sys.executable, *self.arguments]
        done = subprocess.run(stopwatch, cwd=folder, env=_ENVIRONMENT, capture_output=True, text=True, check=True)
        exit_code, seconds, peak = done.stdout.split()
        said = self.output(folder).read_text(encoding="utf-8") if self.times_itself else ""
        if int(exit_code) not in self.exit_codes:
            with self.output(folder).open(encoding="utf-8") as output:
                raise Failed(f"`{self.label}` in {folder.name} exited {exit_code}.\n{output.read(2000)}{done.stderr}")
        return Timing(float(said or seconds), int(peak) / 1e6)


def command(line: str, *before: Step, exit_codes: Sequence[int] = (0,)) -> Program:
    return Program(f"vac {line}", ["-m", "vac", *shlex.split(line)], before, exit_codes)


def call(expression: str, *before: Step) -> Program:
    """A script that makes one call of the library, whose result must be true."""
    return Program(f"vac.{expression}", ["-c", f"import vac; assert vac.{expression}"], before)


def warm(label: str, expression: str, *before: Step, imports: str = "import vac") -> Program:
    """The median of twenty calls in a process that has made three already."""
    return Program(label, ["-c", _WARM.format(imports=imports, call=expression)], before, times_itself=True)


def warm_call(expression: str, *before: Step) -> Program:
    return warm(f"warm vac.{expression}", f"vac.{expression} or exit(1)", *before)


def importing(modules: str) -> Program:
    return Program(f"import {modules}", ["-c", f"import {modules}"])
