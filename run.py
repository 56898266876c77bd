"""Work in a checkout with nothing installed: `python run.py example`, `test`, `lint`, `assure` or `vac ...`.

Each makes or refreshes `.venv` first (or the folder that `VAC_VENV` names), at the pinned versions.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / os.environ.get("VAC_VENV", ".venv")
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "requirements-dev.txt"


def call(program: str, *arguments: str | Path, cwd: Path | None = ROOT) -> None:
    if status := subprocess.run([SCRIPTS / program, *arguments], cwd=cwd, check=False).returncode:
        sys.exit(status)


def install(*, dev: bool) -> None:
    state = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    with_tools, without = ENVIRONMENT / f"installed-dev-{state}", ENVIRONMENT / f"installed-{state}"
    if with_tools.exists() or (without.exists() and not dev):
        return
    print(f"Installing into {ENVIRONMENT.name} ...", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    call("python", "-m", "pip", "install", "--quiet", "--constraint", PINS, "--editable", ".[dev]" if dev else ".")
    (with_tools if dev else without).touch()


def assure(*, check: bool) -> None:
    """Measure the verifier again. With `check`, fail if what is committed differs."""
    flags = ["--check"] * check
    if check:
        # The tests run every vector in their own process. These few, with options, try the runner and the real command.
        verifier = (SCRIPTS / "vac", "verify", "--json")
        call("python", "spec/conformance.py", "--only", "SIG-*", "--obligations", "--", *verifier)
    else:
        call("python", "-m", "vectors", cwd=ROOT / "tests")
    call("python", "-m", "spec.obligations", *flags)
    call("python", "-m", "spec.sweep", *flags)
    if not check:
        call("vac", "sync", "assurance.toml")
    call("vac", "bundle", "assurance.toml", "-o", "bundles/assurance", *flags)


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python meets first
        sys.exit("vac needs Python 3.11 or later.")
    if task not in ("example", "test", "lint", "assure", "vac"):
        sys.exit(__doc__)
    install(dev=task in ("test", "lint", "assure"))
    if task == "example":
        call("vac", "bundle", "bundles/drift-board", "-o", "out/drift-board.zip")
        print("\n$ vac verify out/drift-board.zip", flush=True)
        call("vac", "verify", "out/drift-board.zip")
    elif task == "test":
        call("pytest", "-q", "-n", "auto", "--maxprocesses", "8", "--dist", "worksteal", *arguments)
    elif task == "lint":
        call("ruff", "check", ".")
        call("ruff", "format", "--check", ".")
        call("mypy")
        call("lint-imports", "--no-cache")
    elif task == "assure":
        assure(check="--check" in arguments)
    else:
        call("vac", *arguments, cwd=None)


if __name__ == "__main__":
    main(*sys.argv[1:])
