"""Seeded projects that the engine was not built around, each stressing one thing."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from backports.zstd import zipfile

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


def _lines(path: Path, documents: Iterable[Any]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)


def _over_jsonl(count: int, table: str, *, models: int = 20, source: str = "") -> Workload:
    def write(folder: Path, scale: float) -> None:
        _lines(folder / "s.jsonl", rows(count * scale, round(models * scale) if models > 20 else models))
        write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}\n{source}', table)

    return write


def _parquet(folder: Path, scale: float) -> None:
    pq.write_table(pa.Table.from_pylist(list(rows(2_000_000 * scale))), folder / "s.parquet")
    write_recipe(folder, f'files = "s.parquet"\n{_KEYED}')


def _one_document(folder: Path, scale: float) -> None:
    document = {
        "samples": [row | {"log": [{"role": "user", "text": "word " * 90}] * 6} for row in rows(100_000 * scale)]
    }
    (folder / "s.json").write_text(json.dumps(document), encoding="utf-8")
    write_recipe(folder, f'files = "s.json"\nrows = "doc.samples[i]"\n{_KEYED}')


def _zip_members(folder: Path, scale: float) -> None:
    with zipfile.ZipFile(folder / "s.eval", "w", zipfile.ZIP_ZSTANDARD) as archive:
        for index, row in enumerate(rows(20_000 * scale)):
            archive.writestr(f"samples/{index}.json", json.dumps(row | {"events": [{"text": "word " * 60}] * 20}))
    write_recipe(folder, f'files = "s.eval"\nmembers = "samples/*.json"\n{_KEYED}')


def _times(folder: Path, scale: float) -> None:
    def stamped(row: dict[str, Any]) -> dict[str, Any]:
        return row | {"t": f"2026-03-04T05:06:07.{row['task']:06}Z"}

    _lines(folder / "s.jsonl", map(stamped, rows(1_000_000 * scale)))
    table = (
        'by = ["model"]\norder = "t"\ncolumns = { last = "last(score)", median = "median(score)", top = "max(score)" }'
    )
    write_recipe(folder, f'files = "s.jsonl"\n{_KEYED[:-2]}, t = "time" }}', table)


def _lookup(folder: Path, scale: float) -> None:
    _lines(folder / "s.jsonl", rows(1_000_000 * scale))
    _lines(folder / "tasks.jsonl", ({"task": task, "level": task % 5} for task in range(round(50_000 * scale))))
    source = f'files = "s.jsonl"\n{_KEYED}\nroster = {{ of = "tasks", on = ["task"], per = ["model"] }}\n'
    source += '[sources.tasks]\nfiles = "tasks.jsonl"\nkey = ["task"]\ncolumns = { task = "int", level = "int" }'
    write_recipe(
        folder, source, 'lookup = { from = "tasks", on = ["task"] }\nby = ["level"]\ncolumns.m = "mean(score)"'
    )


def _surface(folder: Path, scale: float) -> None:
    shown = list(rows(10_000 * scale, round(10_000 * scale)))
    _lines(folder / "s.jsonl", shown)
    (folder / "R.md").write_text(
        "".join(f"| {row['model']} | {row['score']:.1%} |\n" for row in shown), encoding="utf-8"
    )
    surface = '[[surfaces]]\nfiles = "R.md"\ntable = "t"\ntext = "| {model} | {mean:.1%} |"'
    write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}', f"{_MEAN}\n{surface}")


def attachments(count: int, size: int) -> Workload:
    def write(folder: Path, scale: float) -> None:
        (folder / "files").mkdir()
        many = count > 100
        for index in range(round(count * scale) if many else count):
            (folder / f"files/{index}.bin").write_bytes(os.urandom(size if many else round(size * scale)))
        _lines(folder / "s.jsonl", rows(20))
        write_recipe(folder, f'files = "s.jsonl"\n{_KEYED}', claim='attachments = "files/*"')

    return write


_HALF = 'exclude.low = { when = "score < floor", reason = "Low." }'
WORKLOADS: dict[str, Workload] = {
    "Parquet, 2 million rows": _parquet,
    "One JSON document of 300 MB": _one_document,
    "A zip log of 20,000 samples": _zip_members,
    "100,000 published groups": _over_jsonl(1_000_000, _MEAN + '\ncolumns.se = "stderr(score)"', models=100_000),
    "A million excluded rows": _over_jsonl(2_000_000, f"{_HALF}\n{_MEAN}\n[values]\nfloor = 0.5"),
    "A mean of a million distinct ratios": _over_jsonl(1_000_000, 'by = []\ncolumns.m = "mean(score / tokens)"'),
    "A million rows of `if` and `coalesce`": _over_jsonl(
        1_000_000, "by = []\ncolumns.m = \"sum(coalesce(score, 0) if model == 'm1' else 0)\""
    ),
    "A million timed rows, with `last` and `median`": _times,
    "A million rows with a lookup and a roster": _lookup,
    "A surface of 10,000 rows": _surface,
    "20,000 small attachments": attachments(20_000, 2_000),
    "1 GB in four attachments": attachments(4, 250_000_000),
}
