"""The files that a probe's record is tied to."""

import posixpath
import re
from pathlib import Path

from vac.bundler.project import Project
from vac.recipe.model import Recipe
from vac_verifier.refusals import Findings

_INTERPRETER = re.compile(r"(python[\d.]*|py|(ba|da|z)?sh|node|ruby|perl|Rscript|pwsh)(\.exe)?")


def protected_paths(recipe: Recipe, project: Project, findings: Findings) -> list[str]:
    """`claim.protected`, and each probe's own program, since to edit that is to edit the probe."""
    paths: set[str] = set()
    for glob in recipe.claim.protected:
        with findings.attempt():
            paths.update(project.find(glob, "claim.protected"))
    probes = [assumption.probe for assumption in recipe.assumptions.values() if assumption.probe]
    for command in (command for probe in probes for command in (probe.run, probe.control)):
        paths.update(
            path for path in _programs(command) if project.has_file(path) and not _in_environment(project.root, path)
        )
    return sorted(paths)


def _in_environment(root: Path, path: str) -> bool:
    return any((root / folder / "pyvenv.cfg").exists() for folder in Path(path).parents[:-1])


def _programs(command: list[str]) -> list[str]:
    for at, word in enumerate(command):
        if _INTERPRETER.fullmatch(posixpath.basename(word)):
            rest = command[at + 1 :]
            script = next((each for each in rest if not each.startswith("-")), "")
            options = rest[: rest.index(script)] if script else []
            if "-m" in options:
                return [script.replace(".", "/") + ".py"]
            return [] if {"-c", "-e"} & set(options) else [posixpath.normpath(script)]
    return [posixpath.normpath(command[0])] if "/" in command[0] else []
