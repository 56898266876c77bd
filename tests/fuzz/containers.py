"""Whole bundles: any bytes as the manifest, or as the archive."""

import io
import json
import tarfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from canonicaljson import encode_canonical_json

from fuzz.common import may_refuse, unrefused
from fuzz.names import assert_stays_inside
from refusals.archives import Entry, entries_of, gzipped, tarred, zipfile, zipped
from refusals.surfaces import ROWS
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.manifest import digest_id, parse_manifest
from vac_verifier.refusals import Findings
from vac_verifier.report import Report
from vac_verifier.verify import Demands, examine

BUDGET = Budget(bytes_read=2**24, steps=2_000_000)
ENTRIES = [Entry("vac.json", b"{}"), Entry("evidence", kind="folder"), Entry("evidence/é.csv", b"x\n" * 40)]


@cache
def honest():
    with TemporaryDirectory() as folder:
        return {entry.name: entry for entry in entries_of(ROWS.bundle(Path(folder)))}


def on_disk(data, folder):
    path = Path(folder, "bundle")
    path.write_bytes(data)
    return path


@may_refuse
def manifest(data):
    """A manifest has one spelling. Whatever it says, a report comes of it, which is verified only with its results."""
    # Few changes would otherwise get past the check of the spelling.
    with suppress(ValueError, RecursionError):
        data = encode_canonical_json(json.loads(data)) if len(data) % 4 else data
    parsed = parse_manifest(data, Meter(BUDGET))
    assert parsed.encode() == data
    entries = honest() | {"vac.json": Entry("vac.json", data)}
    with TemporaryDirectory() as folder:
        path = on_disk(zipped(entries.values(), zipfile.ZIP_STORED), folder)
        report = unrefused(examine, path, Demands(now=0), BUDGET).report
    assert Report.model_validate_json(report.model_dump_json()).bundle == digest_id(data)
    assert bool(report) != bool(report.refusals)
    if report:
        assert report.model_dump(include={"values", "tables", "ledger"}) == parsed.results
    return bool(report)


def manifest_seeds():
    data = honest()["vac.json"].data
    return [data, data.replace(b'"mean"', b'"last"'), data.replace(b'"key":[', b'"count":9,"key":['), b"[]"]


def files_of(data):
    """None if an entry is refused."""
    findings = Findings(10)
    with TemporaryDirectory() as folder, open_container(on_disk(data, folder), Meter(BUDGET), findings) as container:
        files = {path: b"".join(container.blocks(path)) for path in container.files}
    for path, content in files.items():
        assert_stays_inside(path)
        assert len(content) == container.files[path].size
    return None if findings else files


def assert_unpacks_to(files, unpacked):
    """Whoever unpacks an accepted archive gets the files that were judged, under one root, and no others."""
    assert [content for _, content in unpacked] == list(files.values())
    roots = {name.removeprefix("./").removesuffix(path) for (name, _), path in zip(unpacked, files, strict=True)}
    assert len(roots) <= 1


@may_refuse
def zip_file(data):
    if (files := files_of(data)) is None or not data.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(data), metadata_encoding="utf-8") as archive:
        assert_unpacks_to(files, [(m.filename, archive.read(m)) for m in archive.infolist() if not m.is_dir()])
    return True


def zip_seeds():
    wrapped = [entry._replace(name=f"b/{entry.name}") for entry in ENTRIES]
    kinds = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
    return [*(zipped(ENTRIES, kind) for kind in kinds), zipped(wrapped), zipped([Entry("../a")])]


def with_checksums(tar):
    """A changed header would otherwise be refused for its checksum alone."""
    blocks = [tar[at : at + 512] for at in range(0, len(tar), 512)]
    for at, block in enumerate(blocks):
        if block[257:262] == b"ustar":
            blocks[at] = b"%s%06o\0 %s" % (block[:148], sum(block[:148]) + 256 + sum(block[156:]), block[156:])
    return b"".join(blocks)


@may_refuse
def tar_file(data):
    """Bytes that are not gzip are taken for the tar file within."""
    data = data if data.startswith(b"\x1f\x8b") else gzipped(with_checksums(data))
    if (files := files_of(data)) is None:
        return False
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz", encoding="utf-8") as archive:
        assert all(member.isfile() or member.isdir() for member in archive)
        assert_unpacks_to(files, [(m.name, archive.extractfile(m).read()) for m in archive if m.isfile()])
    return True


def tar_seeds():
    long = [*ENTRIES[:1], Entry("evidence/" + "a" * 120, b"1")]
    tars = [
        tarred(ENTRIES, format=tarfile.USTAR_FORMAT),
        tarred(long, format=tarfile.GNU_FORMAT),
        tarred(long, pax_headers={"comment": "1"}),
        tarred(ENTRIES[:1], pax_headers={"GNU.sparse.map": "0,1", "GNU.sparse.size": "2", "size": "2"}),
        tarred([Entry("a", b"/b", "link")]),
    ]
    return [gzipped(tars[0]), *(tar[: len(tar.rstrip(b"\0")) // 512 * 512 + 1024] for tar in tars)]
