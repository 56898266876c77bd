"""From a `rows-aggregate-v1` bundle to the recipe that derives the same numbers."""

import json
import keyword
import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from vac.errors import VacError, system_errors
from vac.vac0.manifest import Manifest
from vac.vac0.parsing import parse
from vac.vac0.profiles.rows import PROFILE, Aggregate, read_aggregates
from vac.vac0.results import scope_of
from vac.vac0.steps import verify
from vac.vac0.values import Object, as_object, equal
from vac_verifier.budget import Budget
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.report import Report, Row, StatedClaim

_HEADER = f"""\
# Converted from {MANIFEST}, whose declared numbers are compared with the rows below.
# While this file is beside it, the 0.x bundle has a file that it does not list.
# A numeral in backticks is reported as not verified: put a placeholder such as {{table.column:.1%}} in its place.
"""
# Other files beside the rows are no reason to keep a publisher from converting.
_HARMLESS = "vac0-file-unlisted", "vac0-unchecked", "vac0-entry"
_FUNCTIONS = {"rate_true": "mean"}
_MOST_PLACES = 50
_SURE_DIGITS = 12


def write_recipe(folder: Path) -> Path:
    """Write `vac.toml` beside a 0.x manifest.

    Raises:
        VacError: There is a recipe already, or the bundle is refused or has another profile.
    """
    target = folder / "vac.toml"
    with system_errors():
        if target.exists():
            raise VacError(f"{target} exists already, and is never overwritten.")
        report = verify(folder, demands=(), budget=Budget(), progress=None)
        if report is None or not folder.is_dir():
            raise VacError(f"{folder} is not the folder of a VAC 0.1 or 0.2 bundle.")
        claim = _convertible_claim(report, folder)
        manifest = Manifest(parse((folder / MANIFEST).read_bytes()))
        if others := sorted({check["profile"] for check in manifest.checks} - {PROFILE}):
            raise VacError(
                f"{folder} uses {', '.join(others)}, and only {PROFILE} has an equivalent recipe. "
                "`vac verify` reads the bundle as it is. To start a recipe, copy its rows to another folder."
            )
        text = _recipe(folder, manifest, claim, report)
        with target.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    return target


def _convertible_claim(report: Report, folder: Path) -> StatedClaim:
    faults = [f"{r.code} at {r.where}: {r.message}" for r in report.refusals if r.site not in _HARMLESS]
    # A check on a linked file is skipped, and refusals past the budget are not listed.
    faults += [note for note in report.not_verified if note.startswith("Not run")]
    faults += ["It has too many faults to list."] * bool(report.unlisted_refusals)
    if faults or not report.claim:
        raise VacError(f"{folder} is refused, so it is not converted. {faults[0]} `vac verify` gives every reason.")
    return report.claim


def _recipe(folder: Path, manifest: Manifest, claim: StatedClaim, report: Report) -> str:
    titles, tables, sections = _Names(), [], []
    computed = [table for name, table in report.tables.items() if name.endswith(".formulas")]
    for at, (check, formulas) in enumerate(zip(manifest.checks, computed, strict=True)):
        tables.append(titles.add(scope_of(check["artifact"])))
        sections += _Conversion(manifest, at, tables[-1], titles).sections(folder, formulas)
    read = {check["artifact"] for check in manifest.checks}
    stated = {
        "title": _template(claim.title),
        "statement": _template(claim.statement),
        **claim.model_dump(include={"scope", "limitations", "publisher", "subject", "replay"}),
        "attachments": [_glob(artifact.path) for artifact in report.artifacts if artifact.path not in read],
        "publish": tables,
    }
    return "\n".join([_HEADER, _section("[claim]", {key: value for key, value in stated.items() if value}), *sections])


class _Names:
    """The issuer's names, as distinct names that an expression can use."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers = count(2)

    def add(self, wanted: str) -> str:
        base = re.sub(r"\W", "_", wanted[:80], flags=re.ASCII)
        name = base = base if base[:1].isalpha() and not keyword.iskeyword(base) else f"x_{base}"
        while name in self._taken:
            name = f"{base}_{next(self._numbers)}"
        self._taken.add(name)
        return name


class _Conversion:
    """One check: a source, a table, and a surface for each place where the manifest declares its numbers."""

    def __init__(self, manifest: Manifest, at: int, table: str, titles: _Names) -> None:
        self._manifest, self._at, self._table, self._titles = manifest, at, table, titles
        self._check: Object = manifest.checks[at]
        self._aggregates = read_aggregates(self._check, table)
        self._names = _Names()
        self._columns = {name: self._names.add(name) for name in self._aggregates}

    def sections(self, folder: Path, formulas: list[Row]) -> list[str]:
        types = {a.field: "bool" if a.op == "rate_true" else "number" for a in self._aggregates.values() if a.field}
        document = parse((folder / self._check["artifact"]).read_bytes())
        steps = [] if isinstance(document, list) else [self._check["rows_key"]]
        rows = document[steps[0]] if steps else document
        if id_type := _id_type(rows):
            types = {"id": id_type} | types
        fields = {field: self._names.add(field) for field in types}
        source = self._titles.add(f"{self._table}_rows")
        read = {
            "files": _glob(self._check["artifact"]),
            "format": "json",
            "rows": f"{_path('doc', steps)}[{self._names.add('position')}]",
            "key": [fields["id"]] if id_type else [],
            "count": len(rows),
            **{f"columns.{name}": _column(name, types[field], field) for field, name in fields.items()},
        }
        derived = {
            f"columns.{self._columns[name]}": f"{_FUNCTIONS.get(op, op)}({fields[field] if field else ''})"
            for name, (op, field, _) in self._aggregates.items()
        }
        return [
            _section(f"[sources.{source}]", read),
            _section(f"[tables.{self._table}]", {"from": source, "by": [], **derived}),
            *self._surfaces({str(row["name"]): row for row in formulas}),
        ]

    def _surfaces(self, formulas: dict[str, Row]) -> Iterable[str]:
        values = {name: float(str(row["value"])) for name, row in formulas.items()}
        places = {name: _places(self._aggregates[name], value) for name, value in values.items()}
        for name, row in formulas.items():
            if places[name] is None and not math.isclose(float(str(row["unrounded"])), values[name], rel_tol=1e-10):
                yield f"# `{self._columns[name]}` is not compared: `places` cannot express how it was rounded.\n"
                del values[name]
        scope = [scope_of(self._check["artifact"])] if self._manifest.is_scoped else []
        summary = self._manifest.get("results.summary")
        summary = as_object(summary.get(scope[0])) if scope else summary
        # At 0.1, a name in the summary may be that of another check's number.
        quoted = [name for name in values if equal(summary.get(name), self._check["expect"].get(name, values[name]))]
        expected = [name for name in values if name in self._check["expect"]]
        for label, steps, names in (
            ("expected", ["results", "checks", self._at, "expect"], expected),
            ("summary", ["results", "summary", *scope], quoted),
        ):
            if names:
                source = self._titles.add(f"{self._table}_{label}")
                columns = {f"columns.{self._columns[n]}": _column(self._columns[n], "number", n) for n in names}
                yield _section(
                    f"[sources.{source}]", {"files": MANIFEST, "rows": _path("doc", steps), "key": [], **columns}
                )
                rounded = {f"places.{self._columns[name]}": places[name] for name in names if places[name] is not None}
                yield _section("[[surfaces]]", {"from": source, "table": self._table, **rounded})


def _places(aggregate: Aggregate, value: float) -> int | None:
    """Not where the last place is finer than a sum of doubles can be trusted to be."""
    places = aggregate.places
    is_usable = places is not None and 0 <= places <= _MOST_PLACES and abs(value) < 10.0 ** (_SURE_DIGITS - places)
    return places if is_usable else None


def _id_type(rows: list[Object]) -> str | None:
    ids = [row.get("id") for row in rows]
    for type_, name in ((str, "text"), (int, "int")):
        if all(type(each) is type_ for each in ids) and len(set(map(str, ids))) == len(ids):
            return name
    return None


def _column(name: str, type_: str, field: str) -> Any:
    return type_ if name == field else {"type": type_, "at": _path("row", [field])}


def _path(root: str, steps: list[Any]) -> str:
    return root + "".join(
        f".{step}" if isinstance(step, str) and step.isidentifier() and step.isascii() else f"[{_toml(step)}]"
        for step in steps
    )


def _glob(path: str) -> str:
    return re.sub(r"[*?\[{}]", r"[\g<0>]", path)


def _template(prose: str) -> str:
    """Which number a numeral means cannot be told from its value, so each is marked as unchecked."""
    parts = prose.replace("{", "{{").replace("}", "}}").replace("\0", "\ufffd").split("`")
    if len(parts) % 2 == 0:
        parts = ["'".join(parts)]
    parts[::2] = [re.sub(r"\S+", _marked, part) for part in parts[::2]]
    return "`".join(parts)


def _marked(match: re.Match[str]) -> str:
    word, kinds = match[0].rstrip(".,;:"), (unicodedata.category(character)[0] for character in match[0])
    is_numeral = next((kind for kind in kinds if kind in "LN"), None) == "N"
    return f"`{word}`{match[0][len(word) :]}" if is_numeral else match[0]


def _section(heading: str, members: Object) -> str:
    return "".join([f"{heading}\n", *(f"{key} = {_toml(value)}\n" for key, value in members.items())])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        members = (f"{k if re.fullmatch('[a-z_]+', k) else _toml(k)} = {_toml(v)}" for k, v in value.items())
        return f"{{ {', '.join(members)} }}"
    # JSON's strings and arrays are TOML's too, but for DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
