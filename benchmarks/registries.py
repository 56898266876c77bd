"""A registry whose every entry is a signed bundle with rows of its own."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from programs import ROOT, Failed

import vac


def _bundle(folder: Path, number: int) -> Path:
    rows = "".join(f"q{bit},{'true' if number >> bit & 1 else 'false'}\n" for bit in range(20))
    (folder / "project/answers.csv").write_text("question,correct\n" + rows, encoding="utf-8")
    if not vac.bundle(folder / "project", folder / "next", key=folder / "key"):
        raise Failed("a bundle was refused")
    return folder / "next"


def of_size(entries: int) -> Callable[[Path, float], None]:
    def write(project: Path, scale: float) -> None:
        folder = project.parent
        shutil.copy(ROOT / "bundles/first/vac.toml", project)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        (folder / "key").write_bytes(Ed25519PrivateKey.generate().private_bytes(*form))
        registry = vac.Registry.init(folder / "registry")
        for number in range(math.ceil(entries * scale)):
            if not registry.submit(_bundle(folder, number), f"entry-{number}"):
                raise Failed("a submission was refused")

    return write


def before_submission(folder: Path) -> None:
    """`next` is a bundle that is new to `spare`, which is a copy of the registry."""
    shutil.rmtree(folder / "spare", ignore_errors=True)
    shutil.copytree(folder / "registry", folder / "spare")
    _bundle(folder, 2**20 - 1)
