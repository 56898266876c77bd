"""A 0.x `vac.json`: how it is told from ours, and what its members must be."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vac.vac0.parsing import parse
from vac.vac0.sites import Reason
from vac.vac0.values import Object, as_array, as_object, is_one_of, is_text, is_texts, leaves, show
from vac_verifier.budget import Meter
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.refusals import Findings
from vac_verifier.report import StatedClaim
from vac_verifier.values import plain, shorten

VERSIONS = ("0.1", "0.2")
_OURS = "vac-bundle/"
_VERSION_MEMBER = re.compile(rb'"vac_version"\s*+:')
_OUR_MEMBER = re.compile(rb'"format"\s*+:\s*+"' + _OURS.encode())
_DIGEST = re.compile("[0-9a-f]{64}")
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|\A/|\A[A-Za-z]:")

Requirement = tuple[str, Callable[[Any], bool]]
_TEXT: Requirement = "text", is_text
_OBJECT: Requirement = "an object", lambda value: isinstance(value, dict)
_ARRAY: Requirement = "a non-empty array", lambda value: bool(as_array(value))
_TEXTS: Requirement = "a non-empty array of text", is_texts
MEMBERS: dict[str, Requirement] = {
    "vac_version": ('"0.1" or "0.2"', lambda value: is_one_of(value, VERSIONS)),
    "claim": _OBJECT,
    "claim.capability": _TEXT,
    "claim.scope": _TEXT,
    "claim.limitations": _TEXTS,
    "subject": _OBJECT,
    "subject.kind": ('"agent" or "suite-archetype"', lambda value: is_one_of(value, ("agent", "suite-archetype"))),
    "subject.id": _TEXT,
    "subject.version": ("a non-empty object", lambda value: bool(as_object(value))),
    "protocol": _OBJECT,
    "protocol.issuer": _TEXT,
    "protocol.issuer_commit": _TEXT,
    "protocol.task": _TEXT,
    "protocol.grading": _TEXT,
    "protocol.control_policy": _TEXT,
    "protocol.hashes": ("a non-empty object of text", lambda value: is_texts([*as_object(value).values()])),
    "evidence": _ARRAY,
    "results": _OBJECT,
    "results.summary": _OBJECT,
    "results.checks": _ARRAY,
    "replay": _OBJECT,
    "replay.issuer_commit": _TEXT,
    "replay.commands": _TEXTS,
    "replay.expected": _TEXT,
}
_OWN_SITES = {"claim.limitations": "vac0-limitations", "replay.issuer_commit": "vac0-replay-commit"}


@dataclass(frozen=True)
class Manifest:
    """Read leniently, so that one faulty member does not hide the faults of the others."""

    raw: Object

    def get(self, path: str) -> Any:
        value: Any = self.raw
        for key in path.split("."):
            value = as_object(value).get(key)
        return value

    @property
    def format(self) -> str | None:
        return f"vac/{version}" if is_one_of(version := self.get("vac_version"), VERSIONS) else None

    @property
    def is_scoped(self) -> bool:
        """Whether the rules are those of 0.2."""
        return self.format == "vac/0.2"

    @property
    def hashes(self) -> Object:
        return as_object(self.get("protocol.hashes"))

    @cached_property
    def commit(self) -> str | None:
        return commit if is_text(commit := self.get("protocol.issuer_commit")) else None

    @property
    def checks(self) -> list[Any]:
        return as_array(self.get("results.checks"))

    def stated(self) -> StatedClaim | None:
        shown = "claim.capability", "claim.scope", "claim.limitations", "subject.kind", "subject.id"
        if not all(MEMBERS[path][1](self.get(path)) for path in (*shown, "protocol.issuer", "replay.commands")):
            return None
        subject = {"kind": self.get("subject.kind"), "id": self.get("subject.id")}
        subject |= {f"version.{key}": plain(value) for key, value in as_object(self.get("subject.version")).items()}
        return StatedClaim(
            title=self.get("subject.id"),
            statement=self.get("claim.capability"),
            scope=self.get("claim.scope"),
            limitations=self.get("claim.limitations"),
            publisher=self.get("protocol.issuer"),
            subject=subject,
            replay=self.get("replay.commands"),
        )


def recognise(data: bytes) -> Manifest | Reason | None:
    """None if it is no 0.x manifest, and a reason if it is one that cannot be parsed."""
    try:
        raw = as_object(parse(data))
    except ValueError as error:
        narrow = data.replace(b"\0", b"")  # UTF-16 still shows which format it is.
        if _VERSION_MEMBER.search(narrow) and not _OUR_MEMBER.search(narrow):
            return Reason("vac0-manifest-json", MANIFEST, f"It is not valid JSON: {shorten(str(error), 300)}.")
        return None
    is_ours = isinstance(declared := raw.get("format"), str) and declared.startswith(_OURS)
    return Manifest(raw) if "vac_version" in raw and not is_ours else None


def check_finished(manifest: Manifest, meter: Meter, findings: Findings) -> bool:
    finished = True
    for path, _, value in leaves(manifest.raw, meter):
        if isinstance(value, str) and value.startswith("TODO("):
            findings.record(Reason("vac0-draft", shorten(path), f"This is still a draft: {show(value)}"))
            finished = False
    return finished


def wrong_member(where: str, wanted: str, value: Any) -> Reason:
    return Reason(_OWN_SITES.get(where, "vac0-member"), where, f"It must be {wanted}, but is {show(value)}.")


def check_members(manifest: Manifest, findings: Findings) -> None:
    for path, (wanted, holds) in MEMBERS.items():
        if not holds(value := manifest.get(path)):
            findings.record(wrong_member(path, wanted, value))
    replayed = manifest.get("replay.issuer_commit")
    if manifest.commit and is_text(replayed) and replayed != manifest.commit:
        message = f"It is {show(replayed)}, but `protocol.issuer_commit` is {show(manifest.commit)}."
        findings.record(Reason("vac0-commits-differ", "replay.issuer_commit", message))


def read_listed(manifest: Manifest, findings: Findings) -> dict[str, str | None]:
    """Each safe path under `evidence`, with its digest if that is well formed."""
    listed: dict[str, str | None] = {}
    for at, entry in enumerate(map(as_object, as_array(manifest.get("evidence")))):
        path, digest = entry.get("path"), entry.get("sha256")
        if not (is_text(path) and _is_safe(path)):
            findings.record(wrong_member(f"evidence[{at}].path", "the relative path of a file in the bundle", path))
            continue
        if not (isinstance(digest, str) and _DIGEST.fullmatch(digest)):
            findings.record(wrong_member(f"evidence[{at}].sha256", "64 lower-case hex digits", digest))
            digest = None
        if path in listed:
            findings.record(Reason("vac0-listed-twice", f"evidence[{at}].path", f"{show(path)} is listed twice."))
        listed.setdefault(path, digest)
    return listed


def _is_safe(path: str) -> bool:
    segments = set(path.split("/"))
    return path != MANIFEST and not _UNSAFE.search(path) and ".." not in segments and bool(segments - {"", "."})
