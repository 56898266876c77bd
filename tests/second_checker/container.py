"""Section 3: the files of a bundle."""

import re
import stat
from unicodedata import normalize

from second_checker import budget
from second_checker.archives import archive_entries, directory_entries
from second_checker.findings import Findings, demand, distinct
from second_checker.strict_json import digest

MANIFEST, ATTRIBUTES, ENVELOPE, EVIDENCE = "vac.json", ".gitattributes", "vac.sig.json", "evidence/"
RESERVED = re.compile(r"[a-z]:.*|.*[. ]|\.git|(con|prn|aux|nul|(com|lpt)\d)(\..*)?", re.IGNORECASE | re.ASCII)


def check_path(path):
    segments = path.split("/")
    demand(not {"", ".", ".."} & set(segments), "BOX-5")
    demand(not re.search("[\\\\\0-\x1f\x7f-\x9f\ud800-\udfff]", path) and len(path.encode()) <= 1024, "BOX-6")
    demand(not any(map(RESERVED.fullmatch, segments)), "BOX-7")


def check_distinct(paths):
    folders = {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}
    demand(distinct(normalize("NFD", normalize("NFD", path).casefold()) for path in [*paths, *folders]), "BOX-8")


def root_of(names):
    roots = sorted(name.removesuffix(MANIFEST) for name in names if name.partition("/")[2] == MANIFEST)
    return roots[0] if roots and MANIFEST not in names else ""


def list_files(path):
    """What reads each file, by its path."""
    is_archive, broken = not path.is_dir(), Findings()
    if is_archive:
        demand(stat.S_ISREG(path.stat().st_mode), "BOX-1")
        entries = [entry._replace(name=entry.name.removeprefix("./")) for entry in archive_entries(path.read_bytes())]
    else:
        entries = list(directory_entries(path))
    budget.charge("files", len(entries))
    root = root_of([entry.name for entry in entries]) if is_archive else ""
    files = []
    for name, kind, read in entries:
        if kind == stat.S_IFDIR and name in {"", ".", root[:-1]}:
            continue
        with broken.step():
            check_path(name.removeprefix(root))
            demand(kind in {stat.S_IFDIR, stat.S_IFREG}, "BOX-4")
            if kind == stat.S_IFREG:
                demand(name.startswith(root), "BOX-3")
                files.append((name.removeprefix(root), read))
    with broken.step():
        check_distinct([name for name, _ in files])
    broken.settle()
    return dict(files)


class Evidence:
    """The artifacts, by project path. Only bytes that have their pinned digest are given out."""

    def __init__(self, files, artifacts):
        self.files = files
        self.pins = {artifact["path"].removeprefix(EVIDENCE): artifact for artifact in artifacts}

    def read(self, path):
        demand(path in self.pins, "MAN-12")
        return self.checked(self.pins[path])

    def checked(self, pin):
        demand(pin["path"] in self.files, "BOX-9")
        data = self.files[pin["path"]]()
        if (len(data), digest(data)) != (pin["size"], pin["sha256"]):
            unix = data.replace(b"\r\n", b"\n")
            demand(pin["sha256"] not in {digest(unix), digest(unix.replace(b"\n", b"\r\n"))} - {digest(data)}, "BOX-13")
            demand(False, "BOX-12")
        return data

    def check_listing(self, findings):
        listed = {MANIFEST, ATTRIBUTES, *(pin["path"] for pin in self.pins.values())}
        findings.note(listed <= self.files.keys(), "BOX-9")
        findings.note(self.files.keys() <= listed | {ENVELOPE}, "BOX-10")
        with findings.step():
            self.checked({"path": ATTRIBUTES, "size": 8, "sha256": digest(b"* -text\n")})
