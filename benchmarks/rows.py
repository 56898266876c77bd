"""The rows of the shared generator, and variations on them that give the same answers."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from programs import ROOT

SHARED = Path(os.environ.get("VAC_SHARED", ROOT.parent / "shared")).resolve()
ROWS = "rows.jsonl"
Variation = Callable[[Path, Path], None]
"""Writes a project to the first folder, from the one in the second."""


def generated(shape: str, count: int) -> Callable[[Path, float], None]:
    def write(folder: Path, scale: float) -> None:
        # Each model and run needs rows that are not errors.
        rows = str(max(round(count * scale), 1000))
        subprocess.run([sys.executable, SHARED / "bench/generate.py", shape, rows, folder, "7"], check=True)

    return write


def _rewrite(folder: Path, base: Path, change: Callable[[bytes], bytes]) -> None:
    shutil.copy(base / "vac.toml", folder)
    with (base / ROWS).open("rb") as lines, (folder / ROWS).open("wb") as file:
        file.writelines(map(change, lines))


def _anything(random: Random, depth: int = 0) -> Any:
    match random.randrange(7 if depth < 2 else 5):
        case 5:
            return [_anything(random, depth + 1) for _ in range(random.randrange(3))]
        case 6:
            return {f"k{random.randrange(500)}": _anything(random, depth + 1) for _ in range(random.randrange(3))}
        case scalar:
            return (None, True, random.randrange(1000), random.random(), "timeout")[scalar]


def _disturb(fields: dict[str, Any], names: tuple[str, ...], random: Random) -> None:
    for name in names:
        if (luck := random.random()) < 0.15:
            fields.pop(name, None)
        elif luck < 0.3:
            fields[name] = _anything(random)


def irregular(folder: Path, base: Path) -> None:
    """Undeclared fields come and go and change type, at the top level and below it."""
    random = Random(11)

    def change(line: bytes) -> bytes:
        row = json.loads(line)
        _disturb(row["doc"], ("choices", "id", "source"), random)
        _disturb(row["arguments"], ("until", "temperature", "seed"), random)
        _disturb(row, ("latency_ms", "cost", "filtered_resps", "doc_hash", "error", "usage", "metadata"), random)
        if random.random() < 0.3:
            row["resps"] = row["resps"][0][0]
        if random.random() < 0.3:
            row["arguments"]["prompt"] = [{"role": "user", "content": row["arguments"]["prompt"]}]
        return json.dumps(row, ensure_ascii=False).encode() + b"\n"

    _rewrite(folder, base, change)


def heavy(folder: Path, base: Path) -> None:
    """Each row gains a transcript nine times its size."""
    _rewrite(folder, base, lambda line: b'%s, "turns": [%s]}\n' % (line[:-2], b", ".join([line[:-1]] * 9)))


def tenfold(folder: Path, base: Path) -> None:
    """Each task becomes ten."""
    _rewrite(folder, base, lambda line: b"".join(line.replace(b'"task-0', b'"task-%d' % n) for n in range(10)))


def misreported(folder: Path, base: Path) -> None:
    """A table of results in which every number is wrong."""
    os.link(base / ROWS, folder / ROWS)
    surface = '[[surfaces]]\nfiles = "R.md"\ntable = "models"\ntext = "| {model} | {accuracy:.2%} |"\n'
    (folder / "vac.toml").write_text((base / "vac.toml").read_text(encoding="utf-8") + surface, encoding="utf-8")
    (folder / "R.md").write_text("".join(f"| org/model-{n:02} | 12.34% |\n" for n in range(20)), encoding="utf-8")
