"""What two manifests declare: their methods, and apart from those their prose."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

from vac.diffing.model import Change, MethodChange, MethodKind, differing
from vac_verifier.budget import Meter
from vac_verifier.bundle.manifest import Manifest, protected_digests
from vac_verifier.bundle.method import Part, Source, TextSurface
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.checks.claim import ClaimCheck
from vac_verifier.derive.formulas import formula, literal
from vac_verifier.derive.plan import Plan, TablePlan
from vac_verifier.refusals import Findings
from vac_verifier.rows.walk import path_text

_Fact = tuple[MethodKind, str, str]
"""Its kind, where it is, and what it says."""
_PROSE = ("absent", "partial", "statement", "unbound")


def method_changes(old: tuple[Manifest, Plan], new: tuple[Manifest, Plan], meter: Meter) -> list[MethodChange]:
    """Thresholds first, since moving one changes who counts without touching a formula."""
    nodes = [node for _, plan in (old, new) for table in plan.tables.values() for node in table.exclude.values()]
    thresholds = {f"values.{part.pinned}" for node in nodes for part in node.walk() if part.pinned}
    before, after = ({(kind, where): text for kind, where, text in _facts(*side, meter)} for side in (old, new))
    changes = [
        MethodChange(kind="threshold" if where in thresholds else kind, where=where, old=was, new=now)
        for (kind, where), was, now in differing(before, after)
    ]
    return sorted(changes, key=lambda change: get_args(MethodKind).index(change.kind))


def _facts(manifest: Manifest, plan: Plan, meter: Meter) -> Iterator[_Fact]:
    method = manifest.method
    for name, value in method.values.items():
        yield "value", f"values.{name}", literal(value.exact, value.type)
    for table in plan.tables.values():
        yield from _table(table)
    for name, source in method.sources.items():
        yield from _source(f"sources.{name}", source)
    for where, surface in _surfaces(manifest).items():
        yield "surface", where, _settings(surface, "files", "text")
    for name, assumption in method.assumptions.items():
        yield "assumption", f"assumptions.{name}", _settings(assumption, "statement")
    yield "other", "claim.publish", ", ".join(method.publish)
    for path, digest in protected_digests(manifest):
        yield "other", f"protected {path.removeprefix(EVIDENCE)}", f"sha256:{digest}"
    with Findings(1).attempt():
        for slot in ClaimCheck(manifest.claim, plan, meter, Findings(1)).slots:
            yield "other", f"claim {slot.text}", "shown"


def _table(table: TablePlan) -> Iterator[_Fact]:
    where = f"tables.{table.name}"
    for name, value in table.spec.model_dump(include={"input", "lookup", "by", "order"}, exclude_none=True).items():
        yield "table", f"{where}.{name}", _text(value)
    for rule, node in table.exclude.items():
        yield "exclusion", f"{where}.exclude.{rule}", formula(node)
    for rule, node in table.require.items():
        yield "table", f"{where}.require.{rule}", formula(node)
    for name, node in table.columns.items():
        yield "formula", f"{where}.columns.{name}", formula(node)


def _source(where: str, source: Source) -> Iterator[_Fact]:
    yield "source", f"{where}.rows", path_text("doc", source.rows)
    for name, value in _dump(source, "files", "dialects", "rows", "columns").items():
        yield "source", f"{where}.{name}", _text(value)
    for name, column in source.columns.items():
        head = f"{column.type}{'?' * column.nullable} at {path_text(column.root, column.at)}"
        rest = _settings(column, "type", "nullable", "root", "at")
        yield "source", f"{where}.columns.{name}", ", ".join(filter(None, [head, rest]))


def _surfaces(manifest: Manifest) -> dict[str, Part]:
    """Named by what they show, so that putting one in does not seem to change all that follow."""
    named: dict[str, Part] = {}
    times: Counter[str] = Counter()
    for each in manifest.method.surfaces:
        name = f"surface `{each.text}`" if isinstance(each, TextSurface) else f"surface {each.input} of {each.table}"
        times[name] += 1
        named[name if times[name] == 1 else f"{name} ({times[name]})"] = each
    return named


def _dump(part: Part, *without: str) -> dict[str, Any]:
    """That a reason is given is method. Its words are prose."""
    settings = part.model_dump(exclude=set(without), exclude_defaults=True)
    return {name: "given" if name in _PROSE else value for name, value in settings.items()}


def _settings(part: Part, *without: str) -> str:
    return ", ".join(f"{name} = {_text(value)}" for name, value in _dump(part, *without).items())


def _text(value: Any) -> str:
    if isinstance(value, dict) and value.keys() == {"type", "value"}:
        value = value["value"]
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def prose_changes(old: Manifest, new: Manifest) -> list[Change]:
    return [Change(where=where, old=was, new=now) for where, was, now in differing(_prose(old), _prose(new))]


def _prose(manifest: Manifest) -> dict[str, str]:
    claim, method = manifest.claim, manifest.method
    stated = claim.model_dump(exclude={"attachments", "protected"}, exclude_defaults=True)
    texts = {f"claim.{name}": _text(value) for name, value in stated.items()}
    for name, table in method.tables.items():
        texts |= {f"tables.{name}.exclude.{rule}.reason": each.reason for rule, each in table.exclude.items()}
    parts = _surfaces(manifest) | {f"sources.{name}": source for name, source in method.sources.items()}
    parts |= {f"assumptions.{name}": assumption for name, assumption in method.assumptions.items()}
    for where, part in parts.items():
        texts |= {f"{where}.{name}": text for name in _PROSE if (text := getattr(part, name, None))}
    return texts
