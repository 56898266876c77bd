"""Map every MUST of SPEC.md to its evidence: `python -m spec.obligations [--check] [--accept ID]...`."""

import argparse
import ast
import hashlib
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from spec import records
from spec.conformance import Vector, load_vectors
from spec.records import ROOT, Record
from vac_verifier.sites import SITES

_ITEM = re.compile(r"^- \*\*([A-Z]+-\d+)\*\* (.*(?:\n  .*)*)", re.MULTILINE)
_NORMATIVE = re.compile(r"\b(?:MUST|SHALL|SHOULD|REQUIRED|RECOMMENDED|MAY|OPTIONAL|[Mm]ust|[Ss]hall|[Ss]hould)\b")
_CODE = re.compile(r"\(`([a-z-]+)`\)$")
_BUNDLERS = "PUB-"
BUNDLER_CASES = "tests/refusals/test_refusals.py::test_the_flaw_is_refused_and_its_twin_is_not"


@dataclass(frozen=True)
class Sources:
    """All that the map is made from."""

    spec: str
    sites: Mapping[str, tuple[str, str, str]]
    vectors: list[Vector]
    evidence: dict[str, Any]

    @classmethod
    def load(cls) -> "Sources":
        evidence = tomllib.loads((ROOT / "spec/evidence.toml").read_text(encoding="utf-8"))
        return cls((ROOT / "SPEC.md").read_text(encoding="utf-8"), SITES, load_vectors(), evidence)


def make_map(sources: Sources) -> list[Record]:
    rows = []
    for id_, wrapped in _ITEM.findall(sources.spec):
        text = " ".join(wrapped.split())
        sites = [site for site, (_, obligation, _) in sources.sites.items() if obligation == id_]
        vectors = [each.name for each in sources.vectors if each.name.startswith(f"{id_}.") and id_ in each.obligations]
        tests = sources.evidence["tests"].get(id_, [])
        if sites and id_.startswith(_BUNDLERS):
            tests = [BUNDLER_CASES, *tests]
        rows.append(
            {
                "id": id_,
                "wording": hashlib.sha256(text.encode()).hexdigest()[:16],
                "binds": "bundler" if id_.startswith(_BUNDLERS) else "verifier",
                "code": code[1] if (code := _CODE.search(text)) else None,
                "sites": sites,
                "vectors": vectors,
                "tests": tests,
                "unbound": sources.evidence["unbound"].get(id_),
            }
        )
    return rows


def faults(sources: Sources, previous: Mapping[str, Record], accepted: Collection[str] = ()) -> Iterator[str]:
    """Why the map cannot be written. `previous` is the committed one."""
    rows, retired = make_map(sources), sources.evidence["retired"]
    ids = Counter(row["id"] for row in rows)
    for word in _NORMATIVE.findall(_ITEM.sub("", sources.spec)):
        yield f"SPEC.md has `{word}` outside an obligation."
    for id_, text in _ITEM.findall(sources.spec):
        if _NORMATIVE.findall(text) != ["MUST"]:
            yield f"{id_} needs exactly one MUST or MUST NOT, and no other normative word."
        if ids[id_] > 1 or id_ in retired:
            yield f"{id_} is used again."
    for site, (_, obligation, _) in sources.sites.items():
        if obligation not in ids:
            yield f"The site `{site}` has no obligation: SPEC.md lacks {obligation}."
    for id_ in sorted({*previous, *sources.evidence["tests"], *sources.evidence["unbound"]} - {*ids, *retired}):
        yield f"{id_} is not in SPEC.md. Ids are permanent: put it back, or list it as retired."
    for row in rows:
        yield from _lacks(row, sources)
        if previous.get(row["id"], row)["wording"] != row["wording"] and row["id"] not in accepted:
            yield f"{row['id']} was reworded. Check that its evidence still shows it, then give `--accept {row['id']}`."


def _lacks(row: Record, sources: Sources) -> Iterator[str]:
    id_, of_verifier = row["id"], row["binds"] == "verifier"
    if row["unbound"]:
        if of_verifier:
            yield f"{id_} binds a verifier, so it cannot be unbound."
    elif row["code"] and not row["sites"]:
        yield f"{id_} is a refusal with no site."
    elif not (row["vectors"] if row["code"] and of_verifier else row["tests"]):
        yield f"{id_} has no evidence, and no reason why not."
    for site in row["sites"]:
        if sources.sites[site][0] != row["code"]:
            yield f"The site `{site}` does not give the code of {id_}."
    for test in row["tests"]:
        if not _is_defined(*test.split("::")):
            yield f"{id_} names {test}, which does not exist."


def _is_defined(path: str, name: str) -> bool:
    body = ast.parse((ROOT / path).read_bytes()).body if (ROOT / path).is_file() else []
    return any(isinstance(node, ast.FunctionDef) and node.name == name for node in body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the map is stale")
    parser.add_argument("--accept", action="append", default=[], metavar="ID", help="its evidence fits its new wording")
    options = parser.parse_args()
    sources, previous = Sources.load(), records.read(records.OBLIGATIONS)
    if found := list(faults(sources, previous, options.accept)):
        sys.exit("\n".join(found))
    rows = make_map(sources)
    if not options.check:
        records.write(records.OBLIGATIONS, rows)
    elif rows != list(previous.values()):
        sys.exit("The map is stale. Run: python run.py assure")
    print(f"{len(rows)} obligations, {sum(row['unbound'] is not None for row in rows)} unbound.")


if __name__ == "__main__":
    main()
