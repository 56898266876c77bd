"""Which pinned files, and which members of them, a source reads."""

import io
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath

from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.bundle.globs import Glob, Labels
from vac_verifier.bundle.method import Dialect, Format, Pattern, Source
from vac_verifier.bundle.paths import LITTER
from vac_verifier.bundle.zips import DAMAGE, Zip, ZipInfo, directory_size
from vac_verifier.refusals import Refused
from vac_verifier.rows.csv_rows import read_csv
from vac_verifier.rows.json_rows import read_json, read_jsonl
from vac_verifier.rows.parquet_rows import read_parquet
from vac_verifier.rows.reading import Input, Task, Wanted
from vac_verifier.rows.xml_rows import read_xml

READERS: dict[Format, Callable[[Input, Wanted], Iterator[Task]]] = {
    "jsonl": read_jsonl,
    "json": read_json,
    "csv": read_csv,
    "parquet": read_parquet,
    "xml": read_xml,
}
_SUFFIXES: dict[str, Format] = {f".{name}": name for name in READERS} | {".ndjson": "jsonl", ".tsv": "csv"}


def matches(patterns: list[Pattern], paths: Collection[str], meter: Meter, where: str) -> dict[str, Labels]:
    """The paths that the patterns match, sorted, each with its labels."""
    found: dict[str, Labels] = {}
    for pattern in patterns:
        glob = Glob(pattern.glob, where)
        if glob.literal:
            selected: dict[str, Labels] = {pattern.glob: {}} if pattern.glob in paths else {}
        else:
            meter.charge("steps", glob.cost(paths), where)
            selected = glob.select(paths)
        if not selected:
            raise Refused("glob-unmatched", where, f"Nothing matches `{pattern.glob}`.")
        meter.charge("steps", len(selected) * len(pattern.labels), where)
        for path, captured in selected.items():
            if found.setdefault(path, pattern.labels | captured) != pattern.labels | captured:
                raise Refused("glob-two-labels", where, f"Two patterns give `{path}` different labels.")
    return dict(sorted(found.items()))


class Inputs:
    def __init__(self, source: Source, meter: Meter) -> None:
        self._source, self._meter = source, meter
        self.unused_dialects = {(dialect.file, dialect.member): dialect for dialect in source.dialects}
        self.members_passed_over = 0
        # Each file gets a reader of its own for each column.
        self._steps_per_file = 100 + sum(
            10 + len(column.map or ()) + len(column.null) + (len(column.one_of.exact) if column.one_of else 0)
            for column in source.columns.values()
        )

    def within(self, path: str, labels: Labels, blocks: Iterator[bytes]) -> Iterator[Input]:
        if not self._source.members:
            yield self._input(path, None, labels, blocks)
            return
        data = joined(blocks, self._meter, "seekable_bytes", path)
        try:
            self._meter.charge("steps", 2 * directory_size(io.BytesIO(data)), path)
            archive = Zip(io.BytesIO(data))
        except DAMAGE as error:
            raise _damaged(path, error) from error
        self._meter.check("files", len(archive.members), path)
        files = [member for member in archive.members if not member.orig_filename.endswith("/")]
        members, times = {m.orig_filename: m for m in files}, Counter(m.orig_filename for m in files)
        names = {name for name in members if not any(s == ".git" or LITTER.fullmatch(s) for s in name.split("/"))}
        selected = matches(self._source.members, names, self._meter, path)
        self.members_passed_over += len(files) - len(selected)
        for name, own_labels in selected.items():
            if times[name] > 1:
                raise Refused("member-repeated", path, f"The zip file holds `{name}` {times[name]} times.")
            yield self._input(path, name, labels | own_labels, self._blocks(archive, members[name], path))

    def _blocks(self, archive: Zip, member: ZipInfo, path: str) -> Iterator[bytes]:
        # zipfile never gives more than the size that a member declares.
        self._meter.charge("bytes_read", member.file_size, path)
        try:
            yield from archive.blocks(member)
        except DAMAGE as error:
            raise _damaged(path, error) from error

    def _input(self, path: str, member: str | None, labels: Labels, blocks: Iterator[bytes]) -> Input:
        name = path if member is None else f"{path}/{member}"
        self._meter.charge("steps", self._steps_per_file + 2 * len(labels), name)
        format_ = self._source.format or _SUFFIXES.get(PurePosixPath(name).suffix.lower())
        if format_ is None:
            raise Refused("format-unknown", name, "The file's suffix does not say which format it is in.")
        dialect = self.unused_dialects.pop((path, member), None) or Dialect(file=path)
        return Input(name, labels, format_, dialect, blocks, self._meter)


def _damaged(path: str, error: Exception) -> Refused:
    return Refused("members-unreadable", path, f"The file cannot be read as a zip file: {error}.")
