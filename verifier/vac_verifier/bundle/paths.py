"""Which names a bundle may hold, judged alike on every platform."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from os.path import commonprefix

from vac_verifier.refusals import Findings, Refused

MANIFEST = "vac.json"
SIGNATURES = "vac.sig.json"
EVIDENCE = "evidence/"
PROBE_RECORD = "vac.probes.json"
"""A project path: in a bundle it lies under `evidence/`."""
ATTRIBUTES = ".gitattributes"
ATTRIBUTES_TEXT = b"* -text\n"
LITTER = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__|\._.*|~\$.*|\.~lock\..*#")

_LONGEST = 1024
_FORBIDDEN = re.compile(r"[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_RESERVED = re.compile(r"(?i)[a-z]:.*|\.git|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*+(?<=[. ])")


def check_path(path: str) -> None:
    segments = path.split("/")
    if {"", ".", ".."} & set(segments):
        raise Refused("path-escapes", path, "The path is absolute, or has an empty, `.` or `..` segment.")
    if _FORBIDDEN.search(path) or len(path.encode()) > _LONGEST:
        message = f"The path has a backslash or a control character, is not UTF-8, or is over {_LONGEST} bytes."
        raise Refused("path-characters", path, message)
    for segment in filter(_RESERVED.fullmatch, dict.fromkeys(segments)):
        raise Refused("path-reserved", path, f"`{segment}` is no ordinary name on Windows or in git.")


def litter_hint(path: str) -> str:
    segments = path.split("/")
    if segments[0] == "__MACOSX" or segments[-1].startswith("._"):
        return "macOS adds this to archives: delete it, or write the archive with `vac bundle`."
    return "A file manager or an editor left it there: delete it." if any(map(LITTER.fullmatch, segments)) else ""


def check_distinct(paths: Iterable[str], findings: Findings) -> None:
    """No two files or folders may become one on a system that ignores case or Unicode form."""
    # Sorted by segment, all that lies in one folder is adjacent. A set of every folder would be quadratic in depth.
    ordered = sorted((_folded(path).replace("/", "\0"), path) for path in paths)
    for (one, earlier), (other, path) in pairwise(ordered):
        # Nearly every pair is two different names in one folder.
        if one != other and earlier.rpartition("/")[0] == path.rpartition("/")[0]:
            continue
        depth = len(commonprefix([one.split("\0"), other.split("\0")]))  # noqa: RUF071 - of segments
        first, second = sorted(_within(each, depth) for each in (earlier, path))
        if first != second or first == path:
            findings.add("path-collision", second, f"This name collides with `{first}`.")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())


def _within(path: str, depth: int) -> str:
    """The first segments of a path, with a `/` after each that is a folder."""
    *_, rest = parts = path.split("/", depth)
    return path.removesuffix(rest) if len(parts) > depth else path
