"""Files that no harness wrote: a preview of their columns, and a recipe to start from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac.bundler.spelling import settle_spelling
from vac.importers.draft import ColumnPreview, Draft, Keys, Preview, rule
from vac.importers.folder import Folder, described, short_names
from vac.importers.logged import column
from vac.importers.plain_files import UNSETTLED, KeyPath, Rows, UnclearHeader, declaring, read_rows, reopened
from vac.importers.plain_types import (
    SPELLINGS,
    Typed,
    as_labels,
    candidate_keys,
    look_alikes,
    looks_like_index,
    stray_text,
    typed,
)
from vac.importers.spelling import Names, glob, placeholder, prose
from vac.importers.totals import MOST_ROWS, total_labels
from vac_verifier.arrays import TEXT, array
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Refused
from vac_verifier.rows.cells import read_spelled_time
from vac_verifier.rows.csv_rows import folded

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")
_MOST_SOURCES = 20
_MOST_MEASURES = 12
_MOST_GROUPS = 200
_GROUP_NAMES = ("model", "model_name", "model_id", "agent", "system", "method", "arm", "variant", "file", "key")
_SCORE = re.compile(r"(^|_)(correct|pass(ed)?|success|solved|resolved|score|acc(uracy)?|reward)($|_)")


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    """Files with the same columns, in one folder, make one source."""
    alike: dict[tuple[Any, ...], list[Rows]] = defaultdict(list)
    for name in paths:
        try:
            rows = read_rows(folder, name)
        except Refused as refused:
            is_legacy = refused.refusal.site == "text-not-utf8"
            advice = "It is not UTF-8. Give `--encoding`: Excel on Windows writes cp1252."
            draft.leave_out(name, advice if is_legacy else described(refused))
            continue
        except UnclearHeader as unclear:
            draft.leave_out(
                name,
                f"{unclear} Give it one header, as wide as its rows, or write its source by hand with `title_rows`.",
            )
            continue
        for other in rows.other_arrays:
            draft.leave_out(f"{other} of {name}", f"Only {rows.at} is read.")
        shape = posixpath.dirname(name), posixpath.splitext(name)[1], rows.at, frozenset(rows.columns)
        if not (rows.size and rows.columns):
            draft.leave_out(name, "It holds no rows with named columns.")
        elif shape not in alike and len(alike) == _MOST_SOURCES:
            draft.leave_out(name, f"A starter recipe has at most {_MOST_SOURCES} sources.")
        else:
            alike[shape].append(rows)
    for files in alike.values():
        _Starter(folder, draft, files, alone=len(alike) == 1).add()


class _Starter:
    def __init__(self, folder: Folder, draft: Draft, files: list[Rows], *, alone: bool) -> None:
        self._folder, self._draft, self._files, self._first = folder, draft, files, files[0]
        self._labels = short_names([rows.file for rows in files])
        stem = posixpath.dirname(files[0].file) if files[1:] else posixpath.splitext(files[0].file)[0]
        self._stem = posixpath.basename(stem) or "results"
        self._prefix = "" if alone else f"{self._stem}_"
        self._types: dict[str, Typed] = {}
        self._tails: dict[str, list[Any]] = {}
        if files[1:]:
            labels = zip(array(list(self._labels), TEXT), files, strict=True)
            self._types["file"] = _of_labels(pa.repeat(label, rows.size) for label, rows in labels)
        for name in self._first.brackets:
            self._types[name] = _of_labels(array(rows.brackets[name], TEXT) for rows in files)
        names = Names([*self._types, "rows", *(str(step.arg) for step in self._first.steps if step.op != "key")])
        self._paths = {names.new(_wish(keys)): keys for keys in self._first.columns}
        for name, (found, tail) in zip(self._paths, in_order(self._read, self._paths.values()), strict=True):
            self._types[name], self._tails[name] = found, tail

    def _read(self, keys: KeyPath) -> tuple[Typed, list[Any]]:
        """A column's type, and its last few pieces."""
        pieces = [piece for rows in self._files for piece in rows.columns.pop(keys)]
        return typed(pieces, textual=self._first.dialect is not None), _tail(pieces)

    def add(self) -> None:
        draft, types, size = self._draft, self._types, sum(rows.size for rows in self._files)
        measures = [
            name
            for name, each in types.items()
            if each.type in ("bool", "number") or (each.type == "int" and not looks_like_index(name))
        ]
        labels = {n: each.values for n, each in types.items() if each.values is not None and n not in measures}
        distinct = {name: len(values.dictionary) for name, values in labels.items()}
        whole = sorted((name for name in labels if not types[name].nulls), key=lambda name: not looks_like_index(name))
        keys = [[name for name in labels if name in key] for key in candidate_keys({n: labels[n] for n in whole})]
        groups = [name for name in _GROUP_NAMES if name in whole and 1 < distinct[name] <= min(_MOST_GROUPS, size - 1)]
        measures = sorted(measures, key=lambda name: not _SCORE.search(name))[:_MOST_MEASURES]
        settings = self._settle(measures, list(labels)) if self._first.dialect else {}
        columns = [ColumnPreview(name, each.type, each.nulls, distinct.get(name)) for name, each in types.items()]
        draft.previews.append(Preview(list(self._labels.values()), size, columns, keys))
        draft.found.append(
            f"Plain rows: {self._first.file}" + f" and {len(self._files) - 1:,} more" * (len(self._files) > 1)
        )
        declared = {name: self._column(name) for name in self._paths if name in (*labels, *measures)}
        totals = self._totals(labels, measures)
        used = {*(keys[0] if keys else ()), *groups[:1], *measures, *totals}
        # A CSV file's header is found by the declared names, so every one helps.
        declared = declared if self._first.dialect else {name: spec for name, spec in declared.items() if name in used}
        about = "Check that the key is what should identify a row: it is only the first that fits these rows."
        source = draft.source(
            self._stem,
            about if keys else "No set of labels tells these rows apart. Check for repeated rows, and name a key.",
            files=self._folder.labelled("file", self._labels) if self._files[1:] else glob(self._first.file),
            rows=self._first.at if self._first.steps else None,
            key=keys[0] if keys else [],
            count=size,
            absent="The file has no rows here." if any(rows.has_gaps for rows in self._files) else None,
            **settings,
            columns=declared,
        )
        if not keys:
            draft.notes.append(
                f"{self._first.file}: no set of labels tells the rows apart, so repeats are not checked."
            )
        self._warn(labels, groups[:1])
        for name, found in totals.items():
            exclude = {"total": rule(f"coalesce({name}, '') in {found!r}", "The row sums up others.")}
            source = draft.table(f"{self._prefix}counted", source, exclude=exclude)
            draft.notes.append(f"{self._first.file}: the rows whose `{name}` is in {found!r} are totals, and excluded.")
        self._add_tables(source, measures, groups[:1])

    def _totals(self, labels: dict[str, Any], measures: list[str]) -> dict[str, list[str]]:
        """The column that labels the rows of totals, and those labels. In a long file, only its end is looked at."""
        columns = [[_rough_number(cell) for cell in _cells(self._tails[name])] for name in measures]
        for name in labels:
            if (
                name in self._paths
                and self._types[name].type == "text"
                and (found := total_labels(_cells(self._tails[name]), columns))
            ):
                return {name: found}
        return {}

    def _warn(self, labels: dict[str, Any], group: list[str]) -> None:
        for name, values in labels.items():
            is_text = self._types[name].type == "text" and name in self._paths and not looks_like_index(name)
            if is_text and (stray := stray_text(values)):
                self._draft.notes.append(f"{self._first.file}: `{name}` is not averaged, since {stray!r} is text.")
        for name in group:
            if pair := look_alikes(labels[name]):
                self._draft.notes.append(f"{self._first.file}: {pair[0]!a} and {pair[1]!a} are two groups of `{name}`.")

    def _column(self, name: str) -> str | Keys:
        found, keys = self._types[name], self._paths[name]
        at = self._first.column_at(keys)
        if (
            self._first.dialect
            and folded(keys[0]) == name
            and len({folded(k[0]) for k in self._paths.values()}) == len(self._paths)
        ):
            at = f"row.{name}"
        return column(name, found.type + "?" * bool(found.nulls), at, null=found.null_words)

    def _settle(self, measures: list[str], labels: list[str]) -> Keys:
        """Ask the bundler how it will read the cells, and pass on what it cannot tell."""
        types = self._types
        common = (each for each in SPELLINGS if all(each in types[name].spellings for name in measures))
        decimal, thousands = next(common, SPELLINGS[0])
        # Another column is no evidence: this one may have been pasted from another locale.
        for name in (name for name in measures if (decimal, None) not in types[name].spellings):
            if thousands and any(grouping is None for _, grouping in types[name].spellings):
                note = f"`vac bundle` will refuse `{name}` until you set `thousands` or `decimal`."
                self._draft.notes.append(f"{self._first.file}: {note}")
                thousands = None
        given = UNSETTLED.model_copy(update={"thousands": thousands})
        words = sorted({word for name in measures for word in types[name].null_words})
        numbers = declaring({self._paths[name]: "number" for name in measures if types[name].type == "number"}, words)
        for rows in self._files:
            try:
                settle_spelling(given, numbers, reopened(self._folder, rows))
            except Refused as refused:
                self._draft.notes.append(f"`vac bundle` will refuse this until it is settled. {described(refused)}")
        for name in labels:
            if name in self._paths and types[name].type == "text" and not self._files[1:]:
                self._settle_time(name)
        trim = any(types[name].is_padded for name in labels) or None
        return {"encoding": self._folder.encoding, "trim": trim, "thousands": thousands}

    def _settle_time(self, name: str) -> None:
        found = self._types[name]
        texts = found.values.dictionary
        if not pc.all(pc.match_substring_regex(texts, r"\d\W.*\d\d")).as_py():
            return
        try:
            dialect = settle_spelling(
                UNSETTLED, declaring({self._paths[name]: "time"}), reopened(self._folder, self._first)
            )
        except Refused as refused:
            self._draft.notes.append(
                f"`{name}` is declared as text, not as a time. {described(refused).replace('`c0`', f'`{name}`')}"
            )
            return
        for spelling in dialect.time_formats.values():
            moments = {read_spelled_time(text, spelling) for text in texts.to_pylist()}
            if None not in moments and len(moments) == len(texts):
                found.type = "time"

    def _add_tables(self, source: str, measures: list[str], group: list[str]) -> None:
        draft = self._draft
        parts = [[name for name in measures if not self._types[name].nulls]]
        parts += [[name] for name in measures if self._types[name].nulls]
        tables = {}
        for place, part in enumerate(parts):
            formulas = {"rows": "count()"} | {f"mean_{name}": f"mean({name})" for name in part}
            wish, exclude = f"{self._prefix}summary", {}
            if place:
                words = " or ".join(["missing", *filter(None, self._types[part[0]].null_words)])
                wish, exclude = f"{wish}_{part[0]}", {"missing": rule(f"{part[0]} is None", f"The value is {words}.")}
            about = "" if place else "A start: the mean of each column of numbers. Keep what you mean to claim."
            tables[place] = draft.table(wish, source, about, publish=True, exclude=exclude, by=[], columns=formulas)
            if group:
                draft.table(f"{wish}_by_{group[0]}", source, publish=True, exclude=exclude, by=group, columns=formulas)
        sentence = f"There are {placeholder(tables[0], 'rows', style=',')} rows"
        sentence += f" in {prose(self._stem)}." if self._prefix else "."
        for name in measures[:1]:
            table = tables[next(place for place, part in enumerate(parts) if name in part)]
            sentence += f" The mean of {prose(name)} is {placeholder(table, f'mean_{name}', style='.4f')}"
            sentence += (
                "." if table == tables[0] else f" over the {placeholder(table, 'rows', style=',')} that have one."
            )
        draft.sentences.append(sentence)


def _of_labels(pieces: Iterable[Any]) -> Typed:
    return Typed("text", values=as_labels(pa.chunked_array(pieces, TEXT)))


def _wish(keys: KeyPath) -> str:
    """With `taskId` as `task_id`, so that it is known for an index."""
    return re.sub(r"(?<=[a-z])(?=I[dD]x?$)", "_", "_".join(keys))


def _tail(pieces: list[Any]) -> list[Any]:
    parts, room = [], MOST_ROWS
    for piece in reversed(pieces):
        if room > 0:
            parts.append(piece[max(len(piece) - room, 0) :])
            room -= len(piece)
    return parts[::-1]


def _cells(pieces: list[Any]) -> list[Any]:
    return [cell for piece in pieces for cell in (piece if isinstance(piece, list) else piece.to_pylist())]


def _rough_number(cell: Any) -> float | None:
    """Near enough to tell a total by, under either decimal mark."""
    try:
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    except (TypeError, ValueError, OverflowError):
        return None
