"""`vac explain`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, inert, json_option, limit_option, write
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("bundle")
@click.argument("table", required=False)
@click.argument("key", nargs=-1)
@json_option
@all_option
@limit_option
def explain(
    *, bundle: str, table: str | None, key: tuple[str, ...], as_json: bool, everything: bool, budget: "vac.Budget"
) -> None:
    """Show the formulas, counted rows and excluded rows behind a number.

    With no TABLE, list the tables. KEY is the first values of the table's key, and selects groups.
    """
    from vac.explaining.run import json_pieces, outline  # noqa: PLC0415 - `--help` needs neither
    from vac.explaining.terminal import render  # noqa: PLC0415

    with progress_bar() as progress:
        found = outline(bundle, table, key, budget, progress)
    for piece in json_pieces(found) if as_json else render(found, bundle, everything=everything):
        write(inert(piece) if as_json else piece)
    sys.exit(VERIFIED if found.explanation else REFUSED)
