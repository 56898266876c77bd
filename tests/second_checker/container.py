"""Section 3: the files of a bundle."""

import re
import stat
from unicodedata import normalize

from naive import Refusal
from second_checker import budget
from second_checker.archives import archive_entries, directory_entries
from second_checker.findings import demand
from second_checker.strict_json import digest

MANIFEST, ATTRIBUTES, ENVELOPE, EVIDENCE = "vac.json", ".gitattributes", "vac.sig.json", "evidence/"
RESERVED = re.compile(r"[a-z]:.*|.*[. ]|\.git|(con|prn|aux|nul|(com|lpt)\d)(\..*)?", re.IGNORECASE | re.ASCII)


def check_path(path):
    segments = path.split("/")
    demand(not {"", ".", ".."} & set(segments), "BOX-5")
    demand(not re.search("[\\\\\0-\x1f\x7f-\x9f\ud800-\udfff]", path) and len(path.encode()) <= 1024, "BOX-6")
    demand(not any(map(RESERVED.fullmatch, segments)), "BOX-7")


def claim_name(path, taken):
    """`taken` has what stands at each folded path so far. A folder's path ends in `/`."""
    for name in [*(path[: slash.end()] for slash in re.finditer("/", path)), path]:
        folded = normalize("NFD", normalize("NFD", name.removesuffix("/")).casefold())
        demand(folded not in taken or (taken[folded] == name and name != path), "BOX-8")
        taken[folded] = name


def root_of(names):
    roots = sorted(name.removesuffix(MANIFEST) for name in names if name.partition("/")[2] == MANIFEST)
    return roots[0] if roots and MANIFEST not in names else ""


def within_root(entries):
    entries = [entry._replace(name=entry.name.removeprefix("./")) for entry in entries]
    entries = [entry for entry in entries if (entry.name, entry.kind) != (".", stat.S_IFDIR)]
    root = root_of([entry.name for entry in entries])
    if root:
        check_path(root[:-1])
        entries = [entry for entry in entries if (entry.name, entry.kind) != (root[:-1], stat.S_IFDIR)]
        demand(all(entry.name.startswith(root) for entry in entries), "BOX-3")
    return [entry._replace(name=entry.name.removeprefix(root)) for entry in entries]


def list_files(path, findings):
    """What reads each file, by its path, or None for one that is refused."""
    demand(path.is_dir() or stat.S_ISREG(path.stat().st_mode), "BOX-1")
    entries = list(directory_entries(path)) if path.is_dir() else archive_entries(path.read_bytes())
    budget.charge("files", len(entries))
    files, taken = {}, {}
    for name, kind, read in entries if path.is_dir() else within_root(entries):
        if kind != stat.S_IFDIR:
            files[name] = None
        with findings.step():
            check_path(name)
            if kind != stat.S_IFDIR:
                demand(kind == stat.S_IFREG, "BOX-4")
                files[name] = read
                claim_name(name, taken)
    return files


def content(files, path):
    demand(path in files, "BOX-9")
    if files[path] is None:
        raise Refusal
    return files[path]()


class Evidence:
    """The artifacts, by project path. Only bytes that have their pinned digest are given out."""

    def __init__(self, files, artifacts):
        self.files = files
        self.pins = {artifact["path"].removeprefix(EVIDENCE): artifact for artifact in artifacts}

    def read(self, path):
        demand(path in self.pins, "MAN-12")
        return self.checked(self.pins[path])

    def checked(self, pin):
        data = content(self.files, pin["path"])
        if (len(data), digest(data)) != (pin["size"], pin["sha256"]):
            unix = data.replace(b"\r\n", b"\n")
            demand(pin["sha256"] not in {digest(unix), digest(unix.replace(b"\n", b"\r\n"))} - {digest(data)}, "BOX-13")
            raise Refusal("BOX-12")
        return data

    def check_listing(self, findings):
        listed = {MANIFEST, ATTRIBUTES, *(pin["path"] for pin in self.pins.values())}
        findings.note(listed <= self.files.keys(), "BOX-9")
        findings.note(not any(self.files[path] for path in self.files.keys() - listed - {ENVELOPE}), "BOX-10")
        with findings.step():
            self.checked({"path": ATTRIBUTES, "size": 8, "sha256": digest(b"* -text\n")})
