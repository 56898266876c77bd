"""Where a bundle goes: packing it, and putting it in place without harm to what is there."""

import ctypes
import gzip
import json
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from vac.atomic import STAGING_PREFIX
from vac.errors import VacError
from vac_verifier.budget import Budget, Meter, Progress
from vac_verifier.bundle.container import open_container
from vac_verifier.bundle.manifest import read_manifest
from vac_verifier.bundle.paths import ATTRIBUTES, EVIDENCE, LITTER, MANIFEST, SIGNATURES
from vac_verifier.checks.signature import LARGEST
from vac_verifier.refusals import Findings, Refused

_TARS = (".tar.gz", ".tgz")


def looks_like_bundle(path: Path) -> bool:
    """Cheap enough to ask of everything that a pattern matches."""
    name = path.name.lower()
    try:
        if not name.endswith((".zip", *_TARS)) or not path.is_file():
            return (path / MANIFEST).is_file() and (path / EVIDENCE).is_dir()
        if name.endswith(".zip"):
            with zipfile.ZipFile(path) as archive:
                return MANIFEST in archive.namelist()
        with tarfile.open(path, "r|gz") as stream:
            return [member.name for member in islice(stream, 2)] == [ATTRIBUTES, MANIFEST]
    except (OSError, EOFError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile, tarfile.TarError):
        return False


class Destination:
    """A path that may be replaced, and the signatures of the bundle that is there."""

    def __init__(self, path: Path, budget: Budget) -> None:
        self.path, self._budget = path, budget
        self._seen = self._version()
        self.envelope = check_replaceable(path, budget)

    def replace_with(self, new: Path) -> None:
        if not self._seen or self._seen != self._version():
            check_replaceable(self.path, self._budget)
        move_into_place(new, self.path)

    def _version(self) -> tuple[int, ...] | None:
        """An archive that has not changed need not be read again. A folder's own times say too little."""
        if not self.path.is_file():
            return None
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def check_replaceable(out: Path, budget: Budget) -> bytes | None:
    """Only an empty folder, or a bundle that holds nothing but its own files, may be replaced. Gives its envelope."""
    if out.suffix.lower() in (".tar", ".gz", ".xz", ".bz2", ".zst", ".7z") and not out.name.lower().endswith(_TARS):
        raise VacError(f"{out}: a bundle is a directory, a .zip or a .tar.gz.")
    if not out.exists() or (out.is_dir() and not is_archive(out) and not any(out.iterdir())):
        return None
    envelope = None
    try:
        with open_container(out, Meter(budget), Findings(1)) as container:
            manifest = json.loads(read_manifest(container))
            own = {MANIFEST, ATTRIBUTES, SIGNATURES, *(artifact["path"] for artifact in manifest["artifacts"])}
            is_ours = manifest["format"].startswith("vac-bundle/") and out.is_dir() != is_archive(out)
            others = sorted({*container.files, *container.refused} - own)
            with suppress(Refused):
                if container.find(SIGNATURES).size <= LARGEST:
                    envelope = b"".join(container.blocks(SIGNATURES))
    except (Refused, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        is_ours, others = False, []
    if not is_ours:
        raise VacError(f"{out} exists and is not a bundle, so it is left alone. Give another path.")
    for other in (path for path in others if not any(map(LITTER.fullmatch, path.split("/")))):
        raise VacError(f"{out} holds `{other}`, which is not part of the bundle, so it is left alone. Move that first.")
    return envelope


def is_archive(out: Path | os.DirEntry[str]) -> bool:
    return out.name.lower().endswith((".zip", *_TARS))


@contextmanager
def staging(out: Path | None) -> Iterator[Path]:
    """A scratch folder on the file system of `out`, so that a rename can finish the job."""
    near = None if out is None else next(folder for folder in out.parents if folder.exists())
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=near) as folder:
        yield Path(folder)


def pack(folder: Path, paths: list[str], out: Path, progress: Progress) -> Path:
    """The staged bundle in the form that `out` asks for. No time, owner or mode of the source gets in."""
    if not is_archive(out):
        return folder
    # Under its final name, which a refusal may give.
    packed = folder.with_name("packed") / out.name
    packed.parent.mkdir(exist_ok=True)
    paths = [ATTRIBUTES, MANIFEST, *[SIGNATURES] * (folder / SIGNATURES).exists(), *paths]

    def each() -> Iterator[tuple[str, int]]:
        for done, path in enumerate(paths):
            progress(f"packing {path}", done, len(paths))
            yield path, (folder / path).stat().st_size

    if out.name.lower().endswith(".zip"):
        with zipfile.ZipFile(packed, "w") as archive:
            for path, size in each():
                entry = zipfile.ZipInfo(path)
                entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, size
                entry.create_system, entry.external_attr = 3, 0o100644 << 16
                with (folder / path).open("rb") as source, archive.open(entry, "w") as target:
                    shutil.copyfileobj(source, target)
        return packed
    with (
        packed.open("wb") as raw,
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=raw, mtime=0) as stream,
        tarfile.open(fileobj=stream, mode="w", format=tarfile.PAX_FORMAT, encoding="utf-8") as tar,
    ):
        for path, size in each():
            member = tarfile.TarInfo(path)
            member.size = size
            with (folder / path).open("rb") as source:
                tar.addfile(member, source)
    return packed


def move_into_place(new: Path, out: Path) -> None:
    """The old bundle ends up in the staging folder, which is then removed."""
    out.parent.mkdir(parents=True, exist_ok=True)
    if not out.is_dir():
        new.replace(out)
    elif not _swap(new, out):
        aside = Path(tempfile.mkdtemp(prefix=f"{out.name}.previous-", dir=out.parent)) / out.name
        try:
            out.rename(aside)
            new.rename(out)
        finally:
            if not out.exists():
                aside.rename(out)
            shutil.rmtree(aside.parent)


def _swap(one: Path, other: Path) -> bool:
    """Exchange two folders in one step, where the system can: no kill then finds `other` missing."""
    exchange, here = 2, -100
    first, second = os.fsencode(one), os.fsencode(other)
    if sys.platform == "darwin":
        return bool(ctypes.CDLL(None).renamex_np(first, second, exchange) == 0)
    renameat2 = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return renameat2 is not None and renameat2(here, first, here, second, exchange) == 0
