"""Reading a recipe, with every fault in the publisher's own terms."""

import re
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from vac.errors import VacError
from vac.recipe.model import Recipe
from vac_verifier.bundle.manifest import check_finished
from vac_verifier.refusals import Findings, Refused

_PLAIN_WORDS = {
    "missing": "This is required",
    "too_short": "This must not be empty",
    "model_type": "This must be a table of keys",
    "dict_type": "This must be a table of keys",
    "list_type": "This must be a list, in square brackets",
    "string_type": "This must be text, in quotes",
}
_NAME_RULE = "A name has ASCII letters, digits and `_`, and no digit first; a column reads any other key through `at`"
# pydantic's own steps in a location: the branches of a union, and the marker of a map's key.
_INTERNAL = re.compile(r"(function-\w+|dict|list)\[.*|\[key\]")


def recipe_path(given: Path) -> Path:
    path = given / "vac.toml" if given.is_dir() else given
    if not path.is_file():
        raise VacError(f"There is no recipe at {path}. `vac init` writes one.")
    return path


def load_recipe(path: Path, findings: Findings) -> Recipe | None:
    try:
        raw = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        cause = "it is not UTF-8" if isinstance(error, UnicodeError) else error
        raise Refused("recipe-syntax", path.name, f"The recipe is not valid TOML: {cause}.") from error
    check_finished(raw, findings)
    try:
        return Recipe.model_validate(raw)
    except ValidationError as error:
        faults = {_place(fault): fault for fault in reversed(error.errors())}
        for place, fault in reversed(faults.items()):
            # Of a union's branches, the one that got furthest is the one that was meant.
            if not any(other.startswith((f"{place}.", f"{place}[")) for other in faults):
                _report(fault, place, findings)
        return None


def _place(fault: ErrorDetails) -> str:
    steps = [step for step in fault["loc"] if not _INTERNAL.fullmatch(str(step))]
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def _report(fault: ErrorDetails, place: str, findings: Findings) -> None:
    if fault["type"] == "unknown_keys":
        for key, hint in fault["ctx"]["hints"].items():
            findings.add("recipe-unknown-key", f"{place}.{key}".lstrip("."), f"There is no key `{key}` here.", hint)
        return
    message = _PLAIN_WORDS.get(fault["type"]) or fault["msg"].removeprefix("Value error, ").replace("Input", "This")
    if fault["type"] == "string_pattern_mismatch" and "A-Za-z_" in fault["msg"]:
        message = _NAME_RULE
    hint = "List the columns that identify a row, or write `key = []`." if place.endswith(".key") else ""
    findings.add("recipe-shape", place, f"{message[0].upper()}{message[1:]}.", hint)
