"""`vac init`."""

import shlex
from typing import TYPE_CHECKING

import click

from vac.cli.common import write

if TYPE_CHECKING:
    from vac.importers import Initialised

_MOST_LINES = 20


@click.command()
@click.argument("folder", default=".", metavar="[DIR]")
@click.option("--title", help="The claim's title.")
@click.option("--scope", help="What was measured, on what, and how.")
@click.option("--limitation", "limitations", multiple=True, help="What the numbers do not show. May be repeated.")
@click.option("--template", metavar="NAME", help="Start from an example: drift-board or agent-cost.")
@click.option("--encoding", metavar="NAME", help="That of plain CSV files, such as cp1252, if it is not Unicode.")
def init(*, folder: str, limitations: tuple[str, ...], **options: str | None) -> None:
    """Write DIR/vac.toml for the results in DIR.

    It knows the logs of lm-evaluation-harness, Inspect, promptfoo, HELM and JUnit, and plain JSONL, JSON, CSV
    and Parquet. It overwrites nothing.
    """
    from vac import importers  # noqa: PLC0415 - `--help` needs no Arrow

    write(_render(importers.init(folder, limitations=limitations, **options)))


def _render(done: "Initialised") -> str:
    from vac.terminal.screen import GridColumn, Screen  # noqa: PLC0415 - nor rich

    screen = Screen()
    screen.heading("Wrote", str(done.recipe))
    for line in _at_most([*done.found, *(f"Starter file: {path}" for path in done.starter_files)]):
        screen.line(line)
    for preview in done.previews:
        columns, more = preview.columns, len(preview.files) - 1
        screen.heading("Columns", f"of {preview.files[0]}{f' and {more:,} more' * bool(more)} ({preview.rows:,} rows)")
        screen.grid(
            [GridColumn("column", [each.name for each in columns])],
            [
                GridColumn("type", [each.type for each in columns]),
                GridColumn("nulls", [f"{each.nulls:,}" for each in columns], right=True),
                GridColumn("distinct", [f"{each.distinct:,}" if each.distinct else "" for each in columns], right=True),
            ],
        )
        screen.line(f"Candidate keys: {'; '.join(' + '.join(key) for key in preview.keys) or 'none'}")
    if done.notes:
        screen.heading("Notes")
    for note in _at_most(done.notes):
        for place, line in enumerate(note.split("\n")):
            screen.line(line, depth=2 if place else 1)
    screen.heading("Next")
    if done.unfinished:
        screen.line(f"In the recipe, fill in each TODO( marker: {', '.join(done.unfinished)}.")
    screen.line(f"vac bundle {shlex.quote(str(done.recipe.parent))} -o bundle")
    return screen.text()


def _at_most(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"... and {more:,} more."] * (more > 0)
