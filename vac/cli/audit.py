"""`vac audit`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, all_option, demand_options, json_option, limit_option, write, write_json
from vac.terminal.progress import progress_bar

SURVIVED, CRASHED = 3, 4


@click.command()
@click.argument("bundle")
@click.option("--seed", type=int, default=0, metavar="N", help="Decides which edits are tried. The default is 0.")
@click.option(
    "--edits",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most to try. The default is fewer for a larger bundle.",
)
@demand_options
@json_option
@all_option
@limit_option
def audit(
    *,
    bundle: str,
    seed: int,
    edits: int | None,
    as_json: bool,
    everything: bool,
    budget: "vac.Budget",
    **asked: str | None,
) -> None:
    """Edit a copy of a bundle as a forger would, and show what nothing binds.

    Exit 0: no edit survived. 1: the bundle itself is refused. 3: an edit survived. 4: the verifier crashed on one.
    """
    from vac import auditing  # noqa: PLC0415 - `--help` needs neither
    from vac.auditing.terminal import render  # noqa: PLC0415

    with progress_bar() as progress:
        found = auditing.audit(bundle, seed=seed, edits=edits, **asked, budget=budget, progress=progress)
    if as_json:
        write_json(found)
    else:
        write(render(found, bundle, everything=everything))
    sys.exit(CRASHED if found.crashes else SURVIVED if found.survivors else VERIFIED if found else REFUSED)
