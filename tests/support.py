"""Building honest bundles, and forging them as a publisher who can re-pin every hash would."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from canonicaljson import encode_canonical_json

import vac

ROOT = Path(__file__).parents[1]

CLAIM = """\
[claim]
title = "Test"
statement = "A claim."
scope = "Invented rows."
limitations = ["They are invented."]
"""


def shared(*parts):
    """A path under ../shared. Where that is missing the test is skipped, but under CI it fails."""
    path = ROOT.parent.joinpath("shared", *parts)
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing")
    return path


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def build(folder, recipe, files, out="out", **options):
    """Write a project to `folder/project`, and bundle it to `folder/out`."""
    project = write_files(folder / "project", {"vac.toml": recipe, **files})
    return vac.bundle(project, folder / out, **options)


def forge(bundle, edit=None, files=None):
    """Replace files under evidence/, pin them again, apply `edit` to the manifest, and write it canonically."""
    path = bundle / "vac.json"
    before = path.read_bytes()
    manifest = json.loads(before)
    write_files(bundle / "evidence", files or {})
    artifacts = {artifact["path"]: artifact for artifact in manifest["artifacts"]}
    for name in (f"evidence/{name}" for name in files or {}):
        data = (bundle / name).read_bytes()
        artifacts[name] = {"path": name, "size": len(data), "sha256": hashlib.sha256(data).hexdigest()}
    manifest["artifacts"] = [artifacts[name] for name in sorted(artifacts)]
    if edit:
        edit(manifest)
    path.write_bytes(encode_canonical_json(manifest))
    assert path.read_bytes() != before, "the forgery changed nothing"


def codes(report):
    return {refusal.code for refusal in report.refusals}


def sites(report):
    return {refusal.site for refusal in report.refusals}


def run_vac(*arguments, env=None, **options):
    """The real command, in a process of its own."""
    command = [sys.executable, "-m", "vac", *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False, **options)
