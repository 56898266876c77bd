"""The verifier and the published schemas draw each bound of a manifest at the same place."""

import json

import jsonschema
import pytest
from canonicaljson import encode_canonical_json

from refusals.case import assign
from support import ROOT
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.manifest import parse_manifest
from vac_verifier.refusals import Refused
from vac_verifier.report import Report, TableLedger

SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "schemas/manifest.schema.json").read_bytes()))
TEN_YEARS = 316_224_000
SOURCE, PROBE = "method.sources.s", "method.assumptions.a.probe"


def least(path, value):
    """A manifest with one of everything that cannot be empty, and one member set."""
    source = {"files": [{"glob": "s.csv"}], "dialects": [{"file": "s.csv"}], "columns": {}, "key": []}
    manifest = {
        "format": "vac-bundle/1",
        "claim": {"title": "T", "statement": "S", "scope": "S", "limitations": ["L"]},
        "artifacts": [{"path": "evidence/s.csv", "size": 1, "sha256": "0" * 64}],
        "method": {
            "sources": {"s": source | {"roster": {"of": "s", "on": ["x"]}}},
            "tables": {"t": {"from": "s"}},
            "publish": ["t"],
            "surfaces": [{"from": "s", "table": "t", "places": {"x": 1}}],
            "assumptions": {"a": {"statement": "S", "probe": {"run": ["r"], "expect": "", "control": ["c"], "ttl": 9}}},
        },
        "results": {},
    }
    assign(manifest, path, value)
    return manifest


def parse(manifest):
    return parse_manifest(encode_canonical_json(manifest), Meter(Budget()))


def refusal_of(manifest):
    with pytest.raises(Refused) as caught:
        parse(manifest)
    return caught.value.refusal


BOUNDS = [
    ("claim.limitations", ["L"], []),
    ("artifacts.0.size", 0, -1),
    ("method.sources", {"s": {"files": [{"glob": "*"}], "columns": {}, "key": []}}, {}),
    ("method.tables", {"t": {"from": "s"}}, {}),
    ("method.publish", ["t"], []),
    ("method.publish.0", "t" * 100, "t" * 101),
    ("method.surfaces.0.places.x", 0, -1),
    ("method.surfaces.0.places.x", 50, 51),
    (f"{SOURCE}.files", [{"glob": "*"}], []),
    (f"{SOURCE}.key", ["x" * 100], ["x" * 101]),
    (f"{SOURCE}.count", 1, 0),
    (f"{SOURCE}.roster.on", ["x"], []),
    (f"{SOURCE}.dialects.0.title_rows", 1, -1),
    (f"{SOURCE}.dialects.0.time_formats", {"x": "%Y" * 50}, {"x": "%Y" * 50 + "."}),
    (f"{PROBE}.run", ["r"], []),
    (f"{PROBE}.control", ["c"], []),
    *((f"{PROBE}.{name}", *pair) for name in ("ttl", "timeout") for pair in ((1, 0), (TEN_YEARS, TEN_YEARS + 1))),
]


@pytest.mark.parametrize(("path", "within", "beyond"), BOUNDS, ids=[path for path, *_ in BOUNDS])
def test_a_bound_is_the_schemas(path, within, beyond):
    assert SCHEMA.is_valid(least(path, within))
    assert json.loads(parse(least(path, within)).encode()) == least(path, within)
    assert not SCHEMA.is_valid(least(path, beyond))
    assert refusal_of(least(path, beyond)).site == "manifest-shape"


@pytest.mark.parametrize(
    ("path", "part"), [(f"{SOURCE}.dialects.0.title_rows", "Dialect"), (f"{PROBE}.timeout", "Probe")]
)
def test_the_default_that_must_be_left_out_is_the_schemas(path, part):
    default = SCHEMA.schema["$defs"][part]["properties"][path.rpartition(".")[2]]["default"]
    assert refusal_of(least(path, default)).site == "manifest-default-written"
    assert parse(least(path, default + 1))


def test_a_count_that_is_left_out_is_zero():
    ledger = TableLedger.model_validate({"observed": 1, "included": 1, "excluded": 0, "rules": {}})
    assert (ledger.lookup_unmatched, ledger.outages) == (0, 0)
    assert Report.model_validate({"verdict": "verified"}).unlisted_refusals == 0


def test_the_first_ten_faults_are_named_unless_there_are_ten_thousand():
    ten = "; ".join(f"claim.replay.{place}: Input should be a valid string" for place in range(10))
    assert refusal_of(least("claim.replay", [0] * 9_999)).message == ten + "."
    assert refusal_of(least("claim.replay", [0] * 10_000)).message == "The manifest has 10,000 faults."


def test_the_list_of_faults_is_cut_after_2000_characters():
    assert refusal_of(least("x" * 5000, 0)).message == "x" * 2000 + "…."
