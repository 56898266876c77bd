"""`vac bundle`."""

import sys
from pathlib import Path

import click

import vac
from vac.cli.common import (
    REFUSED,
    VERIFIED,
    all_option,
    ask_passphrase,
    format_option,
    json_option,
    limit_option,
    print_report,
)
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("recipe", default="vac.toml")
@click.option("-o", "--out", metavar="OUT", help="A directory, .zip or .tar.gz.")
@click.option("--key", "keys", multiple=True, metavar="FILE", help="Sign with this OpenSSH Ed25519 private key.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the recipe is refused or OUT is out of date.")
@json_option
@format_option
@all_option
@limit_option
def bundle(
    *,
    recipe: str,
    out: str | None,
    keys: tuple[str, ...],
    check: bool,
    as_json: bool,
    form: str,
    everything: bool,
    budget: "vac.Budget",
) -> None:
    """Build a bundle from a recipe, verify it, and move it to OUT.

    RECIPE is a vac.toml, or the folder that holds one.
    """
    with progress_bar() as progress:
        report = vac.bundle(
            recipe, out, key=keys, passphrase=ask_passphrase, check=check, budget=budget, progress=progress
        )
    name = out if out and (report or check) else f"{recipe} (nothing was written)"
    wrote, path = bool(report) and not check, Path(recipe, "vac.toml") if Path(recipe).is_dir() else Path(recipe)
    print_report(report, name, "json" if as_json else form, everything=everything, wrote=wrote, recipe=path)
    sys.exit(VERIFIED if report else REFUSED)
