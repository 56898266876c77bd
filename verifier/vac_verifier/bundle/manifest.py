"""`vac.json`: its members, its one spelling, and the two ids."""

import hashlib
from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Final, Literal

from canonicaljson import encode_canonical_json
from pydantic import Field, Strict, ValidationError

from vac_verifier import strict_json
from vac_verifier.budget import Meter
from vac_verifier.bundle.container import Container
from vac_verifier.bundle.method import Method, Part, Prose
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST, check_path
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Artifact
from vac_verifier.values import SAFE_INTEGER, quote, shorten

FORMAT: Final = "vac-bundle/1"
# Under another encoding or delimiter the same bytes are refused. Under these they give other numbers.
_CHANGE_MEANING = ("decimal", "thousands", "time_formats", "title_rows", "trim")
_MOST_FAULTS = 10_000


class Claim(Part):
    """What the publisher says. `title` and `statement` are templates."""

    title: Prose
    statement: Prose
    scope: Prose
    limitations: list[Prose] = Field(min_length=1)
    publisher: Prose | None = None
    subject: list[Annotated[tuple[str, str], Strict(False)]] = []
    replay: list[str] = []
    attachments: list[str] = []
    protected: list[str] = []


class Manifest(Part):
    """A member that has its default value is left out."""

    format: Literal["vac-bundle/1"]
    claim: Claim
    artifacts: list[Artifact]
    method: Method
    # Not validated here: whatever it holds is compared with what the rows give.
    results: dict[str, Any]

    def encode(self) -> bytes:
        return encode_canonical_json(self.model_dump(exclude_defaults=True))


def digest_id(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def read_manifest(container: Container) -> bytes:
    container.meter.check("manifest_bytes", container.find(MANIFEST).size, MANIFEST)
    data = b"".join(container.blocks(MANIFEST))
    # Each value is parsed, checked, and written out again several times.
    container.meter.check("steps", 10 * strict_json.most_values(data), MANIFEST)
    return data


def parse_manifest(data: bytes, meter: Meter) -> Manifest:
    try:
        raw = strict_json.parse(data, allow_nan=False)
    except strict_json.RepeatedKey as error:
        raise Refused("manifest-repeated-key", MANIFEST, f"The manifest has a {error}.") from error
    except ValueError as error:
        raise Refused("manifest-not-json", MANIFEST, f"The manifest is not valid JSON: {error}.") from error
    if (declared := raw.get("format") if isinstance(raw, dict) else None) != FORMAT:
        found = f"declares the format {quote(declared)}" if isinstance(declared, str) else "declares no `format`"
        raise Refused("manifest-format", MANIFEST, f"The manifest {found}; this verifier reads {FORMAT}.")
    _check_domain(raw)
    if encode_canonical_json(raw) != data:
        raise Refused("manifest-not-canonical", MANIFEST, "The manifest is valid JSON, but not in canonical form.")
    declarations = {name: member for name, member in raw.items() if name != "results"}
    # pydantic makes a model or a fault of every value, and a fault holds its whole path.
    steps = sum(len(level) * (30 + 10 * depth) for depth, level in enumerate(_levels(declarations)))
    meter.check("steps", steps, MANIFEST)
    try:
        manifest = Manifest.model_validate(raw)
    except ValidationError as error:
        listed = error.errors()[:10] if error.error_count() < _MOST_FAULTS else []
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in listed)
        message = shorten(faults, 2000) or f"The manifest has {error.error_count():,} faults"
        raise Refused("manifest-shape", MANIFEST, message + ".") from error
    written = manifest.model_dump(exclude_defaults=True, include={"claim", "method"})
    if encode_canonical_json(written) != encode_canonical_json({name: raw[name] for name in written}):
        raise Refused("manifest-default-written", MANIFEST, "The manifest writes out a member that has its default.")
    _check_artifact_list([artifact.path for artifact in manifest.artifacts])
    return manifest


def _levels(raw: Any) -> Iterator[list[Any]]:
    """The values at each depth in turn."""
    level = [raw]
    while level:
        yield level
        parents, level = level, []
        for value in parents:
            if type(value) in (dict, list):
                level += value.values() if type(value) is dict else value


def _check_domain(raw: Any) -> None:
    """Keep to the values on which every canonical form of JSON agrees."""
    for value in chain.from_iterable(_levels(raw)):
        if isinstance(value, dict):
            if not "".join(value).isascii():
                raise Refused("manifest-member-name", MANIFEST, "The manifest has a member name that is not ASCII.")
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) >= SAFE_INTEGER):
            message = f"The manifest holds {shorten(str(value))}, which is a float or an integer of 2^53 or more."
            raise Refused("manifest-number", MANIFEST, message)


def _check_artifact_list(paths: list[str]) -> None:
    for path in paths:
        check_path(path)
        if not path.startswith(EVIDENCE):
            raise Refused("artifact-outside-evidence", path, f"An artifact's path must start with `{EVIDENCE}`.")
    if paths != sorted(set(paths)):
        raise Refused("artifacts-unordered", MANIFEST, "`artifacts` is not sorted by path, or lists a path twice.")


def check_finished(value: Any, findings: Findings) -> None:
    for where, text in _strings(value, ""):
        if text.startswith("TODO("):
            findings.add("draft-marker", where, f"This is still a draft: {quote(text)}")


def _strings(value: Any, where: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield where.lstrip("."), value
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from _strings(member, f"{where}.{name}")
    elif isinstance(value, list | tuple):
        for index, member in enumerate(value):
            yield from _strings(member, f"{where}[{index}]")


def method_id(manifest: Manifest, placeholders: list[str]) -> str:
    """Stays the same for new data and new prose, and for nothing else."""
    method = manifest.method.model_dump(exclude_defaults=True)
    for source in method["sources"].values():
        spellings = [{k: v for k, v in each.items() if k in _CHANGE_MEANING} for each in source.get("dialects", [])]
        for name, maps in (("labels", [each.get("labels") for each in source["files"]]), ("spellings", spellings)):
            if distinct := {encode_canonical_json(each): each for each in maps if each}:
                source[name] = [distinct[text] for text in sorted(distinct)]
    rules = [rule for table in method["tables"].values() for rule in table.get("exclude", {}).values()]
    for part in (
        *method["sources"].values(),
        *method.get("surfaces", []),
        *method.get("assumptions", {}).values(),
        *rules,
    ):
        for about_files in ("files", "dialects"):
            part.pop(about_files, None)
        for prose in part.keys() & {"reason", "absent", "partial", "statement", "unbound"}:
            part[prose] = True
    covered = {
        "format": manifest.format,
        "method": method,
        "placeholders": sorted(set(placeholders)),
        "protected": protected_digests(manifest),
    }
    return digest_id(encode_canonical_json(covered))


def protected_digests(manifest: Manifest) -> list[list[str]]:
    protected = {EVIDENCE + path for path in manifest.claim.protected}
    return [[artifact.path, artifact.sha256] for artifact in manifest.artifacts if artifact.path in protected]
