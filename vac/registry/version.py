"""Which verifier this is. An answer from any other is never used again."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

import vac
import vac_verifier
from vac.registry.store import digest_of

_LIBRARIES = ("canonicaljson", "cryptography", "jiter", "pyarrow", "pydantic")


@cache
def verifier_version() -> str:
    """The release, and a digest of its code and its libraries' versions: a checkout changes between releases."""
    folders = [Path(package.__path__[0]) for package in (vac, vac_verifier)]
    code = [digest_of(path.read_bytes()) for folder in folders for path in sorted(folder.rglob("*.py"))]
    return f"{version('vac-evidence')}+{digest_of(' '.join([*code, *map(version, _LIBRARIES)]).encode())[:16]}"
