"""`vac registry`."""

# ruff: noqa: PLC0415 - `--help` waits for none of it
import sys
from pathlib import Path
from typing import Any

import click

import vac
from vac.cli.common import COULD_NOT_RUN, REFUSED, VERIFIED, all_option, could_not_run, json_option, write, write_json
from vac.terminal.escape import escape

_folder = click.argument("folder", metavar="DIR")
_name = click.argument("name")
_at = click.option("--at", metavar="TIME", help="Judge expiry as of this time, and not now.")
_jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Bundles at once. The default is one a core."
)
_reason = click.option("--reason", required=True, help="Why. It is published in the entry's history.")


def _say(text: str) -> None:
    write(escape(text) + "\n")


@click.group()
def registry() -> None:
    """Accept, hold or refuse strangers' bundles, and publish a board."""


@registry.command()
@_folder
@click.option("--policy", metavar="FILE", help="A TOML file to copy. The default takes any signed bundle.")
def init(*, folder: str, policy: str | None) -> None:
    """Make a registry in a new or empty folder."""
    vac.Registry.init(folder, policy)
    _say(f"Made the registry {folder}. Its policy is {Path(folder, 'policy.toml')}.")


@registry.command()
@_folder
@click.argument("bundle")
@click.option("--name", required=True, help="The entry that the bundle is for.")
@json_option
@all_option
def submit(*, folder: str, bundle: str, name: str, as_json: bool, everything: bool) -> None:
    """Decide on a bundle. Exit 0 if it is accepted, and 1 if it is pending or refused."""
    decision = vac.Registry(folder).submit(bundle, name)
    if as_json:
        write_json(decision)
    else:
        from vac.registry.terminal import render_decision

        write(render_decision(decision, everything=everything))
    sys.exit(VERIFIED if decision else REFUSED)


@registry.command("list")
@_folder
@_at
@json_option
def list_entries(*, folder: str, at: str | None, as_json: bool) -> None:
    """List every name, with its status and its standing bundle."""
    from vac.registry.terminal import render_entries

    entries = vac.Registry(folder).entries(at=at)
    for entry in entries if as_json else ():
        write_json(entry)
    if not as_json:
        write(render_entries(entries))


@registry.command()
@_folder
@_name
@_at
@json_option
def show(*, folder: str, name: str, at: str | None, as_json: bool) -> None:
    """Show an entry: its standing bundle, latest submission, challenges and history."""
    from vac.registry.terminal import render_record

    record = vac.Registry(folder).show(name, at=at)
    if as_json:
        write_json(record)
    else:
        write(render_record(record))


@registry.command()
@_folder
@click.argument("name", required=False)
@json_option
def log(*, folder: str, name: str | None, as_json: bool) -> None:
    """List all that happened, including submissions that are on no public record."""
    from vac.registry.terminal import render_events

    events = vac.Registry(folder).log(name)
    for event in events if as_json else ():
        write_json(event)
    if not as_json:
        write(render_events(events))


@registry.command()
@_folder
@_jobs
@json_option
def check(*, folder: str, jobs: int | None, as_json: bool) -> None:
    """Check the journal, and verify every stored bundle again. Exit 1 if anything is damaged."""
    from vac.registry.terminal import render_audit

    audit = vac.Registry(folder).check(jobs=jobs)
    if as_json:
        write_json(audit)
    else:
        write(render_audit(audit))
    sys.exit(REFUSED if audit.faults else COULD_NOT_RUN if audit.not_run else VERIFIED)


@registry.command()
@_folder
@click.option("-o", "--out", required=True, metavar="OUT", help="A new or empty folder, or an earlier site.")
@_at
@_jobs
def site(*, folder: str, out: str, at: str | None, jobs: int | None) -> None:
    """Write the static site. Exit 2 if an entry could not be verified again, and is shown as unavailable."""
    unavailable = vac.Registry(folder).site(out, at=at, jobs=jobs)
    _say(f"Wrote {Path(out, 'index.html')}")
    for each in unavailable:
        could_not_run(f"{each.name} is shown as unavailable. {each.message}")
    sys.exit(COULD_NOT_RUN if unavailable else VERIFIED)


@registry.command()
@_folder
@_name
@click.option("-o", "--out", required=True, metavar="OUT", help="A directory, .zip or .tar.gz.")
@click.option("--bundle", metavar="ID", help="An earlier bundle of the entry. The default is the standing one.")
def export(*, folder: str, name: str, out: str, bundle: str | None) -> None:
    """Write out a stored bundle, whole."""
    _say(f"Wrote {vac.Registry(folder).export(name, out, bundle).bundle} to {out}")


@registry.command()
@_folder
@_name
@click.option("--reason", required=True, help="What is wrong. It is published once the operator has answered.")
@click.option("--by", metavar="WHO", help="Who files it. Nothing checks this.")
@json_option
def challenge(*, folder: str, name: str, reason: str, by: str | None, as_json: bool) -> None:
    """File a challenge against an entry."""
    filed = vac.Registry(folder).challenge(name, reason, by=by)
    if as_json:
        write_json(filed)
    else:
        _say(f"Filed challenge {filed.id} against {filed.filing.name}.")


@registry.command()
@_folder
@click.argument("number", type=int, metavar="CHALLENGE")
@click.argument("outcome", type=click.Choice(["confirmed", "narrowed", "superseded", "invalidated"]))
@_reason
def resolve(*, folder: str, number: int, outcome: Any, reason: str) -> None:
    """Answer a challenge. The outcome is what becomes of the entry: `confirmed` means that it stands."""
    _say(f"Challenge {number}: {vac.Registry(folder).resolve(number, outcome, reason).filing.name} is {outcome}.")


@registry.command("hand-over")
@_folder
@_name
@click.option("--key", required=True, metavar="KEY", help="A .pub file, or a SHA256: fingerprint.")
@_reason
def hand_over(*, folder: str, name: str, key: str, reason: str) -> None:
    """Give a name to a key."""
    text = key if key.startswith(("SHA256:", "ssh-")) else Path(key).read_text(encoding="utf-8", errors="replace")
    done = vac.Registry(folder).hand_over(name, text, reason)
    _say(f"Handed {done.name} over to {done.key}.")


@registry.command()
@_folder
@_name
@click.argument("bundle", metavar="BUNDLE_ID")
@_reason
def consent(*, folder: str, name: str, bundle: str, reason: str) -> None:
    """Let one bundle supersede an entry's, such as with another method. It must then be submitted again."""
    _say(f"Consented to {bundle} for {vac.Registry(folder).consent(name, bundle, reason).name}. Submit it again.")
