"""A recipe as a draft of the method: all that can be said before any file is opened."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from vac.recipe import model as recipe
from vac.recipe.constants import constant
from vac.recipe.expressions import parse_expression
from vac.recipe.paths import parse_path
from vac_verifier.bundle import method
from vac_verifier.bundle.globs import Glob
from vac_verifier.refusals import Findings

T = TypeVar("T")
R = TypeVar("R")


def draft_method(given: recipe.Recipe, findings: Findings) -> method.Method | None:
    own = findings.fresh()
    values = _each(given.values, "values", constant, own)
    sources = _each(given.sources, "sources", partial(_source, own), own)
    tables = _each(given.tables, "tables", partial(_table, own), own)
    findings.merge(own)
    if own:
        return None
    surfaces = list(map(_surface, given.surfaces))
    return method.Method(
        values=values,
        sources=sources,
        tables=tables,
        publish=given.claim.publish,
        surfaces=surfaces,
        assumptions=draft_assumptions(given),
    )


def draft_assumptions(given: recipe.Recipe) -> dict[str, method.Assumption]:
    def probe(probe: recipe.Probe) -> method.Probe:
        return method.Probe.model_validate(dict(probe) | {"expect": probe.expect.strip()})

    return {
        name: method.Assumption(
            statement=each.statement, probe=probe(each.probe) if each.probe else None, unbound=each.unbound
        )
        for name, each in given.assumptions.items()
    }


def _each(parts: Mapping[str, T], where: str, translate: Callable[[T, str], R], findings: Findings) -> dict[str, R]:
    """So that a fault in one part does not hide a fault in the next."""
    translated = {}
    for name, part in parts.items():
        with findings.attempt():
            translated[name] = translate(part, f"{where}.{name}")
    return translated


def tidy_glob(text: str) -> str:
    return text.removeprefix("./")


def _patterns(given: list[str] | dict[str, dict[str, list[str]]], where: str) -> list[method.Pattern]:
    if isinstance(given, list):
        labelled: list[tuple[str, dict[str, str]]] = [(glob, {}) for glob in given]
    else:
        labelled = [(g, {name: label}) for name, arms in given.items() for label, globs in arms.items() for g in globs]
    patterns = [method.Pattern(glob=tidy_glob(glob), labels=labels) for glob, labels in labelled]
    for pattern in patterns:
        Glob(pattern.glob, where)
    return patterns


def _source(findings: Findings, source: recipe.Source, where: str) -> method.Source:
    columns = {name: (name, column) for name, column in source.columns.items()}
    return method.Source(
        files=_patterns(source.files, f"{where}.files"),
        members=_patterns(source.members or [], f"{where}.members"),
        format=source.format,
        rows=parse_path(source.rows, f"{where}.rows", walks=True)[1],
        columns=_each(columns, f"{where}.columns", _column, findings),
        key=source.key,
        count=source.count,
        roster=method.Roster(**dict(source.roster)) if source.roster else None,
        absent=source.absent,
    )


def _column(named: tuple[str, recipe.Column], where: str) -> method.SourceColumn:
    name, column = named
    type_ = column.type.removesuffix("?")
    root, steps = parse_path(column.at or f"row.{name}", f"{where}.at", walks=False)
    bounds = {"min": column.min, "max": column.max, "one_of": column.one_of}
    mapped = column.map and [
        (text, constant(value, f"{where}.map", type_)) for text, value in sorted(column.map.items())
    ]
    return method.SourceColumn.model_validate(
        {"type": type_, "nullable": type_ != column.type, "root": root, "at": steps}
        | {key: constant(bound, f"{where}.{key}", type_) for key, bound in bounds.items() if bound is not None}
        | {"map": mapped or None, "null": sorted(set(column.null))}
    )


def _table(findings: Findings, table: recipe.Table, where: str) -> method.Table:
    conditions = _each(
        {n: rule.when for n, rule in table.exclude.items()}, f"{where}.exclude", parse_expression, findings
    )
    formulas = _each(table.columns, f"{where}.columns", parse_expression, findings)
    return method.Table.model_validate(
        table.model_dump(include={"input", "lookup", "by", "order"}, by_alias=True)
        | {
            "exclude": {
                n: method.Exclusion(when=when, reason=table.exclude[n].reason) for n, when in conditions.items()
            },
            "require": _each(table.require, f"{where}.require", parse_expression, findings),
            "columns": [method.TableColumn(name=name, formula=formula) for name, formula in formulas.items()],
        }
    )


def _surface(surface: recipe.Surface) -> method.TextSurface | method.SummarySurface:
    if surface.text is None:
        return method.SummarySurface.model_validate(surface.model_dump(by_alias=True, exclude_unset=True))
    return method.TextSurface(
        files=[], text=surface.text, table=surface.table, null=surface.null, partial=surface.partial
    )
