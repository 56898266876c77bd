"""`vac probe`."""

# ruff: noqa: PLC0415
import shlex
import sys
from functools import partial
from pathlib import Path

import click

import vac
from vac.cli.common import COULD_NOT_RUN, REFUSED, VERIFIED, json_option, limit_option, write, write_json
from vac.errors import system_errors
from vac.terminal.escape import escape


@click.command()
@click.argument("recipe", required=False)
@click.option("--against", metavar="BUNDLE", help="Run this bundle's probes again, and record nothing.")
@click.option("--yes", is_flag=True, help="With --against: agree in advance to run the publisher's commands.")
@json_option
@limit_option
def probe(*, recipe: str | None, against: str | None, yes: bool, as_json: bool, budget: "vac.Budget") -> None:
    """Run each assumption's probe and control, and record the answers.

    RECIPE is a vac.toml, or the folder that holds one. Exit 2 means that a probe could not run: try again.
    """
    from vac.probes.reader import probe_bundle
    from vac.terminal.trust import render_probes

    if against is None:
        report = vac.probe(recipe or "vac.toml")
    else:
        folder = None if recipe is None else Path(recipe) if Path(recipe).is_dir() else Path(recipe).parent
        with system_errors():
            report = probe_bundle(Path(against), folder, partial(_consent, given=yes), budget)
    if as_json:
        write_json(report)
    else:
        write(render_probes(report))
    sys.exit({"held": VERIFIED, "refused": REFUSED, "retry": COULD_NOT_RUN}[report.verdict])


def _consent(commands: list[list[str]], folder: Path, *, given: bool) -> bool:
    click.echo(
        f"These are the publisher's commands. They would run with your rights, in {escape(str(folder))}:", err=True
    )
    for command in commands:
        click.echo(f"  {escape(shlex.join(command))}", err=True)
    if not given:
        click.echo("Run them? [y/N] ", nl=False, err=True)
    return given or sys.stdin.readline().strip().lower() in ("y", "yes")
