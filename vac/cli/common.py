"""What the commands share: exit codes, options and printing."""

import getpass
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import vac
from vac.terminal.escape import escape

if TYPE_CHECKING:
    from pydantic import BaseModel

    from vac import Budget, Report

VERIFIED, REFUSED, COULD_NOT_RUN = 0, 1, 2
F = TypeVar("F", bound=Callable[..., Any])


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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="`github` adds annotations and a job summary to the text.",
)


def demand_options(command: F) -> F:
    """What a reader may demand of a bundle, as the arguments of `make_demands`."""
    for name, metavar, text in (
        ("--at", "TIME", "Judge probes and signers as of this time, and not now."),
        ("--since", "OLD", "Refuse a bundle that drops or changes any row of this earlier one."),
        ("--method", "ID", "Refuse a bundle with any other method id."),
        ("--signers", "FILE", "Refuse a bundle that no key in this allowed_signers file signed."),
    ):
        command = click.option(name, metavar=metavar, help=text)(command)
    return command


def ask_passphrase() -> str:
    return getpass.getpass("Passphrase of the key: ") if sys.stdin.isatty() else ""


def print_report(
    report: "Report", name: str, form: str, *, everything: bool = False, wrote: bool = False, recipe: Path | None = None
) -> None:
    """`name` is the bundle's path, unless there is a `recipe` for annotations to point into."""
    if form == "json":
        write_json(report)
        return
    from vac.terminal import github  # noqa: PLC0415 - `--help` and `--json` need no rich
    from vac.terminal.report import render  # noqa: PLC0415

    text = render(report, name, everything=everything, wrote=wrote)
    write(text)
    if form == "github":
        write(github.annotations(report, recipe.parent if recipe else Path(name, "evidence"), recipe))
        github.append_summary(text)


def write_json(model: "BaseModel") -> None:
    write(inert(model.model_dump_json(ensure_ascii=True)) + "\n")


def inert(json_text: str) -> str:
    """The same JSON, with nothing that a CI runner could take for a command."""
    return json_text.replace("##", "#\\u0023")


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
