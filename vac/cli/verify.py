"""`vac verify`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, could_not_run, json_option, limit_option, print_report, write
from vac.errors import VacError
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("bundles", nargs=-1, required=True)
@click.option("--method", metavar="ID", help="Refuse a bundle with any other method id.")
@json_option
@all_option
@limit_option
def verify(
    *, bundles: tuple[str, ...], method: str | None, as_json: bool, everything: bool, budget: "vac.Budget"
) -> None:
    """Derive every number of a bundle again, and refuse any difference.

    Runs nothing, writes nothing and opens no socket.
    """
    status = VERIFIED
    for index, path in enumerate(bundles):
        try:
            with progress_bar() as progress:
                report = vac.verify(path, method=method, budget=budget, progress=progress)
        except VacError as error:
            status = could_not_run(str(error))
            continue
        if index and not as_json:
            write("\n")
        print_report(report, path, as_json=as_json, everything=everything)
        status = max(status, VERIFIED if report else REFUSED)
    sys.exit(status)
