"""What git ignores. Such files are often private, and a bundle is made to be published."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from vac.errors import VacError


def ignored_by_git(root: Path, paths: list[str]) -> set[str]:
    folders = {root, *root.parents, *(root / parent for path in paths for parent in Path(path).parents)}
    if not paths or not any((folder / name).exists() for folder in folders for name in (".git", ".gitignore")):
        return set()
    if not shutil.which("git"):
        raise VacError(
            "git is needed to tell which files a surface's wildcard must pass over. Install it, or name each file."
        )
    by_repository: dict[Path, list[str]] = {}
    for path in paths:
        # git answers for a submodule, or any other inner repository, only from within it.
        inner = next((root / parent for parent in Path(path).parents if (root / parent / ".git").exists()), root)
        by_repository.setdefault(inner, []).append((root / path).relative_to(inner).as_posix())
    inner_ones = [f"{inner.relative_to(root).as_posix()}" for inner in by_repository if inner != root]
    hidden = {root / inner for inner in _ask(root, inner_ones)} if inner_ones else set()
    return {
        (inner / path).relative_to(root).as_posix()
        for inner, own in by_repository.items()
        for path in (own if inner in hidden else _ask(inner, own))
    }


def _ask(folder: Path, paths: list[str]) -> list[str]:
    # The `./` keeps a name that starts with `:` from being read as an instruction.
    question = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    command = ["check-ignore", "--stdin", "-z"]
    answer = _git(folder, command, question)
    if answer.returncode > 1:
        # Outside a repository, as in a downloaded copy of one, the .gitignore files still count.
        with tempfile.TemporaryDirectory() as empty:
            _git(folder, ["--git-dir", empty, "init", "--bare"], b"")
            answer = _git(folder, ["--git-dir", empty, "--work-tree", ".", *command], question)
    if answer.returncode > 1:
        raise VacError(f"git cannot tell which files it ignores: {os.fsdecode(answer.stderr).strip()}")
    return [os.fsdecode(path).removeprefix("./") for path in answer.stdout.split(b"\0") if path]


def _git(folder: Path, arguments: list[str], stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    # A git hook sets these for its own repository, relative to its own folder.
    environment = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, input=stdin, capture_output=True, check=False)  # noqa: S603
