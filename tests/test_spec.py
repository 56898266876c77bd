"""SPEC.md, the table of refusal sites and the schemas agree with the code."""

import ast
import json
import re
import tomllib
from collections import Counter
from typing import get_args

import jsonschema
import pytest
import rfc8785

import vac
from support import ROOT
from vac.schemas import schemas
from vac_verifier.budget import Limit
from vac_verifier.sites import KINDS, SITES

SPEC = (ROOT / "SPEC.md").read_text(encoding="utf-8")


def test_the_spec_gives_each_code_its_kind():
    rows = re.findall(r"^\| `(contradicted|incomplete|stale|malformed|untrusted)` \|.*\|(.*)\|$", SPEC, re.MULTILINE)
    assert {code: kind for kind, codes in rows for code in re.findall("`(.*?)`", codes)} == KINDS


def test_each_site_stands_at_one_place_in_the_source():
    paths = [
        path for folder in ("vac", "verifier") for path in (ROOT / folder).rglob("*.py") if path.name != "sites.py"
    ]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    asked_after = {id(side) for node in nodes if isinstance(node, ast.Compare) for side in node.comparators}
    texts = Counter(node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in asked_after)
    texts.update(f"limit-{limit.replace('_', '-')}" for limit in get_args(Limit))
    assert {site: texts[site] for site in SITES if texts[site] != 1} == {}


def test_the_schemas_are_current():
    committed = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "schemas").iterdir()}
    assert committed == schemas(), "run: python -m vac.schemas schemas"


@pytest.mark.parametrize("name", ["first", "drift-board", "agent-cost"])
def test_real_documents_fit_the_schemas_and_the_manifest_is_rfc_8785(name, tmp_path):
    recipe = ROOT / "bundles" / name / "vac.toml"
    report = vac.bundle(recipe, tmp_path / "out")
    data = (tmp_path / "out/vac.json").read_bytes()
    assert rfc8785.dumps(json.loads(data)) == data
    documents = {
        "recipe": tomllib.loads(recipe.read_text()),
        "manifest": json.loads(data),
        "report": report.model_dump(),
    }
    for kind, document in documents.items():
        validator = jsonschema.Draft202012Validator(json.loads(schemas()[f"{kind}.schema.json"]))
        validator.validate(document)
        assert not validator.is_valid(document | {"unknown": 1})
        if kind == "recipe":
            assert not validator.is_valid(document | {"values": {"no name": 1}})
