"""An Inspect log, as `.eval` or as JSON, less its transcripts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from vac.importers.draft import Keys
from vac.importers.folder import Folder
from vac.importers.logged import as_list, as_map, dig
from vac.importers.spelling import glob, path
from vac_verifier.refusals import Refused

_SAMPLES = "samples/**/*.json"


class Sample(NamedTuple):
    id: Any
    epoch: Any
    errored: bool
    values: dict[str, Any]
    metadata: dict[str, str | int]


class Entry(NamedTuple):
    """The metrics of one score under one reducer."""

    at: str
    scorer: str
    name: str
    reducer: str | None
    fields: dict[str, Any]


@dataclass
class Log:
    path: str
    header: dict[str, Any]
    samples: list[Sample]

    @property
    def is_zip(self) -> bool:
        return self.path.endswith(".eval")

    @property
    def sample_files(self) -> Keys:
        where = {"members": _SAMPLES} if self.is_zip else {"rows": "doc.samples[i]"}
        return {"files": glob(self.path), **where}

    @property
    def header_files(self) -> Keys:
        return {"files": glob(self.path), "members": "header.json" if self.is_zip else None}

    @property
    def content(self) -> str:
        """Equal for the two formats of one log."""
        ids = [dig(self.header, "eval", key) for key in ("run_id", "task_id", "model")]
        return repr([ids, self.header.get("results"), sorted(repr(sample[:4]) for sample in self.samples)])

    def score_path(self, scorer: str) -> str:
        return "row.score" if _only_scorer(self.header) else path("row.scores", scorer)

    def entries(self) -> list[Entry]:
        if scorer := _only_scorer(self.header):
            return [Entry("doc.results", scorer, scorer, None, self.header["results"])]
        entries = []
        for place, fields in enumerate(map(as_map, as_list(dig(self.header, "results", "scores")))):
            name, reducer = str(fields.get("name")), str(fields["reducer"]) if fields.get("reducer") else None
            entries.append(
                Entry(f"doc.results.scores[{place}]", str(fields.get("scorer", name)), name, reducer, fields)
            )
        return entries


def _only_scorer(header: Any) -> str | None:
    """The first version of the format had one scorer to a log."""
    name = dig(header, "results", "scorer", "name")
    return str(name) if name and not dig(header, "results", "scores") else None


def read_log(folder: Folder, name: str) -> Log:
    if name.endswith(".eval"):
        # A run that was killed has only the header that it started with.
        headers = (each for member in ("header.json", "_journal/start.json") for each in _members(folder, name, member))
        header, samples = as_map(next(headers, None)), _members(folder, name, _SAMPLES)
    else:
        header = dict(folder.document(name))
        samples = iter(as_list(header.pop("samples", None)))
    scorer = _only_scorer(header)
    return Log(name, header, [_sample(as_map(sample), scorer) for sample in samples])


def _members(folder: Folder, name: str, pattern: str) -> Iterator[Any]:
    try:
        yield from folder.documents(name, members=pattern)
    except Refused as refused:
        if refused.refusal.site != "glob-unmatched":
            raise


def _sample(sample: dict[str, Any], only_scorer: str | None) -> Sample:
    scores = {only_scorer: sample.get("score")} if only_scorer else as_map(sample.get("scores"))
    labels = {
        key: value
        for key, value in as_map(sample.get("metadata")).items()
        if type(value) is int or (isinstance(value, str) and len(value) <= 200)
    }
    values = {scorer: dig(score, "value") for scorer, score in scores.items()}
    return Sample(sample.get("id"), sample.get("epoch"), sample.get("error") is not None, values, labels)
