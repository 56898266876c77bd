"""`vac init`: from a folder of results to a recipe. An importer only writes a recipe; the core knows no harness."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import get_args

from vac.bundler.secrets import redacted
from vac.errors import VacError, system_errors
from vac.importers import helm, inspect_ai, junit, lm_eval, plain, promptfoo
from vac.importers.draft import Draft, Preview, stated_claim
from vac.importers.folder import Folder, described
from vac.importers.logged import as_map
from vac.importers.template import TEMPLATES, from_template
from vac_verifier.bundle.method import Encoding
from vac_verifier.bundle.paths import MANIFEST, check_path
from vac_verifier.refusals import Refused

__all__ = ["Initialised", "Preview", "init"]

Importer = Callable[[Folder, list[str], Draft], None]
_BY_CONTENT = {
    ".json": [(module.recognises, module.add) for module in (lm_eval, inspect_ai, promptfoo)],
    ".xml": [(junit.recognises, junit.add)],
}


@dataclass(frozen=True)
class Initialised:
    """What `init` wrote, and what it saw."""

    recipe: Path
    found: list[str]
    """One line for each log, or set of files, that the recipe reads."""
    previews: list[Preview]
    notes: list[str]
    """What was left out, or needs the publisher's attention."""
    starter_files: list[Path]
    unfinished: list[str]
    """The keys of the claim that are still `TODO(` markers."""


def init(
    folder: str | PathLike[str] = ".",
    *,
    title: str | None = None,
    scope: str | None = None,
    limitations: Sequence[str] = (),
    template: str | None = None,
    encoding: str | None = None,
) -> Initialised:
    """Write `vac.toml` for the results in a folder. No file is ever overwritten.

    Args:
        folder: Holds a harness's logs, plain tables, or a bundle in the format 0.1 or 0.2.
        title: The claim's title, taken as plain text.
        scope: What was measured.
        limitations: What the numbers do not show. Like the last two, a `TODO(` marker if it is not given.
        template: `drift-board` or `agent-cost`, in place of looking at the files.
        encoding: That of plain CSV files, such as `cp1252`, if it is not a form of Unicode.

    Returns:
        The recipe's path, with what was found and what was left out.

    Raises:
        VacError: There is a recipe already, or nothing to write one for, or a log cannot be read.
    """
    root, draft = Path(folder), Draft()
    recipe = root / "vac.toml"
    stated = stated_claim(title, scope, [limitations] if isinstance(limitations, str) else limitations)
    if encoding not in (None, *get_args(Encoding)):
        raise VacError(f"There is no encoding `{encoding}`. Choose one of: {', '.join(get_args(Encoding))}.")
    with system_errors():
        if os.path.lexists(recipe):
            raise VacError(f"{recipe} exists already, and is never overwritten. Move it away to start again.")
        if template is not None:
            if template not in (known := sorted(each.name for each in TEMPLATES.iterdir())):
                raise VacError(f"There is no template `{template}`. Choose {' or '.join(known)}.")
            root.mkdir(parents=True, exist_ok=True)
        if not root.is_dir():
            raise VacError(f"{root} is not a folder.")
        files, starters = Folder(root, encoding), dict[str, bytes]()
        try:
            if template is not None:
                text, starters = from_template(template, files, stated, draft)
            elif MANIFEST in files.paths and "vac_version" in as_map(files.document(MANIFEST)):
                return _convert(root, is_stated=bool(title or scope or limitations))
            else:
                _import(files, draft)
                text = draft.text(stated)
        except Refused as refused:
            raise VacError(redacted(described(refused))) from refused
        _create(root, starters | {recipe.name: text.encode()})
    unfinished = [key for key, given in zip(stated, (title, scope, limitations), strict=True) if not given]
    notes = list(map(redacted, draft.notes))
    return Initialised(recipe, draft.found, draft.previews, notes, [root / name for name in starters], unfinished)


def _convert(root: Path, *, is_stated: bool) -> Initialised:
    from vac.vac0.recipe import write_recipe  # noqa: PLC0415 - few folders need it

    notes = [f"The claim comes from {MANIFEST}: the title, scope and limitations given were not used."] * is_stated
    return Initialised(write_recipe(root), [f"A bundle in an earlier format: {MANIFEST}"], [], notes, [], [])


def _import(folder: Folder, draft: Draft) -> None:
    helm_runs = {posixpath.dirname(path) for path in folder.paths if posixpath.basename(path) == helm.ROWS}
    logs: dict[Importer, list[str]] = defaultdict(list)
    tables = []
    for path in folder.paths:
        try:
            if importer := _importer_of(folder, path, helm_runs):
                check_path(path)
                logs[importer].append(path)
            elif path.lower().endswith(plain.SUFFIXES):
                check_path(path)
                tables.append(path)
            elif path.lower().endswith((".xlsx", ".xls", ".ods", ".jsonl.gz", ".json.gz", ".csv.gz")):
                draft.leave_out(path, "Unpack it, or save it as CSV.")
        except Refused as refused:
            draft.leave_out(path, described(refused))
    for importer, paths in logs.items():
        importer(folder, paths, draft)
    if not logs:
        plain.add(folder, tables, draft)
    if not draft.published:
        looked_for = (
            "It looks for lm-eval, Inspect, promptfoo, HELM and JUnit logs, and for JSONL, JSON, CSV or Parquet."
        )
        reasons = redacted(" ".join(draft.notes[:3])) or looked_for
        raise VacError(f"{folder.root} has no rows that `vac init` can use. {reasons}")


def _importer_of(folder: Folder, path: str, helm_runs: set[str]) -> Importer | None:
    parent, name = posixpath.split(path)
    if parent in helm_runs:
        return helm.add if name == helm.ROWS else None
    if name.endswith(".eval"):
        return inspect_ai.add
    candidates = _BY_CONTENT.get(posixpath.splitext(name)[1].lower(), [])
    return next((add for recognises, add in candidates if recognises(folder.document(path))), None)


def _create(root: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        with (root / name).open("xb") as file:
            file.write(data)
