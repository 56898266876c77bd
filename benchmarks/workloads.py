"""Seeded projects that the engine was not built around, each stressing one thing."""

import json
import math
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Workload = Callable[[Path, float], None]
"""Writes a project to a folder, with its size times a factor."""

_KEYED = 'key = ["model", "task"]\ncolumns = { model = "text", task = "int", score = "number", tokens = "int" }'
_MEAN = 'by = ["model"]\ncolumns.mean = "mean(score)"'


def write_recipe(folder: Path, source: str, table: str = _MEAN, *, claim: str = "") -> None:
    prose = 'title = "Timing"\nstatement = "Timing."\nscope = "Generated."\nlimitations = ["Synthetic."]'
    text = f'[claim]\n{prose}\npublish = ["t"]\n{claim}\n[sources.s]\n{source}\n[tables.t]\nfrom = "s"\n{table}\n'
    (folder / "vac.toml").write_text(text, encoding="utf-8")


def rows(count: float, models: int = 20) -> Iterator[dict[str, Any]]:
    random = Random(5)
    for index in range(round(count)):
        task, model = divmod(index, models)
        yield {"model": f"m{model}", "task": task, "score": random.random(), "tokens": random.randrange(1, 10**6)}


def write_lines(path: Path, documents: Iterable[Any]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)


def _over_jsonl(count: int, table: str, *, models: int = 20) -> Workload:
    def write(folder: Path, scale: float) -> None:
        write_lines(folder / "s.jsonl", rows(count * scale, round(models * scale) if models > 20 else models))
        write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}', table)

    return write


def parquet(folder: Path, scale: float) -> None:
    pq.write_table(pa.Table.from_pylist(list(rows(2_000_000 * scale))), folder / "s.parquet")
    write_recipe(folder, f'files = "s.parquet"\n{_KEYED}')


def one_document(folder: Path, scale: float) -> None:
    document = {
        "samples": [row | {"log": [{"role": "user", "text": "word " * 90}] * 6} for row in rows(100_000 * scale)]
    }
    (folder / "s.json").write_text(json.dumps(document), encoding="utf-8")
    write_recipe(folder, f'files = "s.json"\nrows = "doc.samples[i]"\n{_KEYED}')


def times(folder: Path, scale: float) -> None:
    def stamped(row: dict[str, Any]) -> dict[str, Any]:
        return row | {"t": f"2026-03-04T05:06:07.{row['task']:06}Z"}

    write_lines(folder / "s.jsonl", map(stamped, rows(1_000_000 * scale)))
    table = (
        'by = ["model"]\norder = "t"\ncolumns = { last = "last(score)", median = "median(score)", top = "max(score)" }'
    )
    write_recipe(folder, f'files = "s.jsonl"\n{_KEYED[:-2]}, t = "time" }}', table)


def lookup(folder: Path, scale: float) -> None:
    write_lines(folder / "s.jsonl", rows(1_000_000 * scale))
    write_lines(folder / "tasks.jsonl", ({"task": task, "level": task % 5} for task in range(round(50_000 * scale))))
    source = f'files = "s.jsonl"\n{_KEYED}\nroster = {{ of = "tasks", on = ["task"], per = ["model"] }}\n'
    source += '[sources.tasks]\nfiles = "tasks.jsonl"\nkey = ["task"]\ncolumns = { task = "int", level = "int" }'
    write_recipe(
        folder, source, 'lookup = { from = "tasks", on = ["task"] }\nby = ["level"]\ncolumns.m = "mean(score)"'
    )


def surface(*, shift: float) -> Workload:
    def write(folder: Path, scale: float) -> None:
        shown = list(rows(10_000 * scale, round(10_000 * scale)))
        write_lines(folder / "s.jsonl", shown)
        lines = (f"| {row['model']} | {row['score'] + shift:.1%} |\n" for row in shown)
        (folder / "R.md").write_text("".join(lines), encoding="utf-8")
        shows = '[[surfaces]]\nfiles = "R.md"\ntable = "t"\ntext = "| {model} | {mean:.1%} |"'
        write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}', f"{_MEAN}\n{shows}")

    return write


def many_files(folder: Path, scale: float) -> None:
    scores = rows(100 * math.ceil(5000 * scale))
    for number in range(math.ceil(5000 * scale)):
        write_lines(folder / f"part-{number}.jsonl", islice(scores, 100))
    write_recipe(folder, f'files = "part-*.jsonl"\n{_KEYED}')


def attachments(count: int, size: int) -> Workload:
    def write(folder: Path, scale: float) -> None:
        (folder / "files").mkdir()
        many = count > 100
        for index in range(round(count * scale) if many else count):
            (folder / f"files/{index}.bin").write_bytes(os.urandom(size if many else round(size * scale)))
        write_lines(folder / "s.jsonl", rows(20))
        write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}', claim='attachments = "files/*"')

    return write


_HALF = 'exclude.low = { when = "score < floor", reason = "Low." }'
groups = _over_jsonl(1_000_000, _MEAN + '\ncolumns.se = "stderr(score)"', models=100_000)
excluded = _over_jsonl(2_000_000, f"{_HALF}\n{_MEAN}\n[values]\nfloor = 0.5")
ratios = _over_jsonl(1_000_000, 'by = []\ncolumns.m = "mean(score / tokens)"')
conditions = _over_jsonl(1_000_000, "by = []\ncolumns.m = \"sum(coalesce(score, 0) if model == 'm1' else 0)\"")
