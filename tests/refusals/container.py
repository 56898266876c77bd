"""SPEC.md, section 3."""

import struct
import tarfile

from refusals.archives import ARCHIVES, CONTAINERS, Entry, archived, as_file, gzipped, packed, tarred, zipfile, zipped
from refusals.case import BOARD, Case, both, one_source, pin, put

ROWS = "evidence/runs.jsonl"


def each(site, name, flaw, twin=list, containers=CONTAINERS, project=BOARD, **rest):
    return [
        Case(site, packed(kind, flaw), project, twin=packed(kind, twin), name=f"{name}.{kind}", **rest)
        for kind in containers
    ]


def plus(*extra):
    return lambda entries: [*entries, *extra]


def without(name):
    return lambda entries: [entry for entry in entries if entry.name != name]


def edited(name, old, new):
    return lambda entries: [e._replace(data=e.data.replace(old, new)) if e.name == name else e for e in entries]


def under(root, *extra):
    def change(entries):
        return [Entry(root, kind="folder"), *(e._replace(name=f"{root}/{e.name}") for e in entries), *extra]

    return change


def attached(*names):
    return BOARD.but("publish =", 'attachments = "notes/**"\npublish =', files={f"notes/{n}": n for n in names})


def colliding(name, one, other):
    declare = both(pin(f"notes/{other}", ""), put("claim.attachments", [f"notes/{one}", f"notes/{other}"]))
    return [
        Case("path-collision", both(declare, packed(kind)), attached(one), twin=packed(kind), name=f"{name}.{kind}")
        for kind in CONTAINERS
    ]


def damaged(name, suffix, flaw, twin=None):
    twin = as_file(suffix, twin) if twin else packed(suffix)
    return Case("archive-damaged", as_file(suffix, flaw), name=name, twin=twin)


def with_central_field(offset, layout, change):
    """Change one field of the last member's entry in the zip file's directory."""

    def encode(entries):
        data = bytearray(zipped(sorted(entries, key=lambda entry: entry.name == ROWS)))
        at = data.rindex(b"PK\1\2") + offset
        struct.pack_into(layout, data, at, change(*struct.unpack_from(layout, data, at)))
        return data

    return encode


def with_global_header(fields):
    return lambda entries: gzipped(tarred(entries, format=tarfile.PAX_FORMAT, pax_headers=fields))


ODD_NAMES = attached("größe 模型.txt", "llama3:8b.txt", "console.txt", ".hidden", "x" * 200 + "/" + "y" * 200)
PADDED = one_source("s.jsonl", '{"x":1}\n' + ('{"x":2,"pad":"' + "p" * 100_000 + '"}\n') * 250)

CASES = {
    "container-invalid": [
        Case("container-unknown", as_file("tar", tarred), twin=packed("tar.gz"), name="plain-tar"),
        Case("container-unknown", as_file("zip", lambda _: b""), twin=packed("zip"), name="empty"),
        damaged("cut-short.zip", "zip", lambda entries: zipped(entries)[:-30]),
        damaged("cut-short.tar.gz", "tar.gz", lambda entries: archived("tar.gz", entries)[:-4]),
        damaged("checksum", "zip", with_central_field(16, "<I", lambda crc: crc ^ 1)),
        damaged("overlap", "zip", with_central_field(42, "<I", lambda _: 0)),
        damaged("encrypted", "zip", with_central_field(8, "<H", lambda flags: flags | 1)),
        damaged(
            "bzip2",
            "zip",
            lambda entries: zipped(entries, zipfile.ZIP_BZIP2),
            lambda entries: zipped(entries, zipfile.ZIP_ZSTANDARD),
        ),
        damaged("second-tar", "tar.gz", lambda entries: gzipped(tarred(entries) + tarred([Entry("x")]))),
        damaged(
            "second-gzip-stream",
            "tar.gz",
            lambda entries: archived("tar.gz", entries) + bytes(100) + archived("tar.gz", [Entry("x")]),
            # bsdtar pads what it writes to a pipe.
            lambda entries: archived("tar.gz", entries) + bytes(10_240),
        ),
        damaged(
            "huge-header",
            "tar.gz",
            with_global_header({"comment": "1" * 4_000_000}),
            with_global_header({"comment": "a" * 40}),
        ),
        damaged("many-global-fields", "tar.gz", with_global_header({f"k{n}": "" for n in range(1000)})),
    ],
    "unlisted-file": [
        *each("entry-beside-root", "file", under("b", Entry("run.sh")), under("b"), ARCHIVES),
        *each("entry-beside-root", "bundle", lambda e: under("a")(e) + under("b")(e), under("./b"), ARCHIVES),
        *each("entry-beside-root", "litter", under("b", Entry("__MACOSX/._b")), under("b"), ["zip"], says="macOS"),
        *each("file-unlisted", "evidence", plus(Entry("evidence/x")), plus(Entry("evidence/x", kind="folder"))),
        *each("file-unlisted", "top", plus(Entry("README.md")), lambda entries: entries[::-1]),
        *each("file-unlisted", "litter", plus(Entry(".DS_Store")), says="delete it"),
    ],
    "unsafe-path": [
        *each("entry-not-regular", "link", lambda e: [*without(ROWS)(e), Entry(ROWS, b"models.csv", "link")]),
        *each("entry-not-regular", "linked-folder", plus(Entry("more", b"evidence", "link"))),
        *each("entry-not-regular", "pipe", plus(Entry("x", kind="pipe"))),
        *each("entry-not-regular", "hard-link", plus(Entry("x", b"vac.json", "hard link")), containers=["tar.gz"]),
        *each("entry-not-regular", "device", plus(Entry("x", kind="device")), containers=["tar.gz"]),
        *each("path-escapes", "parent", plus(Entry("../x")), under("."), ARCHIVES),
        *each("path-escapes", "absolute", plus(Entry("/x")), containers=ARCHIVES),
        *each("path-escapes", "empty-segment", plus(Entry("evidence//x")), containers=ARCHIVES),
        Case("path-escapes", put("artifacts", [{"path": "evidence/../x", "size": 0, "sha256": "0" * 64}])),
        *each("path-characters", "backslash", plus(Entry("a\\b")), project=ODD_NAMES),
        *each("path-characters", "escape", plus(Entry("a\x1b[2J"))),
        *each("path-characters", "not-utf8", plus(Entry("a\udcff")), containers=["directory", "tar.gz"]),
        *each("path-characters", "long", plus(Entry("é" * 513)), containers=ARCHIVES),
        *each("path-reserved", "drive", plus(Entry("C:x")), project=ODD_NAMES),
        *each("path-reserved", "device", plus(Entry("evidence/Nul.txt"))),
        *each("path-reserved", "dot", plus(Entry("evidence/x."))),
        *each("path-reserved", "git", plus(Entry(".git/config"))),
        *each("path-collision", "twice", lambda entries: [Entry(ROWS, b"{}"), *entries], containers=ARCHIVES),
        *colliding("case", "a", "A"),
        *colliding("form", "\u00e9", "e\u0301"),
        *colliding("folder", "d/a", "D/b"),
    ],
    "missing-file": [
        *each("file-missing", "manifest", without("vac.json")),
        *each("file-missing", "attributes", without(".gitattributes")),
        *each("file-missing", "artifact", without(ROWS)),
    ],
    "digest-mismatch": [
        Case("file-size-changed", as_file("zip", with_central_field(24, "<I", lambda n: n + 1)), twin=packed("zip")),
        *each("digest-differs", "same-size", edited(ROWS, b"0.75", b"0.95")),
        *each("digest-differs", "unreadable", edited(ROWS, b"0.75", b"oops")),
        *each("digest-differs", "longer", edited(ROWS, b"0.75", b"0.755")),
        *each("digest-differs", "attributes", edited(".gitattributes", b"-text", b" text")),
        *each("digest-differs", "attachment", edited("evidence/notes/a", b"a", b"b"), project=attached("a")),
        # The bad row is parsed long before the digest is known, and must not be reported.
        *each(
            "digest-differs",
            "many-mebibytes",
            lambda entries: edited("evidence/s.jsonl", b'{"x":1}', b'{"y":1}')(entries)[::-1],
            lambda entries: entries[::-1],
            ["tar.gz"],
            PADDED,
        ),
        *each("digest-line-ends", "to-crlf", edited(ROWS, b"\n", b"\r\n"), says="line ends"),
        *each(
            "digest-line-ends",
            "to-lf",
            edited("evidence/s.csv", b"\r\n", b"\n"),
            project=one_source("s.csv", "x\r\n1\r\n"),
        ),
    ],
}
