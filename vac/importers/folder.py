"""The folder that `vac init` looks at, read as the verifier will read it."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from vac.bundler.project import Project
from vac.bundler.settle import encoding_of
from vac.bundler.stage import read_blocks
from vac.importers.spelling import glob
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.method import Format, Pattern, Source
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Findings, Refused
from vac_verifier.rows.inputs import READERS, Inputs
from vac_verifier.rows.reading import Input, Task, Wanted

T = TypeVar("T")
WHOLE = Source(files=[Pattern(glob="*")], columns={}, key=[], rows=[])
"""A source that declares nothing."""


class _Visible(Project):
    """What a bundler may pick up, less links, hidden files and installed packages."""

    def paths(self) -> list[str]:
        return self._find(Glob("**", ""), follow_links=False)

    def _is_never_evidence(self, path: Path | os.DirEntry[str]) -> bool:
        is_locked = path.is_dir() and not os.access(path, os.R_OK | os.X_OK)
        return path.name.startswith(".") or path.name == "node_modules" or is_locked or super()._is_never_evidence(path)


class Folder:
    def __init__(self, root: Path, encoding: str | None = None) -> None:
        self.root, self.encoding = root, encoding
        self.paths = _Visible(root).paths()
        self._project = Project(root)
        self._latest: dict[str, Any] = {}

    def inputs(self, path: str, format_: Format | None = None, members: str | None = None) -> Iterator[Input]:
        source = WHOLE.model_copy(update={"format": format_, "members": [Pattern(glob=members)] if members else []})
        for file in Inputs(source, Meter(Budget())).within(path, {}, read_blocks(self.root / path)):
            head = next(file.blocks, b"")
            given = self.encoding if file.format == "csv" else None
            dialect = file.dialect.model_copy(update={"encoding": given or encoding_of(head)})
            yield replace(file, dialect=dialect, blocks=chain([head], file.blocks))

    def documents(self, path: str, format_: Format | None = None, members: str | None = None) -> Iterator[Any]:
        """Of a JSON, JSONL or XML file, or of the members of a zip file."""
        wanted = Wanted(WHOLE)
        wanted.flat = False
        for file in self.inputs(path, format_, members):
            yield from chain.from_iterable(pieces(file, wanted))

    def document(self, path: str) -> Any:
        """The last one is kept, since a log is read just after it is recognised."""
        if path not in self._latest:
            self._latest = {path: next(self.documents(path))}
        return self._latest[path]

    def labelled(self, label: str, paths: Mapping[str, str]) -> Any:
        """A source's `files`, giving each path its name: one pattern if that matches these alone, or else a list."""
        name, first = next(iter(paths.items()))
        before, found, after = first.rpartition(name)
        if found and len(paths) > 1:
            pattern = f"{glob(before)}{{{label}}}{glob(after)}"
            with suppress(Refused, OSError):
                matched = Glob(pattern, "").select(self._project.find(pattern, ""))
                if matched == {path: {label: name} for name, path in paths.items()}:
                    return pattern
        return {label: {name: glob(path) for name, path in paths.items()}}


def pieces(file: Input, wanted: Wanted) -> Iterator[Any]:
    """Each a list of documents or an Arrow table. The first fault in the file is raised."""
    return filter(len, map(_parsed, READERS[file.format](file, wanted)))


def of_each_piece(work: Callable[[Any], T], file: Input, wanted: Wanted) -> Iterator[T]:
    """The same pieces, empty ones too, parsed and worked on by several threads."""
    return in_order(lambda task: work(_parsed(task)), READERS[file.format](file, wanted))


def _parsed(task: Task) -> Any:
    findings = Findings(1)
    documents = task(findings).documents
    for refused in findings.refused.values():
        raise refused
    return documents


def short_names(paths: Sequence[str]) -> dict[str, str]:
    """Each path, under the part of it that the others lack."""
    start = len(re.sub(r"[^/_-]*\Z", "", os.path.commonprefix(paths)))  # noqa: RUF071 - part of a name will do
    rests = [path[start:] for path in paths]
    ending = os.path.commonprefix([rest[::-1] for rest in rests])[::-1]  # noqa: RUF071
    end = len(re.sub(r"\A[^/.]*", "", ending))
    names = [rest[: len(rest) - end] for rest in rests]
    return dict(zip(names if all(names) else paths, paths, strict=True))


def described(refused: Refused) -> str:
    refusal = refused.refusal
    return f"{refusal.where}: {refusal.message} {refusal.hint}".strip()
