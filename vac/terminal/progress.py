"""A progress bar on stderr, once work has gone on long enough to need one."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vac.terminal.escape import escape

_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    state, finished = ("working", 0, 0), threading.Event()

    def update(label: str, done: int, total: int) -> None:
        nonlocal state
        state = label, done, total
        # Not before there is work to show, or the bar would be drawn over a prompt.
        if painter.ident is None:
            painter.start()

    def draw() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        from rich.console import Console  # noqa: PLC0415 - quick runs never pay for these
        from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn  # noqa: PLC0415

        columns = SpinnerColumn("line"), BarColumn(20), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            task = bar.add_task("")
            while not finished.wait(_REFRESH_SECONDS):
                label, done, total = state
                bar.update(task, description=escape(label)[-50:], completed=done, total=total + 1, refresh=True)

    painter = threading.Thread(target=draw)
    try:
        yield update
    finally:
        finished.set()
        if painter.ident is not None:
            painter.join()
