"""`vac diff`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, json_option, limit_option, write, write_json
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("old")
@click.argument("new")
@json_option
@all_option
@limit_option
def diff(*, old: str, new: str, as_json: bool, everything: bool, budget: "vac.Budget") -> None:
    """Show what changed between two bundles: method, population, numbers and prose.

    Exits 0 if both are verified, whether or not they differ.
    """
    from vac import diffing  # noqa: PLC0415 - `--help` needs neither
    from vac.diffing.terminal import render  # noqa: PLC0415

    with progress_bar() as progress:
        found = diffing.diff(old, new, budget=budget, progress=progress)
    if as_json:
        write_json(found)
    else:
        write("".join(render(found, (old, new), everything=everything)))
    sys.exit(VERIFIED if found else REFUSED)
