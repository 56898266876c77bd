"""Paths such as `doc.series[model][i]` and `row["acc,none"]`."""

import json
import re
from typing import Literal

from vac_verifier.bundle.method import Step
from vac_verifier.refusals import Refused
from vac_verifier.values import quote

_STEP = re.compile(
    r"""\.(?P<dotted>[\w-]+)|\[\s*(?:(?P<index>-?[0-9]{1,15})|(?P<name>[A-Za-z_][A-Za-z0-9_]*)"""
    r"""|(?P<json>"(?:[^"\\]|\\["\\/bfnrt]|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4})*")|'(?P<raw>[^']*)')\s*\]"""
)


def parse_path(text: str, where: str, *, walks: bool) -> tuple[Literal["row", "doc"], list[Step]]:
    """With `walks`, a bare name in brackets is a new walk, over an array until the data says otherwise."""
    root, steps, at = text[:3], [], 3
    while step := _STEP.match(text, at):
        at = step.end()
        if step["index"]:
            steps.append(Step(op="index", arg=int(step["index"])))
        elif step["name"]:
            steps.append(Step(op="array" if walks else "bound", arg=step["name"]))
        else:
            key = json.loads(step["json"], strict=False) if step["json"] else step["dotted"] or step["raw"]
            steps.append(Step(op="key", arg=key))
    roots = ["doc"] if walks else ["row", "doc"]
    if root not in roots or at < len(text):
        fault = (
            f"cannot be read from {quote(text[at:])} on"
            if root in roots
            else f"must start with `{'` or `'.join(roots)}`"
        )
        raise Refused("recipe-path", where, f"The path {quote(text)} {fault}.")
    return "doc" if root == "doc" else "row", steps
