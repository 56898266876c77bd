"""What users stored opens in every later release. Nothing under stored/ is ever regenerated."""

from pathlib import Path

import vac
from vac.bundler import build

STORED = Path(__file__).parent / "stored/vac-bundle-1"
BUNDLE = "sha256:9f97b1aefcebd3e84041baa9c00bb9b3184e19279fa5fb8740cd12838e41d028"
METHOD = "sha256:09e7efca2e16c1e756a9ae38c8c0f1754fce752866766e3b6a61a19ee6d45231"
WHILE_ITS_PROBE_HELD = "2027-01-03"


def test_a_bundle_of_the_first_format_verifies_under_the_same_ids():
    report = vac.verify(STORED / "bundle", signers=STORED / "allowed_signers", at=WHILE_ITS_PROBE_HELD)
    assert report, report.refusals
    assert (report.bundle, report.method, report.signer) == (BUNDLE, METHOD, "vac-tests")


def test_its_recipe_still_gives_that_bundle(tmp_path, monkeypatch):
    then = build.nanoseconds(WHILE_ITS_PROBE_HELD)
    monkeypatch.setattr(build, "nanoseconds", lambda _: then)
    assert vac.bundle(STORED / "project", tmp_path / "out").bundle == BUNDLE
