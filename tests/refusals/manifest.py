"""SPEC.md, section 4."""

from refusals.case import DELETE, Case, pin, put, respell
from support import forge

DEMAND = {"method": "sha256:ca07c9d8631d06ca8577d8ef3db0fa26ab67f804975d9f35bebdf0c3b502f0b8"}
FLOOR = "method.values.floor"


def with_artifacts(change):
    return lambda bundle: forge(bundle, lambda manifest: manifest.update(artifacts=change(manifest["artifacts"])))


def whole(data):
    return lambda bundle: (bundle / "vac.json").write_bytes(data)


CASES = {
    "manifest-invalid": [
        Case("manifest-not-json", whole(b""), name="empty"),
        Case("manifest-not-json", whole(b"[" * 100_000), name="deep"),
        Case("manifest-not-json", respell(b"{", b"\xef\xbb\xbf{"), name="byte-order-mark"),
        Case("manifest-not-json", respell(b"Test", b"\xff"), name="not-utf8", twin=respell(b"Test", "é😀".encode())),
        Case("manifest-not-json", respell(b"Test", rb"\ud800"), name="surrogate"),
        Case("manifest-not-json", respell(b'"rows":4', b'"rows":NaN'), name="nan"),
        Case("manifest-repeated-key", respell(b'"score":', b'"score":"0.99","score":')),
        Case("manifest-repeated-key", respell(b'"score":', rb'"\u0073core":1,"score":'), name="escaped"),
        Case("manifest-format", put("format", "vac-bundle/2"), says="vac-bundle/2"),
        Case("manifest-format", whole(b"null"), name="null"),
        Case("manifest-member-name", put("results.é", 1)),
        Case("manifest-number", respell(b'"rows":4', b'"rows":4.0'), name="float"),
        Case("manifest-number", put("results.ledger.sources.runs.rows", 2**53), name="large"),
        Case("manifest-not-canonical", respell(b"{", b"{ "), name="space"),
        Case("manifest-not-canonical", respell(b"Test", rb"\u0054est"), name="escape"),
        Case("manifest-not-canonical", respell(b'"absent":0', b'"absent":-0'), name="negative-zero"),
        Case("manifest-shape", put("claim.verified", True), name="unknown-member", says="claim.verified"),
        Case("manifest-shape", put("claim.limitations", []), name="no-limitations"),
        Case("manifest-shape", put("claim.scope", " "), name="blank"),
        Case("manifest-shape", put("results", DELETE), name="no-results"),
        Case("manifest-shape", put(f"{FLOOR}.value", "0.50"), name="constant"),
        Case("manifest-shape", put("artifacts.0.size", True), name="boolean-size"),
        Case("manifest-default-written", put("claim.replay", []), twin=put("claim.replay", ["make"])),
        Case("artifacts-unordered", with_artifacts(lambda artifacts: artifacts[::-1])),
        Case("artifacts-unordered", with_artifacts(lambda artifacts: [artifacts[0], *artifacts]), name="twice"),
    ],
    "unsafe-path": [Case("artifact-outside-evidence", put("artifacts.0.path", "a.csv"))],
    "draft-incomplete": [
        Case("draft-marker", put("claim.scope", "TODO(scope)"), twin=put("claim.scope", "A list of TODO(s).")),
        Case("draft-marker", put("method.tables.board.exclude.outage.reason", "TODO(why)"), name="method"),
    ],
    "missing-file": [
        Case("file-not-pinned", put("claim.attachments", ["log.txt"]), twin=put("claim.attachments", ["models.csv"])),
        Case("file-not-pinned", put("claim.protected", ["grader.py"]), name="protected"),
        Case(
            "file-not-pinned",
            put("method.surfaces", [{"files": [{"path": "x.py"}], "text": "F = {floor}"}]),
            name="surface",
        ),
    ],
    "unlisted-file": [
        Case(
            "artifact-unused",
            pin("log.txt", "x"),
            twin=lambda bundle: forge(bundle, lambda m: m["claim"].update(attachments=["log.txt"]), {"log.txt": "x"}),
        )
    ],
    "method-changed": [
        Case(
            "method-differs",
            put("method.sources.runs.count", 4),
            options=DEMAND,
            twin_options=DEMAND,
        )
    ],
}
