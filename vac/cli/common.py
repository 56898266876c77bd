"""What the commands share: exit codes, options and printing."""

import os
import sys
from typing import TYPE_CHECKING

import click

import vac
from vac.terminal.escape import escape

if TYPE_CHECKING:
    from vac import Budget, Report

VERIFIED, REFUSED, COULD_NOT_RUN = 0, 1, 2


def _budget(_context: click.Context, _option: click.Parameter, limits: tuple[str, ...]) -> "Budget":
    known, raised = list(vars(vac.Budget())), {}
    for name, _, number in (limit.replace("-", "_").partition("=") for limit in limits):
        if name not in known or not number[:1].isdecimal() or not number.replace("_", "").isdecimal():
            raise click.BadParameter(f"give NAME=NUMBER, where NAME is one of: {', '.join(known)}.")
        raised[name] = int(number.replace("_", ""))
    return vac.Budget(**raised)


limit_option = click.option(
    "--limit", "budget", multiple=True, callback=_budget, metavar="NAME=N", help="Change one limit of the budget."
)
all_option = click.option("--all", "everything", is_flag=True, help="Show every row, digit, refusal and compared cell.")
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON report a line, whatever the verdict."
)


def print_report(report: "Report", name: str, *, as_json: bool, everything: bool, wrote: bool = False) -> None:
    if as_json:
        write(report.model_dump_json(ensure_ascii=True) + "\n")
    else:
        from vac.terminal.report import render  # noqa: PLC0415 - `--help` and `--json` need no rich

        write(render(report, name, everything=everything, wrote=wrote))


def write(text: str) -> None:
    """Neither a narrow encoding nor a closed pipe may change the exit code."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def could_not_run(message: str) -> int:
    click.echo(f"vac: {escape(message)}", err=True)
    return COULD_NOT_RUN
