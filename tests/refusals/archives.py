"""Writing any list of entries as any container, including what no archiver would write."""

import gzip
import io
import os
import shutil
import stat
import tarfile
import warnings
from typing import NamedTuple

from vac_verifier.bundle.zips import zipfile

ARCHIVES = ("zip", "tar.gz")
CONTAINERS = ("directory", *ARCHIVES)
_MODES = {"file": stat.S_IFREG, "folder": stat.S_IFDIR, "link": stat.S_IFLNK, "pipe": stat.S_IFIFO}
_TYPES = {
    "file": tarfile.REGTYPE,
    "folder": tarfile.DIRTYPE,
    "link": tarfile.SYMTYPE,
    "hard link": tarfile.LNKTYPE,
    "pipe": tarfile.FIFOTYPE,
    "device": tarfile.CHRTYPE,
}


class Entry(NamedTuple):
    name: str
    data: bytes = b""
    kind: str = "file"


def entries_of(bundle):
    files = sorted(path for path in bundle.rglob("*") if path.is_file())
    return [Entry(path.relative_to(bundle).as_posix(), path.read_bytes()) for path in files]


def zipped(entries, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    # zipfile warns of a repeated name, which some cases want.
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(stream, "w") as archive:
        for entry in entries:
            member = zipfile.ZipInfo(entry.name + "/" * (entry.kind == "folder"))
            member.external_attr = (_MODES[entry.kind] | 0o644) << 16
            archive.writestr(member, entry.data, compression)
    return stream.getvalue()


def tarred(entries, **options):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w", **options) as archive:
        for entry in entries:
            member = tarfile.TarInfo(entry.name)
            member.type = _TYPES[entry.kind]
            if entry.kind == "file":
                member.size = len(entry.data)
            else:
                member.linkname = entry.data.decode()
            archive.addfile(member, io.BytesIO(entry.data))
    return stream.getvalue()


def gzipped(data):
    return gzip.compress(data, 1, mtime=0)


def archived(container, entries):
    return zipped(entries) if container == "zip" else gzipped(tarred(entries))


def as_file(suffix, encode):
    """Put one file in the bundle's place, with the bytes that `encode` makes of its entries."""

    def change(bundle):
        path = bundle.with_name(f"bundle.{suffix}")
        path.write_bytes(encode(entries_of(bundle)))
        shutil.rmtree(bundle)
        return path

    return change


def packed(container, change=list):
    if container != "directory":
        return as_file(container, lambda entries: archived(container, change(entries)))

    def rewrite(bundle):
        entries = change(entries_of(bundle))
        shutil.rmtree(bundle)
        for entry in entries:
            path = bundle / entry.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.kind == "link":
                path.symlink_to(entry.data.decode())
            elif entry.kind == "pipe":
                os.mkfifo(path)
            elif entry.kind == "folder":
                path.mkdir(exist_ok=True)
            else:
                path.write_bytes(entry.data)
        return bundle

    return rewrite
