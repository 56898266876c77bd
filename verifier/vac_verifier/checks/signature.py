"""`vac.sig.json`: a DSSE envelope over an in-toto Statement whose subject is the bundle id."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vac_verifier import strict_json
from vac_verifier.bundle.container import Container
from vac_verifier.bundle.paths import SIGNATURES
from vac_verifier.refusals import Findings, Refused

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:vac-evidence:bundle:v1"
KEY_PREFIX = b"\0\0\0\x0bssh-ed25519\0\0\0\x20"
"""An OpenSSH public key is this, and then its 32 bytes."""

LARGEST = 65_536
_FIELD = 2**255 - 19
_CURVE_D = -121665 * pow(121666, -1, _FIELD)


@dataclass(frozen=True)
class Signer:
    """One line of the reader's list. With an `objection`, the line does not trust its key here and now."""

    name: str
    fingerprint: str
    objection: str | None = None


def fingerprint(key: bytes) -> str:
    """Of a whole OpenSSH public key, as `ssh-keygen -l` prints it."""
    return "SHA256:" + base64.b64encode(hashlib.sha256(key).digest()).decode().rstrip("=")


def signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def check_signatures(container: Container, bundle_id: str) -> list[str]:
    """The fingerprints of the keys that signed. Every signature that is present must hold."""
    if SIGNATURES not in container.files:
        return []
    try:
        if container.find(SIGNATURES).size > LARGEST:
            raise ValueError(f"it is over {LARGEST:,} bytes")
        envelope = strict_json.parse(b"".join(container.blocks(SIGNATURES)), allow_nan=False)
        payload = decoded(envelope["payload"])
        signatures = [(_public_key(each["publicKey"]), decoded(each["sig"])) for each in envelope["signatures"]]
        if envelope["payloadType"] != PAYLOAD_TYPE or not signatures:
            raise ValueError("it has no signature, or its payload is not an in-toto Statement")
    except (ValueError, TypeError, KeyError) as error:
        cause = error if isinstance(error, ValueError) else "a member is missing, or of the wrong type"
        raise Refused("envelope-malformed", SIGNATURES, f"The envelope cannot be read: {cause}.") from error
    for key, signature in signatures:
        _check_one(key, signature, signed_bytes(payload))
    if not _is_about(payload, bundle_id):
        raise Refused("statement-other-bundle", SIGNATURES, "What was signed is not a statement about this bundle.")
    return sorted({fingerprint(key) for key, _ in signatures})


def decoded(text: Any) -> bytes:
    standard = str.translate(text, {ord("-"): "+", ord("_"): "/"})
    return base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)


def _public_key(line: Any) -> bytes:
    kind, _, text = str.partition(line, " ")
    key = decoded(text)
    if kind != "ssh-ed25519" or key[:-32] != KEY_PREFIX:
        raise ValueError("a key is not an OpenSSH Ed25519 key")
    return key


def _check_one(key: bytes, signature: bytes, message: bytes) -> None:
    # Slow to load, and an unsigned bundle needs neither.
    from cryptography.exceptions import InvalidSignature  # noqa: PLC0415
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey  # noqa: PLC0415

    # The points of order 1, 2 and 4 have y = 1, -1 and 0. Those of order 8 are the roots of the last factor.
    y = int.from_bytes(key[-32:], "little") % 2**255
    if y * (y * y - 1) * (_CURVE_D * y**4 + 2 * y * y - 1) % _FIELD == 0:
        raise Refused("key-low-order", SIGNATURES, f"Anyone can make signatures for the key {fingerprint(key)}.")
    try:
        Ed25519PublicKey.from_public_bytes(key[-32:]).verify(signature, message)
    except InvalidSignature as error:
        raise Refused("signature-wrong", SIGNATURES, f"The signature by {fingerprint(key)} does not hold.") from error


def _is_about(payload: bytes, bundle_id: str) -> bool:
    try:
        statement = strict_json.parse(payload, allow_nan=False)
        (subject,) = statement["subject"]
        said = statement["_type"], statement["predicateType"], "sha256:" + subject["digest"]["sha256"]
    except (ValueError, TypeError, KeyError):
        return False
    return said == (STATEMENT_TYPE, PREDICATE_TYPE, bundle_id)


def name_signer(signatures: list[str], signers: Sequence[Signer], findings: Findings) -> str | None:
    """Intact is one thing and trusted another: only the reader's list can name anyone."""
    listed = [signer for signer in signers if signer.fingerprint in signatures]
    if trusted := dict.fromkeys(signer.name for signer in listed if signer.objection is None):
        return ", ".join(trusted)
    if not signatures:
        findings.add("signature-absent", SIGNATURES, "The bundle has no intact signature.")
    else:
        reasons = "".join(f" {signer.name} is listed, but {signer.objection}." for signer in listed)
        findings.add("signer-not-listed", SIGNATURES, f"No trusted signer has {' or '.join(signatures)}.{reasons}")
    return None
