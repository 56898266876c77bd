"""`vac bundle`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, json_option, limit_option, print_report
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("recipe", default="vac.toml")
@click.option("-o", "--out", required=True, metavar="OUT", help="A directory, .zip or .tar.gz.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if OUT is out of date.")
@json_option
@all_option
@limit_option
def bundle(*, recipe: str, out: str, check: bool, as_json: bool, everything: bool, budget: "vac.Budget") -> None:
    """Build a bundle from a recipe, verify it, and move it to OUT.

    RECIPE is a vac.toml, or the folder that holds one.
    """
    with progress_bar() as progress:
        report = vac.bundle(recipe, out, check=check, budget=budget, progress=progress)
    name = out if report or check else f"{recipe} (nothing was written)"
    print_report(report, name, as_json=as_json, everything=everything, wrote=bool(report) and not check)
    sys.exit(VERIFIED if report else REFUSED)
