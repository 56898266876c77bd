"""The copy of a bundle in which one edit at a time is made, pinned, and taken back."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from canonicaljson import encode_canonical_json

from vac.auditing.edits import Content, Impossible, Made
from vac_verifier import strict_json
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.manifest import parse_manifest, protected_digests
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST, PROBE_RECORD
from vac_verifier.bundle.zips import Zip, ZipInfo
from vac_verifier.checks.assumptions import probe_id

_RECORD = EVIDENCE + PROBE_RECORD
_LONGEST_NAME = 255
Files = dict[str, bytes | None]
"""New contents, by path. A file with none is removed."""


class Forgery:
    """The originals of edited files wait in `aside`."""

    def __init__(self, folder: Path, aside: Path) -> None:
        self.folder, self._aside = folder, aside
        self._archive: tuple[str, Zip, dict[str, ZipInfo]] | None = None

    def read(self, path: str, member: str | None = None) -> bytes:
        if member is None:
            return (self.folder / path).read_bytes()
        archive, members = self._zip(path)
        return b"".join(archive.blocks(members[member]))

    def size(self, path: str, member: str | None = None) -> int:
        return (self.folder / path).stat().st_size if member is None else self._zip(path)[1][member].file_size

    def _zip(self, path: str) -> tuple[Zip, dict[str, ZipInfo]]:
        if self._archive is None or self._archive[0] != path:
            archive = Zip(io.BytesIO(self.read(path)))
            self._archive = path, archive, {member.orig_filename: member for member in archive.members}
        return self._archive[1:]

    @contextmanager
    def edited(self, content: Content, edit: Made) -> Iterator[None]:
        if not edit.beside and edit.data == self.read(content.path, content.member):
            raise Impossible
        files = self._pinned(self._files(content, edit))
        with ExitStack() as undo:
            for index, (name, data) in enumerate(files.items()):
                path = self.folder / name
                if path.exists():
                    undo.callback(path.replace(self._aside / str(index)).replace, path)
                if data is not None:
                    undo.callback(path.unlink, missing_ok=True)
                    path.write_bytes(data)
            yield

    def _files(self, content: Content, edit: Made) -> Files:
        name = content.member or content.path
        if edit.beside:
            suffix = PurePosixPath(name).suffix
            name = f"{name.removesuffix(suffix)}0{suffix}"
            if self._is_taken(content, name):
                raise Impossible
        return {content.path: self._rezipped(content.path, name, edit.data)} if content.member else {name: edit.data}

    def _is_taken(self, content: Content, name: str) -> bool:
        if content.member:
            return name in self._zip(content.path)[1]
        return len(PurePosixPath(name).name.encode()) > _LONGEST_NAME or (self.folder / name).exists()

    def _rezipped(self, path: str, name: str, data: bytes | None) -> bytes:
        """A new directory after the old bytes, so that members which nothing reads are never decompressed."""
        file = io.BytesIO(self.read(path))
        file.seek(0, io.SEEK_END)
        with zipfile.ZipFile(file, "w") as archive:
            archive.filelist += (each for each in self._zip(path)[0].members if each.orig_filename != name)  # type: ignore[misc]
            if data is not None:
                archive.writestr(zipfile.ZipInfo(name), data)
        return file.getvalue()

    def _pinned(self, files: Files) -> Files:
        """With the manifest in its one spelling, and every hash of what was edited computed again."""
        manifest = _canonical(files.pop(MANIFEST) or b"") if MANIFEST in files else self.read(MANIFEST)
        manifest = _with_digests(manifest, files)
        if _RECORD not in files and (record := self._record(manifest)):
            files[_RECORD] = record
            manifest = _with_digests(manifest, {_RECORD: record})
        if manifest == self.read(MANIFEST):
            raise Impossible
        return files | {MANIFEST: manifest}

    def _record(self, data: bytes) -> bytes | None:
        """The probe record, if the id of a probe in it is now out of date."""
        if not (self.folder / _RECORD).exists():
            return None
        try:
            manifest, original = (parse_manifest(each, Meter(Budget())) for each in (data, self.read(MANIFEST)))
        except Exception:  # noqa: BLE001 - the verifier meets the same, and it is reported from there
            return None
        record = before = self.read(_RECORD)
        for name, assumption in original.method.assumptions.items():
            if assumption.probe and (now := manifest.method.assumptions.get(name)) and now.probe:
                old = probe_id(assumption.probe, protected_digests(original))
                new = probe_id(now.probe, protected_digests(manifest))
                record = record.replace(old.encode(), new.encode())
        return None if record == before else record


def _canonical(data: bytes) -> bytes:
    """What has no canonical form, such as a repeated key, stays as it was edited."""
    with suppress(ValueError):
        return encode_canonical_json(strict_json.parse(data, allow_nan=False))
    return data


def _with_digests(data: bytes, files: Files) -> bytes:
    if not files:
        return data
    manifest = json.loads(data)
    kept = [artifact for artifact in manifest["artifacts"] if artifact["path"] not in files]
    for path, content in files.items():
        if content is not None:
            kept.append({"path": path, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()})
    return encode_canonical_json(manifest | {"artifacts": sorted(kept, key=lambda artifact: artifact["path"])})
