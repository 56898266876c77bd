"""Lines and grids for a terminal. All text passes through `escape`, and none is read as markup."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from vac.terminal.escape import escape, guarded

if TYPE_CHECKING:
    from rich.console import Console

_INDENT = 2
_GAP = 2


class GridColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    right: bool = False
    style: str = ""


class _Line(NamedTuple):
    texts: Sequence[str] = ()
    styles: Sequence[str] = ()
    indent: int = 0
    wraps: bool = True


class Screen:
    """Only our own headings start a line, so no text from a bundle can pass for a verdict."""

    def __init__(self) -> None:
        self._terminal = _terminal()
        self._lines: list[_Line] = []

    def heading(self, ours: str, rest: str = "", style: str = "bold") -> None:
        if self._lines:
            self._lines.append(_Line())
        self._lines.append(_Line([ours, " " + escape(rest)], [style, ""]))

    def line(self, text: str, style: str = "", depth: int = 1) -> None:
        self._lines.append(_Line([escape(text)], [style], _INDENT * depth))

    def identifier(self, ours: str) -> None:
        """Never wrapped, so that it can be copied."""
        self._lines.append(_Line([ours], ["dim"], _INDENT, wraps=False))

    def grid(self, keys: list[GridColumn], others: list[GridColumn]) -> None:
        """Columns that do not fit go below, beside the keys again, so that no number is ever cut."""
        fixed, panels = list(map(_padded, keys)), [list[GridColumn]()]
        room = used = _INDENT * 2 + sum(cell_len(column.heading) for column in fixed)
        for column in map(_padded, others):
            if self._terminal and panels[-1] and used + cell_len(column.heading) - _GAP > self._terminal.width:
                panels.append([])
                used = room
            panels[-1].append(column)
            used += cell_len(column.heading)
        for columns in (fixed + panel for panel in panels):
            styles = [column.style for column in columns]
            lines = [_Line([column.heading for column in columns], ["dim"] * len(columns), _INDENT)]
            lines += [_Line(cells, styles, _INDENT) for cells in zip(*(each.cells for each in columns), strict=True)]
            self._lines += (line for line in lines if not all(map(str.isspace, line.texts)))

    def text(self) -> str:
        if self._terminal:
            return _in_colour(self._lines, self._terminal)
        return "\n".join(" " * line.indent + guarded("".join(line.texts).rstrip()) for line in self._lines) + "\n"


def plain_lines(texts: Iterable[str], depth: int = 1) -> str:
    """Lines as safe as a `Screen` makes them, with no style or wrapping, for when there are a million."""
    indent, texts = " " * _INDENT * depth, list(texts)
    together = " ".join(texts)
    if "::" in together or escape(together) != together:
        texts = [guarded(escape(text)) for text in texts]
    return indent + f"\n{indent}".join(texts) + "\n" if texts else ""


def _terminal() -> "Console | None":
    """Rich has the last word, but a pipe need not wait for it to load."""
    if not (sys.stdout.isatty() or os.environ.keys() & {"FORCE_COLOR", "TTY_COMPATIBLE"}):
        return None
    from rich.console import Console  # noqa: PLC0415

    console = Console(markup=False, emoji=False, highlight=False)
    return console if console.is_terminal else None


def _in_colour(lines: list[_Line], console: "Console") -> str:
    from rich.text import Text  # noqa: PLC0415

    def broken(line: _Line, room: int) -> Iterator[Text]:
        text = Text.assemble(*zip(line.texts, line.styles, strict=True))
        text.rstrip()
        for index, part in enumerate(text.wrap(console, room) if line.wraps and text.cell_len > room else [text]):
            part.rstrip()
            guard = guarded(part.plain).removesuffix(part.plain)
            yield Text(" " * (line.indent + _INDENT * bool(index)) + guard) + part

    width = console.width
    parts = (part for line in lines for part in broken(line, max(width - line.indent - _INDENT, 8)))
    with console.capture() as capture:
        console.print(Text("\n").join(parts), soft_wrap=True)
    return capture.get()


def _padded(column: GridColumn) -> GridColumn:
    texts = [escape(text) for text in (column.heading, *column.cells)]
    widths = [len(text) if text.isascii() else cell_len(text) for text in texts]
    widest, gap = max(widths), " " * _GAP
    heading, *cells = (
        " " * (widest - width) + text + gap if column.right else text + " " * (widest - width) + gap
        for text, width in zip(texts, widths, strict=True)
    )
    return column._replace(heading=heading, cells=cells)
