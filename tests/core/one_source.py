"""Reading one source straight from bytes, with no bundle around it."""

from contextlib import nullcontext
from types import SimpleNamespace

from snapshots import needs

from vac.recipe.paths import parse_path
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Dialect, Source, SourceColumn, Step
from vac_verifier.refusals import Findings, OverBudget
from vac_verifier.rows.inputs import READERS
from vac_verifier.rows.reading import Input, Wanted
from vac_verifier.rows.source import read_source


def column(type_, at="row.x", **settings):
    root, steps = parse_path(at, "", walks=False)
    kind = type_.removesuffix("?")
    for name in settings.keys() & {"min", "max", "one_of"}:
        settings[name] = {"type": kind, "value": settings[name]}
    if "map" in settings:
        settings["map"] = [(text, {"type": kind, "value": value}) for text, value in settings["map"].items()]
    return SourceColumn.model_validate({"type": kind, "nullable": kind != type_, "root": root, "at": steps} | settings)


def source(columns=None, rows="doc", **settings):
    """A column that is only a type is read at its own name. The bracket `k` walks a map, and any other an array."""
    columns = {"x": "int"} if columns is None else columns
    columns = {name: column(spec, f"row.{name}") if isinstance(spec, str) else spec for name, spec in columns.items()}
    steps = [Step(op="map", arg="k") if step.arg == "k" else step for step in parse_path(rows, "", walks=True)[1]]
    return Source.model_validate({"files": [{"glob": "*"}], "key": [], "columns": columns, "rows": steps} | settings)


def blocks(content):
    """A list is the blocks of a file, and anything else its only block."""
    each = content if isinstance(content, list) else [content]
    return iter([block.encode() if isinstance(block, str) else block for block in each])


def said(findings):
    return [refused[:3] for refused in findings.refused]


def read(contents, spec=None, *, labels=(), most=1000, **limits):
    """The rows of these files, what was refused, and the least budget that the reading fits."""
    spec, meter, findings = spec or source(), Meter(Budget(**limits)), Findings(most)
    types = {name: each.value_type for name, each in spec.columns.items()} | dict.fromkeys(labels, "text")
    types |= {step.arg: "text" if step.op == "map" else "int" for step in spec.rows if step.op in ("map", "array")}
    evidence = SimpleNamespace(meter=meter, readable=contents, open=lambda path: nullcontext(blocks(contents[path])))
    with needs() as budget:
        rows = read_source("s", spec, types, evidence, findings)
    values = {name: each.values() for name, each in rows.frame.columns.items()} if rows else None
    return SimpleNamespace(rows=rows, values=values, said=said(findings), findings=findings, needs=budget)


def limit_passed(contents, spec=None, **limits):
    try:
        assert read(contents, spec, **limits).rows
    except OverBudget as refused:
        return refused.args[0]
    return None


def tasks(format_, content, spec=None, **dialect):
    """The pieces that a file is parsed in."""
    file = Input("f", {}, format_, Dialect(file="f", **dialect), blocks(content), Meter(Budget()))
    return list(READERS[format_](file, Wanted(spec or source())))


def records(format_, content, spec=None):
    """Of the last piece."""
    return tasks(format_, content, spec)[-1](Findings(1))
