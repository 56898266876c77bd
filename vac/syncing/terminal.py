"""What `vac sync` changed, as a diff, and what it could not."""

from collections.abc import Iterator
from itertools import groupby

from vac.syncing.model import LineChange, SyncReport
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen, plain_lines


def render(report: SyncReport, *, everything: bool) -> Iterator[str]:
    for file, group in groupby(report.changes, key=lambda change: change.file):
        changes, screen = list(group), Screen()
        screen.heading("Rewrote" if report.written else "Would rewrite", f"{file}: {_lines(len(changes))}")
        yield screen.text()
        yield plain_lines(text for change in changes for text in _hunk(change)) + "\n"
    screen = Screen()
    if unchecked := sum(change.unchecked_text for change in report.changes):
        screen.heading("Read", f"what `{{_}}` skips in {_lines(unchecked)}: it stays as it was, and may no longer fit.")
    rewritten = f"{_lines(len(report.changes))} {'rewritten' if report.written else 'to rewrite; nothing was written'}"
    if not report:
        screen.heading("Not repaired", style="bold red")
        show_refusals(screen, report.refusals, everything=everything)
        left = len(report.refusals) + report.unlisted_refusals
        done = rewritten if report.changes else "nothing was written"
        screen.heading("STILL REFUSED", f"for {left:,} reason{'s' * (left != 1)}; {done}", "bold red")
    elif report.changes:
        screen.heading("SYNCED" if report.written else "DRY RUN", rewritten, "bold green")
    else:
        screen.heading("IN SYNC", "every surface shows the derived values", "bold green")
    yield screen.text()


def _hunk(change: LineChange) -> list[str]:
    return [f"@@ line {change.line} @@", f"-{change.before}", f"+{change.after}"]


def _lines(count: int) -> str:
    return f"{count:,} line{'s' * (count != 1)}"
