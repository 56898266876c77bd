"""Section 15: the keys that signed a bundle."""

import base64

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from second_checker.findings import demand, refusing
from second_checker.strict_json import digest, parse_bytes

PAYLOAD_TYPE = "application/vnd.in-toto+json"
KEY_PREFIX = b"\0\0\0\x0bssh-ed25519\0\0\0\x20"
P = 2**255 - 19
D = -121665 * pow(121666, -1, P)
MALFORMED = (LookupError, TypeError, AttributeError, ValueError)


def from_base64(text):
    return base64.b64decode(text + "=" * (-len(text) % 4), "-_", validate=True)


def has_small_order(key):
    """Whether three doublings give the neutral point. The y of a double follows from y alone."""
    y = int.from_bytes(key, "little") % 2**255
    for _ in range(3):
        xx = (y * y - 1) * pow(D * y * y + 1, P - 2, P)
        y = (y * y + xx) * pow(2 + xx - y * y, P - 2, P) % P
    return y == 1


def signing_keys(data, manifest_bytes):
    """Each as an OpenSSH public key."""
    demand(len(data) <= 65_536, "SIG-1")
    envelope, signed = parse_bytes(data, "SIG-1"), []
    with refusing("SIG-1", *MALFORMED):
        demand(envelope["payloadType"] == PAYLOAD_TYPE and envelope["signatures"], "SIG-1")
        payload = from_base64(envelope["payload"])
        for entry in envelope["signatures"]:
            kind, encoded = entry["publicKey"].split(" ")
            key = from_base64(encoded)
            demand(kind == "ssh-ed25519" and key[:-32] == KEY_PREFIX, "SIG-1")
            signed.append((key, from_base64(entry["sig"])))
    message = b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)
    for key, signature in signed:
        demand(not has_small_order(key[-32:]), "SIG-2")
        with refusing("SIG-3", InvalidSignature):
            Ed25519PublicKey.from_public_bytes(key[-32:]).verify(signature, message)
    statement = parse_bytes(payload, "SIG-4")
    with refusing("SIG-4", *MALFORMED):
        [subject] = statement["subject"]
        demand(statement["_type"] == "https://in-toto.io/Statement/v1", "SIG-4")
        demand(statement["predicateType"] == "urn:vac-evidence:bundle:v1", "SIG-4")
        demand(subject["digest"]["sha256"] == digest(manifest_bytes), "SIG-4")
    return {key for key, _ in signed}
