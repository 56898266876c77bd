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
from vac.terminal.progress import progress_bar

_PATIENCE_SECONDS = 1.0


@click.command()
@click.argument("bundles", nargs=-1, required=True)
@demand_options
@json_option
@format_option
@all_option
@limit_option
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Bundles at once. The default is one a core.")
def verify(
    *,
    bundles: tuple[str, ...],
    as_json: bool,
    form: str,
    everything: bool,
    budget: "vac.Budget",
    jobs: int | None,
    **asked: str | None,
) -> None:
    """Derive every number of a bundle again, and refuse any difference.

    Runs nothing, writes nothing and opens no socket.
    """
    from vac.api import examine_bundle, make_demands  # noqa: PLC0415 - `--help` needs neither

    form = "json" if as_json else form
    with progress_bar() as progress:
        demands = make_demands(**asked, budget=budget, progress=progress)
    if len(bundles) == 1:
        with progress_bar() as progress:
            report = examine_bundle(bundles[0], demands, budget=budget, progress=progress).report
        sys.exit(_show(report, bundles[0], form, everything=everything))
    from vac.batch import NotRun, Verifier, run_each  # noqa: PLC0415

    work, status = Verifier(demands, budget, asked["since"]), VERIFIED
    with run_each(work, bundles, jobs=jobs, patience=_PATIENCE_SECONDS) as reports:
        for index, path in enumerate(bundles):
            with progress_bar() as progress:
                if progress:
                    progress(path, index, len(bundles))
                report = next(reports)
            if isinstance(report, NotRun):
                status = could_not_run(report.error if report.error.startswith(path) else f"{path}: {report.error}")
                continue
            if index and form != "json":
                write("\n")
            status = max(status, _show(report, path, form, everything=everything))
    sys.exit(status)


def _show(report: "vac.Report", path: str, form: str, *, everything: bool) -> int:
    print_report(report, path, form, everything=everything)
    return VERIFIED if report else REFUSED
