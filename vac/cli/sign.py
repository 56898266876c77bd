"""`vac sign`."""

import sys

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, ask_passphrase, json_option, limit_option, print_report


@click.command()
@click.argument("bundle")
@click.option("--key", "keys", multiple=True, required=True, metavar="FILE", help="An OpenSSH Ed25519 private key.")
@json_option
@limit_option
def sign(*, bundle: str, keys: tuple[str, ...], as_json: bool, budget: "vac.Budget") -> None:
    """Add your signature to a bundle that verifies.

    A passphrase is asked for, or read from VAC_KEY_PASSPHRASE.
    """
    report = vac.sign(bundle, keys, passphrase=ask_passphrase, budget=budget)
    print_report(report, bundle if report else f"{bundle} (not signed)", "json" if as_json else "text")
    sys.exit(VERIFIED if report else REFUSED)
