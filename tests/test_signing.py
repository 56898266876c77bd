"""Signing, with keys from the real ssh-keygen."""

import base64
import json
import os
import shutil
import subprocess
import sys

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

import vac
from refusals.case import BOARD, pin, runs
from support import codes, run_vac


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    if not shutil.which("ssh-keygen"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ssh-keygen is missing")
    folder = tmp_path_factory.mktemp("keys")
    for name, kind, passphrase in (
        ("one", "ed25519", ""),
        ("two", "ed25519", ""),
        ("locked", "ed25519", "open up"),
        ("other", "ecdsa", ""),
    ):
        subprocess.run(["ssh-keygen", "-q", "-a", "1", "-t", kind, "-N", passphrase, "-f", folder / name], check=True)
        (folder / f"{name}.allowed").write_text(f"{name}@example.org {(folder / f'{name}.pub').read_text()}")
    return folder


def fingerprint(key):
    return subprocess.run(["ssh-keygen", "-lf", key], capture_output=True, text=True, check=True).stdout.split()[1]


@pytest.mark.parametrize("form", ["out", "out.zip", "out.tar.gz"])
def test_several_people_sign_and_the_id_stays(form, keys, tmp_path):
    project, out = BOARD.write(tmp_path / "project"), tmp_path / form
    unsigned = vac.bundle(project, out)
    vac.sign(out, keys / "one")
    vac.sign(out, keys / "two")
    report = vac.sign(out, keys / "one")
    assert report.bundle == unsigned.bundle
    assert report.signatures == sorted(fingerprint(keys / name) for name in ("one", "two"))
    assert report == vac.verify(out)
    assert report.signer is None
    assert vac.verify(out, signers=keys / "two.allowed").signer == "two@example.org"
    assert codes(vac.verify(out, signers=keys / "other.allowed")) == {"signer-unknown"}


def test_bundling_again_keeps_the_signatures_that_still_hold(keys, tmp_path):
    project, out = BOARD.write(tmp_path / "project"), tmp_path / "out"
    vac.bundle(project, out, key=keys / "one")
    assert len(vac.bundle(project, out, key=keys / "two").signatures) == 2
    assert vac.bundle(project, out, check=True)
    (project / "runs.jsonl").write_text(runs(0, acc=1))
    assert vac.bundle(project, out, key=keys / "two").signatures == [fingerprint(keys / "two")]


def test_a_refused_bundle_is_not_signed(keys, tmp_path):
    bundle = BOARD.bundle(tmp_path / "out")
    pin("runs.jsonl", runs(0, acc=1))(bundle)
    result = run_vac("sign", bundle, "--key", keys / "one")
    assert (result.returncode, "result-mismatch" in result.stdout) == (1, True)
    assert not (bundle / "vac.sig.json").exists()


def test_securesystemslib_accepts_the_envelope(keys, tmp_path):
    report = vac.bundle(BOARD.write(tmp_path / "project"), tmp_path / "out", key=keys / "one")
    envelope = Envelope.from_dict(json.loads((tmp_path / "out/vac.sig.json").read_bytes()))
    raw = base64.b64decode((keys / "one.pub").read_text().split()[1])[-32:]
    key = SSlibKey(fingerprint(keys / "one"), "ed25519", "ed25519", {"public": raw.hex()})
    assert envelope.verify([key], 1) == {key.keyid: key}
    assert "sha256:" + json.loads(envelope.payload)["subject"][0]["digest"]["sha256"] == report.bundle
    envelope.payload += b" "
    with pytest.raises(VerificationError):
        envelope.verify([key], 1)


@pytest.mark.parametrize(
    ("key", "passphrase", "says"),
    [
        ("locked", "", "needs its passphrase"),
        ("locked", "wrong", "not the passphrase"),
        ("other", "", "not an Ed25519"),
        ("one.pub", "", "without `.pub`"),
        ("missing", "", "No such file"),
    ],
)
def test_a_key_that_cannot_sign_says_why(key, passphrase, says, keys, tmp_path, monkeypatch):
    monkeypatch.setenv("VAC_KEY_PASSPHRASE", passphrase)
    with pytest.raises(vac.VacError, match=says):
        vac.bundle(BOARD.write(tmp_path / "project"), tmp_path / "out", key=keys / key)
    assert not (tmp_path / "out").exists()


def test_the_passphrase_comes_from_the_environment(keys, tmp_path):
    project, out = BOARD.write(tmp_path / "project"), tmp_path / "out"
    assert (
        run_vac(
            "bundle", project, "-o", out, "--key", keys / "locked", env={"VAC_KEY_PASSPHRASE": "open up"}
        ).returncode
        == 0
    )
    assert "Signed by locked@example.org" in run_vac("verify", out, "--signers", keys / "locked.allowed").stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_the_passphrase_is_asked_for_in_a_terminal(keys, tmp_path):
    bundle = BOARD.bundle(tmp_path / "out")
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "vac", "sign", bundle, "--key", keys / "locked"]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.PIPE, start_new_session=True) as process:
        assert process.stderr.read(10) == b"Passphrase"
        os.write(keyboard, b"open up\n")
        process.stderr.read()
    os.close(keyboard)
    os.close(terminal)
    assert vac.verify(bundle).signatures == [fingerprint(keys / "locked")]


def test_a_bare_public_key_is_no_list_of_signers(keys, tmp_path):
    with pytest.raises(vac.VacError, match=r"one\.pub:1: write a name"):
        vac.verify(BOARD.bundle(tmp_path / "out"), signers=keys / "one.pub")
