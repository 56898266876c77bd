"""What the manifest says, against what the rows give."""

from collections.abc import Iterator
from typing import Any

from canonicaljson import encode_canonical_json as canonical
from pydantic_core import to_json

from vac_verifier.derive.plan import Plan
from vac_verifier.refusals import Findings
from vac_verifier.report import Results
from vac_verifier.values import shorten

_NOTHING = object()
_Path = tuple[str | int, ...]


def check_column_types(plan: Plan, findings: Findings) -> None:
    for name, table in plan.tables.items():
        for column in table.spec.columns:
            if column.type != (derived := table.columns[column.name].type):
                message = f"The column is declared as {column.type}, but its formula gives {derived}."
                findings.add("column-type-differs", f"tables.{name}.columns.{column.name}", message)


def check_results(claimed: dict[str, Any], results: Results, plan: Plan, findings: Findings) -> None:
    method, ledger = plan.method, results.ledger
    not_derived: set[_Path] = {
        *(("tables", name) for name in method.publish if name not in results.tables),
        *(("ledger", "tables", name) for name in method.tables if name not in ledger.tables),
        *(("ledger", "sources", name) for name in method.sources if name not in ledger.sources),
    }
    # The tables are plain already, and may be large.
    plain = results.model_dump(exclude={"tables"}) | {"tables": results.tables}
    for path, said, derived in _differences(claimed, plain, ()):
        if path not in not_derived:
            where = "results" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
            source = "the method pins" if path[0] == "values" else "the rows give"
            findings.add(_site(path), where, f"The manifest has {_brief(said)}, but {source} {_brief(derived)}.")


def _site(path: _Path) -> str:
    if path[0] != "ledger":
        return "value-differs" if path[0] == "values" else "result-differs"
    if path[1:2] == ("sources",):
        return "source-ledger-differs"
    if path[3:4] == ("groups",):
        return "latest-differs" if path[5:6] == ("latest",) else "group-ledger-differs"
    return "table-ledger-differs"


def _differences(said: Any, derived: Any, path: _Path) -> Iterator[tuple[_Path, Any, Any]]:
    if _same(said, derived):
        return
    if isinstance(said, dict) and isinstance(derived, dict):
        for name in sorted(said.keys() | derived.keys()):
            yield from _differences(said.get(name, _NOTHING), derived.get(name, _NOTHING), (*path, name))
    elif not (isinstance(said, list) and isinstance(derived, list)):
        yield path, said, derived
    elif len(said) == len(derived):
        for index, pair in enumerate(zip(said, derived, strict=True)):
            yield from _differences(*pair, (*path, index))
    else:
        # One item more or less shifts all that follow, so only the first difference tells anything.
        pairs = enumerate(zip([*said, _NOTHING], [*derived, _NOTHING], strict=False))
        index, (one, other) = next((index, pair) for index, pair in pairs if not _same(*pair))
        yield (*path, index), *((one, _NOTHING) if len(said) > len(derived) else (_NOTHING, other))


def _same(said: Any, derived: Any) -> bool:
    """In Python `true` equals 1, and in JSON it does not."""
    if said != derived:
        return False
    has_booleans = any(b"true" in text or b"false" in text for text in map(to_json, (said, derived)))
    return not has_booleans or canonical(said) == canonical(derived)


def _brief(value: Any) -> str:
    return "nothing" if value is _NOTHING else shorten(canonical(value).decode(), 300)
