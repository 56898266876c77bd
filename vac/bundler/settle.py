"""What only the files can say about a source, settled once so that no verifier has to guess."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import jiter
import pyarrow as pa

from vac.bundler.csv_layout import settle_layout
from vac.bundler.spelling import settle_spelling
from vac.bundler.stage import Stage
from vac.recipe import model as recipe
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Dialect, Source, Step
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.inputs import READERS, Inputs
from vac_verifier.rows.reading import Input, Wanted, as_utf8
from vac_verifier.rows.walk import walk


def encoding_of(head: bytes) -> Any:
    """UTF-8, UTF-16 or UTF-32, told by the first bytes. Any other is named in the recipe."""
    return json.detect_encoding(head).removesuffix("-sig")


def settle(
    given: recipe.Source, draft: Source, paths: list[str], stage: Stage, budget: Budget, findings: Findings
) -> Source:
    """A file that cannot be read is passed over here: the derivation says what is wrong with it."""
    formats, plain = set(), {path: Dialect(file=path) for path in paths}

    def each_file(source: Source, dialect_of: Callable[[recipe.Source, Source, Input], Dialect]) -> Source:
        dialects = []
        for path, file in _inputs(source, paths, stage, budget):
            formats.add(file.format)
            with findings.attempt():
                if (dialect := dialect_of(given, source, file)) != plain[path]:
                    dialects.append(dialect.model_copy(update={"member": file.name[len(path) + 1 :] or None}))
        return source.model_copy(update={"dialects": dialects})

    source = each_file(draft, _dialect)
    source = source.model_copy(update={"rows": _walks(source, paths, stage, budget)})
    has_spelling = "csv" in formats or any(column.type == "time" for column in source.columns.values())
    return each_file(source, settle_spelling) if has_spelling else source


def _inputs(source: Source, paths: list[str], stage: Stage, budget: Budget) -> Iterator[tuple[str, Input]]:
    inputs = Inputs(source, Meter(budget))
    for path in paths:
        with suppress(Refused):
            yield from ((path, file) for file in inputs.within(path, {}, stage.blocks(path)))


def _dialect(given: recipe.Source, source: Source, file: Input) -> Dialect:
    times = [name for name, column in source.columns.items() if column.type == "time"]
    settled: dict[str, Any] = {"time_formats": dict.fromkeys(times, given.time_format) if given.time_format else {}}
    if file.format in ("csv", "xml"):
        decimal = given.decimal or ("," if given.thousands == "." else ".")
        settled |= {"trim": given.trim, "decimal": decimal, "thousands": given.thousands}
    head = b""
    if file.format in ("jsonl", "json", "csv"):
        with suppress(Refused):
            head = next(file.blocks, b"")
        settled["encoding"] = given.encoding or encoding_of(head)
    dialect = file.dialect.model_copy(update=settled)
    return settle_layout(given, Wanted(source), head, dialect, file.name) if file.format == "csv" else dialect


def _walks(source: Source, paths: list[str], stage: Stage, budget: Budget) -> list[Step]:
    """Whether each bracket walks a map or an array, which gives its column a type."""
    steps = list(source.rows)
    open_ones = [place for place, step in enumerate(steps) if step.op == "array"]
    for _, file in _inputs(source, paths, stage, budget) if open_ones else ():
        with suppress(Refused):
            for documents in _documents(file, source):
                while open_ones:
                    reached, _ = walk(documents, steps[: open_ones[0]], file.meter, file.name)
                    if (node := next((n for n in reached.nodes if n and isinstance(n, dict | list)), None)) is None:
                        break
                    place = open_ones.pop(0)
                    steps[place] = Step(op="map" if isinstance(node, dict) else "array", arg=steps[place].arg)
                if not open_ones:
                    return steps
    return steps


def _documents(file: Input, source: Source) -> Iterator[list[Any]]:
    """The start of a JSON document comes first: it often says enough, unless a path counts from an array's end."""
    if file.format == "json" and not any(isinstance(step.arg, int) and step.arg < 0 for step in source.rows):
        head = next(file.blocks, b"")
        with suppress(ValueError):
            yield [jiter.from_json(next(as_utf8(replace(file, blocks=iter([head])))), partial_mode=True)]
        file = replace(file, blocks=chain([head], file.blocks))
    for task in READERS[file.format](file, Wanted(source)):
        documents = task(Findings(1)).documents
        yield documents.to_pylist() if isinstance(documents, pa.Table) else documents
