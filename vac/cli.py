"""The `vac` command. Exit 0: verified. 1: refused. 2: the command could not run."""

import os
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

import vac
from vac.errors import VacError
from vac.terminal.escape import escape
from vac.terminal.progress import progress_bar

if TYPE_CHECKING:
    from vac import Budget, Report

VERIFIED, REFUSED, COULD_NOT_RUN = 0, 1, 2
F = TypeVar("F", bound=Callable[..., Any])


def _budget(_context: click.Context, _option: click.Parameter, limits: tuple[str, ...]) -> "Budget":
    known, raised = list(vars(vac.Budget())), {}
    for name, _, number in (limit.replace("-", "_").partition("=") for limit in limits):
        if name not in known or not number.replace("_", "").isdecimal():
            raise click.BadParameter(f"give NAME=NUMBER, where NAME is one of: {', '.join(known)}.")
        raised[name] = int(number.replace("_", ""))
    return vac.Budget(**raised)


def _report_options(command: F) -> F:
    options = [
        click.option(
            "--limit",
            "budget",
            multiple=True,
            callback=_budget,
            metavar="NAME=N",
            help="Change one limit of the budget.",
        ),
        click.option("--all", "everything", is_flag=True, help="Show every row, digit, refusal and compared cell."),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON report a line, whatever the verdict."),
    ]
    for option in options:
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vac-evidence")
def commands() -> None:
    """Bundle evaluation results with their evidence, and verify them offline.

    Exit 0: verified. 1: refused. 2: the command could not run.
    """


@commands.command()
@click.argument("recipe", default="vac.toml")
@click.option("-o", "--out", required=True, metavar="OUT", help="A directory, .zip or .tar.gz.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if OUT is out of date.")
@_report_options
def bundle(*, recipe: str, out: str, check: bool, as_json: bool, everything: bool, budget: "Budget") -> None:
    """Build a bundle from RECIPE (vac.toml, or its folder), verify it, and move it to OUT."""
    with progress_bar() as progress:
        report = vac.bundle(recipe, out, check=check, budget=budget, progress=progress)
    name = out if report or check else f"{recipe} (nothing was written)"
    _print(report, name, as_json=as_json, everything=everything, wrote=bool(report) and not check)
    sys.exit(VERIFIED if report else REFUSED)


@commands.command()
@click.argument("bundles", nargs=-1, required=True)
@click.option("--method", metavar="ID", help="Refuse a bundle with any other method id.")
@_report_options
def verify(*, bundles: tuple[str, ...], method: str | None, as_json: bool, everything: bool, budget: "Budget") -> None:
    """Derive every number in each of BUNDLES again, and refuse any difference."""
    status = VERIFIED
    for index, path in enumerate(bundles):
        try:
            with progress_bar() as progress:
                report = vac.verify(path, method=method, budget=budget, progress=progress)
        except VacError as error:
            status = _could_not_run(str(error))
            continue
        if index and not as_json:
            _write("\n")
        _print(report, path, as_json=as_json, everything=everything)
        status = max(status, VERIFIED if report else REFUSED)
    sys.exit(status)


def _print(report: "Report", name: str, *, as_json: bool, everything: bool, wrote: bool = False) -> None:
    if as_json:
        _write(report.model_dump_json(ensure_ascii=True) + "\n")
    else:
        from vac.terminal.report import render  # noqa: PLC0415 - `--help` and `--json` need no rich

        _write(render(report, name, everything=everything, wrote=wrote))


def _write(text: str) -> None:
    """Neither a narrow encoding nor a closed pipe may change the exit code."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _could_not_run(message: str) -> int:
    click.echo(f"vac: {escape(message)}", err=True)
    return COULD_NOT_RUN


def main() -> None:
    """Whatever goes wrong, the exit code is never that of a verdict."""
    # So that a polite kill unwinds, and leaves no half-made bundle behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        commands.main(prog_name="vac", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(COULD_NOT_RUN)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(_could_not_run("Interrupted."))
    except (VacError, OSError) as error:
        sys.exit(_could_not_run(str(error)))
    except MemoryError:
        sys.exit(_could_not_run("This machine ran out of memory."))
    except Exception as error:  # noqa: BLE001 - a fault of ours must not exit as a refusal does
        sys.exit(_could_not_run(f"A fault in vac itself, which says nothing about the bundle: {error!r}"))
