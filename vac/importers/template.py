"""`--template`: a worked example's recipe, with the publisher's own claim, over their rows or over starter rows."""

import os
import re
import tomllib
from pathlib import Path

from vac.bundler.git import ignored_by_git
from vac.errors import VacError
from vac.importers import toml_text
from vac.importers.draft import Draft, Keys
from vac.importers.folder import Folder
from vac_verifier.bundle.globs import Glob

TEMPLATES = Path(__file__).with_name("templates")
_SYNTHETIC = "These are synthetic starter rows, not results. "


def from_template(name: str, folder: Folder, stated: Keys, draft: Draft) -> tuple[str, dict[str, bytes]]:
    """The recipe, and the starter files to write. Those are never mixed with the publisher's own rows."""
    starter = Folder(TEMPLATES / name)
    text = (starter.root / "vac.toml").read_text(encoding="utf-8")
    recipe = tomllib.loads(text)
    globs = {source: spec["files"] for source, spec in recipe["sources"].items()}
    present = {source for source, pattern in globs.items() if Glob(pattern, "").select(folder.paths)}
    if present and "runs" not in present:
        raise VacError(
            f"The template reads its runs from `{globs['runs']}`, which is missing. Starter rows would not fit "
            f"your `{globs[present.pop()]}`: add the runs, or use an empty folder."
        )
    files = {path: (starter.root / path).read_bytes() for path in starter.paths if path != "vac.toml" and not present}
    # A surface's wildcard passes over what git ignores.
    is_blocked = any(os.path.lexists(folder.root / path) for path in files) or ignored_by_git(folder.root, list(files))
    claim = stated | {"statement": _SYNTHETIC * (not present) + recipe["claim"]["statement"]}
    blocks = text.split("\n\n")
    blocks[0] = toml_text.section("[claim]", recipe["claim"] | claim).rstrip()
    if present or is_blocked:
        # The example's pages show its own numbers, so none of them is written, and none is checked.
        files = {path: data for path, data in files.items() if any(Glob(g, "").select([path]) for g in globs.values())}
        blocks = [_switched_off(block) if "[[surfaces]]" in block else block for block in blocks]
        draft.notes.append("The surfaces are commented out. Fit them to the pages that show your numbers.")
    for source in globs.keys() - present if present else ():
        blocks = [_switched_off(block) if f"[sources.{source}]" in block else block for block in blocks]
        blocks = [re.sub(rf'(?m)^roster = \{{ of = "{source}"', r"# \g<0>", block) for block in blocks]
        draft.notes.append(f"There is no {globs[source]}, so the roster is commented out, and no gap will be noticed.")
    about = f"Written by `vac init --template {name}`."
    if files:
        advice = (
            f"The rows are synthetic. Replace {' and '.join(globs.values())}, and then the statement's first sentence."
        )
        draft.notes.append(advice)
        about += f"\n{advice}"
    draft.found.append(f"Template {name}, over {'your rows' if present else 'synthetic starter rows'}")
    return toml_text.comment(about) + "\n\n".join(blocks), files


def _switched_off(block: str) -> str:
    return re.sub(r"(?m)^(?=[^#\n])", "# ", block)
