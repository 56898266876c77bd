"""A bundle's paths, one on each line, and a glob with the paths to try it on."""

import ntpath
import posixpath
import re
import unicodedata
from fnmatch import fnmatchcase
from itertools import accumulate

from fuzz.common import encoded, may_refuse, text_of
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.paths import check_distinct, check_path
from vac_verifier.refusals import Findings


def assert_stays_inside(path):
    assert posixpath.normpath(posixpath.join("/root", path)) == f"/root/{path}"
    # Windows takes any one character and a colon for a drive. BOX-7 allows `1:30.csv`, which lies under `evidence/`.
    path = f"evidence/{path}" if re.match("[^A-Za-z]:", path) else path
    assert ntpath.normpath(ntpath.join("c:\\root", path)) == "c:\\root\\" + path.replace("/", "\\")
    assert not any(unicodedata.category(character) in ("Cc", "Cs") for character in path)
    assert ".git" not in path.lower().split("/")


def collide(paths):
    """BOX-8, said naively."""
    folders = {folder for path in paths for folder in accumulate(f"{name}/" for name in path.split("/")[:-1])}
    names = [unicodedata.normalize("NFD", name.rstrip("/")).casefold() for name in (*paths, *folders)]
    return len({unicodedata.normalize("NFD", name) for name in names}) < len(names)


@may_refuse
def paths(data):
    listed, findings = data.decode(errors="surrogateescape").split("\n")[:8], Findings(10)
    for path in listed:
        check_path(path)
        assert_stays_inside(path)
    check_distinct(sorted(listed), findings)
    assert bool(findings) == collide(listed)
    return not findings


def path_seeds():
    return encoded(
        "a/b\na/c\na.b", "a/b\nA/c", "a\na-b\na/b", "é/ß\ne\u0301/ss", "d/../a", "c:/a", "1:a", "x/con.txt", "a\na"
    )


def matches(parts, names):
    """Backtracking, with the standard library's matching of each name."""
    if not parts or not names:
        return not parts and not names
    if parts[0] == "**":
        return len(parts) == 1 or any(matches(parts[1:], names[skipped:]) for skipped in range(len(names)))
    return fnmatchcase(names[0], re.sub(r"\{\w+\}", "?*", parts[0])) and matches(parts[1:], names[1:])


@may_refuse
def globs(data):
    pattern, *tried = text_of(data).split("\n")
    glob = Glob(pattern, "glob")
    selected = glob.select(tried)
    for path in tried:
        # Between brackets a brace is no name, which `matches` does not know.
        if path.count("/") < 8 and not ("[" in pattern and "{" in pattern):
            assert (path in selected) == matches(pattern.split("/"), path.split("/"))
    for path, labels in selected.items():
        assert sorted(labels) == sorted(glob.names)
        assert all(text and "/" not in text for text in labels.values())
        if not set("*?[") & set(pattern):
            assert pattern.format_map(labels) == path
    return bool(selected)


def glob_seeds():
    return encoded("{a}-{b}.csv\nx-y-7.csv\n-.csv", "**/r/*.j?on\na/r/b.json\nr/.json", "[!a-c][]x]/**\nd]/e/f", "../*")
