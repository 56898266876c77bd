"""What users stored opens in every later release. Nothing under stored/ is ever regenerated."""

from pathlib import Path

import vac
from vac.bundler import build

STORED = Path(__file__).parent / "stored/vac-bundle-1"
BUNDLE = "sha256:5baf0bd37d263e478dd4f3277ef9105ec3b86f9ea869d75653edcf4097e2cc8a"
METHOD = "sha256:2c39b94484ebcddc5ff7e010c651f2f15dbf36878eb66874c8fa9ff35d373331"
WHILE_ITS_PROBE_HELD = "2027-01-03"


def test_a_bundle_of_the_first_format_verifies_under_the_same_ids():
    report = vac.verify(STORED / "bundle", signers=STORED / "allowed_signers", at=WHILE_ITS_PROBE_HELD)
    assert report, report.refusals
    assert (report.bundle, report.method, report.signer) == (BUNDLE, METHOD, "vac-tests")


def test_its_recipe_still_gives_that_bundle(tmp_path, monkeypatch):
    then = build.nanoseconds(WHILE_ITS_PROBE_HELD)
    monkeypatch.setattr(build, "nanoseconds", lambda _: then)
    assert vac.bundle(STORED / "project", tmp_path / "out").bundle == BUNDLE
