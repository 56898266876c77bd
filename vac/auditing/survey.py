"""Every edit that there is to try: of the manifest, of each source's files, and of each surface."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import NamedTuple

import pyarrow as pa

from vac.auditing import outlines
from vac.auditing.edits import Content, Edit, remove_whole, repeat_whole
from vac.auditing.fields import Field
from vac.auditing.forgery import Forgery
from vac.auditing.model import Part
from vac.auditing.parquet import parquet_edits
from vac.auditing.sampling import Sampler
from vac.auditing.splicing import TextSurvey, decode
from vac.auditing.values import Syntax
from vac.bundler.settle import encoding_of
from vac.syncing.document import Document
from vac_verifier.budget import Meter
from vac_verifier.bundle.manifest import Manifest
from vac_verifier.bundle.method import Encoding, Source, TextSurface
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST, PROBE_RECORD
from vac_verifier.refusals import Refused
from vac_verifier.rows.csv_rows import folded
from vac_verifier.rows.inputs import Inputs, matches
from vac_verifier.rows.reading import Input

_XML_ENCODING = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")


class _RowFile(NamedTuple):
    content: Content
    file: Input
    size: int
    sources: list[Source]


class Survey:
    def __init__(
        self, forgery: Forgery, manifest: Manifest, rows: int, random: Random, room: int, meter: Meter
    ) -> None:
        self._forgery, self._manifest, self._meter = forgery, manifest, meter
        sizes = {artifact.path.removeprefix(EVIDENCE): artifact.size for artifact in manifest.artifacts}
        texts = (surface for surface in manifest.method.surfaces if isinstance(surface, TextSurface))
        self._shown = {file.path: file for surface in texts for file in surface.files}
        self._readable = sizes.keys() - {PROBE_RECORD}
        self._used = set(self._shown)
        self._row_files = self._find_row_files()
        self._samplers: dict[Part, Sampler] = {
            "manifest": Sampler(random, room, forgery.size(MANIFEST)),
            "rows": Sampler(random, room, sum(each.size for each in self._row_files), rows),
            "surface": Sampler(random, room, sum(sizes[path] for path in self._shown)),
        }
        self.edits: list[Edit] = []
        self.not_edited: list[str] = []
        self._records()
        self._rows()
        self._surfaces()
        self.not_edited += (f"{path}: no source or surface reads it" for path in sizes if path not in self._used)

    def _records(self) -> None:
        records = {MANIFEST: MANIFEST}
        if any(assumption.probe for assumption in self._manifest.method.assumptions.values()):
            records[PROBE_RECORD] = EVIDENCE + PROBE_RECORD
            self._used.add(PROBE_RECORD)
        for name, path in records.items():
            self._text(Content("manifest", name, path), "utf-8", "json", outlines.json_document, Field(""), 1)

    def _find_row_files(self) -> list[_RowFile]:
        files: dict[str, _RowFile] = {}
        for name, source in self._manifest.method.sources.items():
            inputs, where = Inputs(source, self._meter), f"sources.{name}"
            for path in matches(source.files, self._readable, self._meter, where):
                self._used.add(path)
                patterns = [" ".join(each.glob for each in globs) for globs in (source.files, source.members) if globs]
                data = self._forgery.read(EVIDENCE + path) if source.members else b""
                for file in inputs.within(path, {}, iter([data])):
                    content = Content("rows", "/".join(patterns), EVIDENCE + path, file.name[len(path) + 1 :] or None)
                    size = self._forgery.size(content.path, content.member)
                    files.setdefault(file.name, _RowFile(content, file, size, [])).sources.append(source)
        return list(files.values())

    def _rows(self) -> None:
        alike: dict[str, list[_RowFile]] = defaultdict(list)
        for each in self._row_files:
            alike[each.content.files].append(each)
        for group in alike.values():
            indexes, weight = self._samplers["rows"].take(len(group), 1)
            for content, file, _, sources in (group[index] for index in indexes):
                whole = partial(Edit, content, Field("the whole file"), ())
                self.edits += [whole("delete", remove_whole, weight), whole("repeat", repeat_whole, weight)]
                with self._unless_unreadable(file.name):
                    self._file_of_rows(content, file, sources, weight)

    def _file_of_rows(self, content: Content, file: Input, sources: list[Source], weight: float) -> None:
        dialect = file.dialect
        spell: Callable[[str], str] = folded if file.format == "csv" and dialect.headers == "folded" else str
        root, read = Field.of_sources(sources, spell), partial(self._forgery.read, content.path, content.member)
        if file.format == "parquet":
            self.edits += list(parquet_edits(content, read(), root, self._samplers["rows"], weight, self._meter))
        elif file.format == "xml":
            self._text(content, _xml_encoding(read()), "cell", outlines.xml_document, root, weight)
        elif file.format == "csv":
            layout = partial(
                outlines.csv_records, delimiter=dialect.delimiter, title_rows=dialect.title_rows, spell=spell
            )
            self._text(content, dialect.encoding, "cell", layout, root, weight)
        else:
            outline = outlines.json_lines if file.format == "jsonl" else outlines.json_document
            self._text(content, dialect.encoding, "json", outline, root, weight)

    def _surfaces(self) -> None:
        files = list(self._shown.values())
        indexes, weight = self._samplers["surface"].take(len(files), 1, alike=False)
        for file in (files[index] for index in indexes):
            with self._unless_unreadable(file.path):
                content = Content("surface", file.path, EVIDENCE + file.path)
                self._text(content, file.encoding, "text", outlines.text_lines, Field(""), weight)

    def _text(
        self,
        content: Content,
        encoding: Encoding,
        syntax: Syntax,
        outline: Callable[[str], Sequence[outlines.Node]],
        root: Field,
        weight: float,
    ) -> None:
        data = self._forgery.read(content.path, content.member)
        codec = Document(data[:4], encoding).codec
        text = decode(data, codec)
        survey = TextSurvey(content, text, codec, syntax, self._samplers[content.part])
        self.edits += survey.edits(outline(text), root, (), weight)

    @contextmanager
    def _unless_unreadable(self, name: str) -> Iterator[None]:
        """A verifier passes over a surface's invalid bytes, and over the Parquet columns that it does not need."""
        try:
            yield
        except (UnicodeError, pa.ArrowException, OSError) as error:
            self.not_edited.append(f"{name}: it cannot be read whole ({error})")
        except Refused as refused:
            self.not_edited.append(f"{name}: {refused.refusal.message}")


def _xml_encoding(data: bytes) -> Encoding:
    declared = _XML_ENCODING.match(data)
    encoding: Encoding = declared[1].decode() if declared else encoding_of(data[:4])  # type: ignore[assignment]
    return encoding
