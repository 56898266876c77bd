"""`vac verify`."""

import sys

import click

import vac
from vac.cli.common import (
    REFUSED,
    VERIFIED,
    all_option,
    could_not_run,
    demand_options,
    format_option,
    json_option,
    limit_option,
    print_report,
    write,
)
from vac.errors import VacError
from vac.terminal.progress import progress_bar


@click.command()
@click.argument("bundles", nargs=-1, required=True)
@demand_options
@json_option
@format_option
@all_option
@limit_option
def verify(
    *, bundles: tuple[str, ...], as_json: bool, form: str, everything: bool, budget: "vac.Budget", **asked: str | None
) -> None:
    """Derive every number of a bundle again, and refuse any difference.

    Runs nothing, writes nothing and opens no socket.
    """
    from vac.api import examine_bundle, make_demands  # noqa: PLC0415 - `--help` needs neither

    form = "json" if as_json else form
    with progress_bar() as progress:
        demands, status = make_demands(**asked, budget=budget, progress=progress), VERIFIED
    for index, path in enumerate(bundles):
        try:
            with progress_bar() as progress:
                report = examine_bundle(path, demands, budget=budget, progress=progress).report
        except VacError as error:
            status = could_not_run(str(error))
            continue
        if index and form != "json":
            write("\n")
        print_report(report, path, form, everything=everything)
        status = max(status, VERIFIED if report else REFUSED)
    sys.exit(status)
