"""Envelopes are made here from the DSSE and in-toto texts, and not by the code under test."""

import hashlib
import json
from base64 import b64encode, urlsafe_b64encode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from refusals.case import DELETE, Case, assign, both, put, untouched

OWNER, STRANGER = (Ed25519PrivateKey.from_private_bytes(bytes([seed]) * 32) for seed in (1, 2))
TYPE = "application/vnd.in-toto+json"
FIELD = 2**255 - 19
ORDER_8 = int.from_bytes(bytes.fromhex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"), "little")
LOW_ORDER = [y + sign for y in (0, 1, FIELD - 1, FIELD, FIELD + 1, ORDER_8, FIELD - ORDER_8) for sign in (0, 2**255)]


def public(key):
    return key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def signed(*keys, says=None, then=None, encode=b64encode):
    """`says` changes the statement before it is signed, and `then` the envelope afterwards."""

    def sign(bundle):
        digest = hashlib.sha256((bundle / "vac.json").read_bytes()).hexdigest()
        statement = {
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [{"digest": {"sha256": digest}}],
            "predicateType": "urn:vac-evidence:bundle:v1",
        }
        for path, value in (says or {}).items():
            assign(statement, path, value)
        payload = json.dumps(statement).encode()
        message = f"DSSEv1 {len(TYPE)} {TYPE} {len(payload)} ".encode() + payload
        signatures = [{"publicKey": public(key), "sig": encode(key.sign(message)).decode()} for key in keys]
        envelope = {"payloadType": TYPE, "payload": encode(payload).decode(), "signatures": signatures}
        for path, value in (then or {}).items():
            assign(envelope, path, value)
        (bundle / "vac.sig.json").write_text(json.dumps(envelope))

    return sign


def by_low_order_key(y):
    key = b64encode(b"\0\0\0\x0bssh-ed25519\0\0\0\x20" + y.to_bytes(32, "little")).decode()
    forged = b64encode((1).to_bytes(64, "little")).decode()
    return signed(OWNER, then={"signatures.0": {"publicKey": f"ssh-ed25519 {key}", "sig": forged}})


def trusting(text, **more):
    def write(path):
        path.write_text(text)
        return path

    return {"signers": write, **more}


def line(options=""):
    return f"owner@example.org {options} {public(OWNER)} a comment\n"


def listed(name, wrong, right, says, **more):
    options = {"options": trusting(wrong, **more), "twin_options": trusting(right, **more)}
    return Case("signer-not-listed", signed(OWNER), name=name, twin=signed(OWNER), says=says, **options)


MALFORMED = {
    "no-signatures": {"signatures": []},
    "other-type": {"payloadType": "text/plain"},
    "no-key": {"signatures.0.publicKey": DELETE},
    "rsa-key": {"signatures.0.publicKey": "ssh-rsa AAAA"},
    "not-base64": {"signatures.0.sig": "!"},
    "number": {"payload": 7},
    "too-large": {"padding": "x" * 65_536},
}
OTHER_STATEMENTS = {
    "type": {"_type": "https://in-toto.io/Statement/v0.1"},
    "predicate": {"predicateType": "https://example.org/other"},
    "no-subject": {"subject": []},
}
EMPTY = b64encode(bytes(64)).decode()
CASES = {
    "signature-invalid": [
        *(
            Case("envelope-malformed", signed(OWNER, then=edit), name=name, twin=signed(OWNER, then={"unknown": 1}))
            for name, edit in MALFORMED.items()
        ),
        *(
            Case("key-low-order", by_low_order_key(y), name=str(at), twin=signed(OWNER))
            for at, y in enumerate(LOW_ORDER)
        ),
        Case(
            "signature-wrong",
            signed(OWNER, then={"signatures.0.publicKey": public(STRANGER)}),
            twin=signed(OWNER, encode=urlsafe_b64encode),
        ),
        Case(
            "signature-wrong",
            signed(OWNER, STRANGER, then={"signatures.1.sig": EMPTY}),
            name="second",
            twin=signed(OWNER, STRANGER),
        ),
        Case(
            "statement-other-bundle",
            both(signed(OWNER), put("claim.scope", "Wider.")),
            twin=both(put("claim.scope", "Wider."), signed(OWNER)),
        ),
        *(
            Case("statement-other-bundle", signed(OWNER, says=edit), name=name, twin=signed(OWNER))
            for name, edit in OTHER_STATEMENTS.items()
        ),
    ],
    "signer-unknown": [
        Case(
            "signature-absent", untouched, twin=signed(OWNER), options=trusting(line()), twin_options=trusting(line())
        ),
        Case(
            "signer-not-listed",
            signed(STRANGER),
            twin=signed(STRANGER, OWNER),
            options=trusting(line()),
            twin_options=trusting(line()),
        ),
        listed("empty-list", "", "\ufeff# trusted\r\n\r\n" + line(), "No trusted signer"),
        listed("commented-out", "# " + line(), line(), "No trusted signer"),
        listed("namespace", line('namespaces="git,file"'), line('NameSpaces="git,v?c"'), "namespace"),
        listed("negated", line('namespaces="*,!vac"'), line('namespaces="*,!git"'), "namespace"),
        listed("authority", line("cert-authority"), line("cert-authority") + line(), "certificate"),
        listed("unknown-option", line("verify-required"), line(), "cannot honour"),
        listed("bad-date", line('valid-after="soon"'), line('valid-after="20200101"'), "cannot honour"),
        listed(
            "too-early",
            line('valid-after="202603040001Z"'),
            line('valid-after="20260304Z"'),
            "only after",
            at="2026-03-04",
        ),
        listed(
            "too-late",
            line('valid-before="20260303235959Z"'),
            line('namespaces="vac",valid-before="20260304Z"'),
            "only before",
            at="2026-03-04",
        ),
    ],
}
