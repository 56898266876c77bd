"""The publisher's OpenSSH key, and the envelope that it signs."""

import base64
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from canonicaljson import encode_canonical_json
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_ssh_private_key

from vac.errors import VacError
from vac.signing import PASSPHRASE_VARIABLE, Passphrase
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.checks import signature

Key = Ed25519PrivateKey


def load_key(path: Path, passphrase: Passphrase) -> Key:
    """A passphrase that is given comes first, then the environment's, and only then one that must be asked for."""
    data = path.read_bytes()
    try:
        try:
            key: object = load_ssh_private_key(data, None)
        except TypeError:
            key = _unlocked(data, path, passphrase)
    except (ValueError, UnsupportedAlgorithm) as error:
        raise VacError(f"{path} is not an OpenSSH private key. Give the file without `.pub`.") from error
    if not isinstance(key, Ed25519PrivateKey):
        raise VacError(f"{path} is not an Ed25519 key. Make one with `ssh-keygen -t ed25519`.")
    return key


def _unlocked(data: bytes, path: Path, passphrase: Passphrase) -> object:
    if not isinstance(passphrase, str):
        passphrase = os.environ.get(PASSPHRASE_VARIABLE) or (passphrase() if passphrase else None)
    if not passphrase:
        raise VacError(f"{path} needs its passphrase: set {PASSPHRASE_VARIABLE}, or run in a terminal to be asked.")
    try:
        return load_ssh_private_key(data, os.fsencode(passphrase))
    except ValueError as error:
        raise VacError(f"That is not the passphrase of {path}.") from error


def signed_envelope(bundle_id: str, keys: Sequence[Key], existing: bytes | None) -> bytes:
    """`existing` must have been verified. Its payload stays as it is, so that its signatures still hold."""
    statement = {
        "_type": signature.STATEMENT_TYPE,
        "subject": [{"name": MANIFEST, "digest": {"sha256": bundle_id.removeprefix("sha256:")}}],
        "predicateType": signature.PREDICATE_TYPE,
    }
    fresh = {
        "payloadType": signature.PAYLOAD_TYPE,
        "payload": _text(encode_canonical_json(statement)),
        "signatures": [],
    }
    envelope: dict[str, Any] = json.loads(existing) if existing else fresh
    message = signature.signed_bytes(signature.decoded(envelope["payload"]))
    by_key = {each["publicKey"]: each for each in envelope["signatures"]}
    for key in keys:
        line = f"ssh-ed25519 {_text(_public(key))}"
        by_key[line] = {"keyid": fingerprint_of(key), "publicKey": line, "sig": _text(key.sign(message))}
    data = encode_canonical_json(envelope | {"signatures": [by_key[line] for line in sorted(by_key)]})
    if len(data) > signature.LARGEST:
        raise VacError("The bundle has no room for more signatures.")
    return data


def fingerprint_of(key: Key) -> str:
    return signature.fingerprint(_public(key))


def _public(key: Key) -> bytes:
    return signature.KEY_PREFIX + key.public_key().public_bytes_raw()


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
