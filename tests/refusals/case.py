"""What a case is, the project that most start from, and the usual ways to spoil it."""

import io
import json
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import pyarrow.parquet as pq

import vac
from support import CLAIM, build, forge, jsonl, write_files
from vac.recipe.expressions import parse_expression
from vac_verifier.values import read_time

DELETE = object()
NOW = "2026-03-04T12:00:00Z"
"""When every case is bundled and judged."""


@dataclass(frozen=True, eq=False)
class Project:
    recipe: str
    files: dict

    def but(self, old="", new="", *, add="", files=None):
        assert not old or self.recipe.count(old) == 1, old
        return Project(self.recipe.replace(old, new) + add, self.files | (files or {}))

    def write(self, folder):
        return write_files(folder, {"vac.toml": self.recipe, **self.files})

    def bundle(self, folder):
        return write_files(folder, _bundled(self)[1])

    @property
    def method_id(self):
        return _bundled(self)[0]


@cache
def _bundled(project):
    with TemporaryDirectory() as folder, mock.patch("time.time_ns", return_value=read_time(NOW)):
        report, out = build(Path(folder), project.recipe, project.files), Path(folder, "out")
        assert report, report.refusals
        return report.method, {path.relative_to(out): path.read_bytes() for path in out.rglob("*") if path.is_file()}


RUNS = [
    {"model": "a", "t": 1, "acc": 0.5, "rel": 1},
    {"model": "a", "t": 2, "acc": 0.75, "rel": 0.9},
    {"model": "b", "t": 1, "acc": 0.25, "rel": 0.8},
    {"model": "b", "t": 2, "acc": 0, "rel": 0.1},
]
BOARD = Project(
    CLAIM
    + """publish = ["board"]
[values]
floor = 0.5
[sources.models]
files = "models.csv"
key = ["model"]
columns = { model = "text", size = "int" }
[sources.runs]
files = "runs.jsonl"
key = ["model", "t"]
columns = { model = "text", t = "int", acc = "number", rel = "number" }
[tables.board]
from = "runs"
exclude.outage = { when = "rel < floor", reason = "Rate limits." }
by = ["model"]
order = "t"
columns.score = "mean(acc)"
""",
    {"runs.jsonl": jsonl(RUNS), "models.csv": "model,size\na,7\nb,70\n"},
)


def one_source(name, content, columns='x = "int"', settings=""):
    """A project that only counts the rows of one file."""
    source = f'[sources.s]\nfiles = "{name}"\nkey = []\ncolumns = {{ {columns} }}\n{settings}\n'
    table = '[tables.t]\nfrom = "s"\nby = []\ncolumns.n = "count()"\n'
    return Project(f'{CLAIM}publish = ["t"]\n{table}{source}', {name: content})


def untouched(_folder):
    return None


@dataclass(frozen=True)
class Case:
    """`flaw` and `twin` each change a copy of the project's bundle, and return a path if they pack it elsewhere.

    With `in_recipe` they change the project's folder, and the bundler is the judge, unless `judge_with` names
    another. An option that is a function is given a folder, and returns the path of what it wrote there.
    `also` lists the sites of any further refusals that the one flaw brings with it.
    """

    site: str
    flaw: Callable
    project: Project = BOARD
    _: KW_ONLY
    name: str = ""
    twin: Callable = untouched
    says: str = ""
    also: tuple = ()
    options: dict = field(default_factory=dict)
    twin_options: dict = field(default_factory=dict)
    in_recipe: bool = False
    judge_with: Callable | None = None

    @property
    def id(self):
        return f"{self.site}.{self.name}".rstrip(".")

    def write(self, folder, *, honest=False):
        """Leave the bundle, or the project, in `folder`, and return its path."""
        path = self.project.write(folder / "project") if self.in_recipe else self.project.bundle(folder / "bundle")
        made = (self.twin if honest else self.flaw)(path)
        return made if isinstance(made, Path) else path

    def judge(self, folder, *, honest=False):
        path, options = self.write(folder, honest=honest), self.twin_options if honest else self.options
        options = {name: value(folder / name) if callable(value) else value for name, value in options.items()}
        if self.judge_with:
            return self.judge_with(path)
        if self.in_recipe:
            return vac.bundle(path, folder / "out", **options)
        return vac.verify(path, **{"at": NOW} | options)


def assign(document, path, value):
    *parents, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    parent = reduce(getitem, parents, document)
    if value is DELETE:
        del parent[last]
    else:
        parent[last] = value


def put(path, value):
    """Set one member of the manifest, named as in `method.publish.0`."""
    return lambda bundle: forge(bundle, lambda manifest: assign(manifest, path, value))


def pin(name, content):
    return lambda bundle: forge(bundle, files={name: content})


def respell(old, new):
    """Change the manifest's bytes."""

    def flaw(bundle):
        data = (bundle / "vac.json").read_bytes()
        assert old in data
        (bundle / "vac.json").write_bytes(data.replace(old, new, 1))

    return flaw


def both(*flaws):
    return lambda bundle: [flaw(bundle) for flaw in flaws][-1]


def tree(text):
    return parse_expression(text, "").model_dump(exclude_defaults=True)


def formula(text, table="board"):
    return put(f"method.tables.{table}.columns.0.formula", tree(text))


def runs(row, **changes):
    """The board's rows, with one of them changed."""
    return jsonl(each | changes if place == row else each for place, each in enumerate(RUNS))


def manifest_of(bundle):
    return json.loads((bundle / "vac.json").read_bytes())


def parquet(table, **options):
    pq.write_table(table, stream := io.BytesIO(), **options)
    return stream.getvalue()
