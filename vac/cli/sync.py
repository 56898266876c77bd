"""`vac sync`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, json_option, limit_option, write, write_json
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("recipe", default="vac.toml")
@click.option("--dry-run", is_flag=True, help="Show the diff, and write nothing.")
@json_option
@all_option
@limit_option
def sync(*, recipe: str, dry_run: bool, as_json: bool, everything: bool, budget: "vac.Budget") -> None:
    """Rewrite the values in text surfaces that disagree with the rows.

    No other byte is touched. Exits 1 if `vac bundle` would still refuse something.
    """
    from vac import syncing  # noqa: PLC0415 - `--help` needs neither
    from vac.syncing.terminal import render  # noqa: PLC0415

    with progress_bar() as progress:
        report = syncing.sync(recipe, dry_run=dry_run, budget=budget, progress=progress)
    if as_json:
        write_json(report)
    else:
        write("".join(render(report, everything=everything)))
    sys.exit(VERIFIED if report else REFUSED)
