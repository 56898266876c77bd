"""`vac report`."""

import sys
from pathlib import Path

import click

import vac
from vac.cli.common import REFUSED, VERIFIED, demand_options, limit_option, write
from vac.errors import system_errors
from vac.terminal.escape import escape
from vac.terminal.progress import progress_bar

_FILE = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("bundle")
@click.option("-o", "--out", required=True, type=_FILE, metavar="PAGE", help="The HTML file to write.")
@click.option("--badge", "badge_path", type=_FILE, metavar="FILE", help="Write a shields.io endpoint file too.")
@demand_options
@limit_option
def report(*, bundle: str, out: Path, badge_path: Path | None, budget: "vac.Budget", **asked: str | None) -> None:
    """Verify a bundle, and write the result as one self-contained page.

    A refused bundle gives a page that says so, and exit code 1.
    """
    from vac.api import examine_bundle, make_demands  # noqa: PLC0415 - no other command waits for these
    from vac.atomic import write_together  # noqa: PLC0415
    from vac.page import badge, render_page  # noqa: PLC0415
    from vac.page.output import check_targets  # noqa: PLC0415

    with system_errors():
        check_targets([out, badge_path] if badge_path else [out], [Path(bundle)])
    with progress_bar() as progress:
        examined = examine_bundle(
            bundle, make_demands(**asked, budget=budget, progress=progress), budget=budget, progress=progress
        )
        texts = {out: render_page(examined, budget=budget)}
    if badge_path:
        texts[badge_path] = badge(examined.report)
    write_together({path: text.encode() for path, text in texts.items()})
    write(f"{examined.report.verdict.upper()} {escape(bundle)}\n")
    for path in texts:
        write(f"  Wrote {escape(str(path))}\n")
    sys.exit(VERIFIED if examined.report else REFUSED)
