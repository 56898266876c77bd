"""Lines and grids for a terminal. All text passes through `escape`, and none is read as markup."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from vac.terminal.escape import escape

_INDENT = 2
_GAP = 2


class GridColumn(NamedTuple):
    heading: str
    cells: Sequence[str]
    right: bool = False
    style: str = ""


class Screen:
    """Only our own headings start a line, so no text from a bundle can pass for a verdict."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._width = self._console.width if self._console.is_terminal else None
        self._lines: list[Text] = []

    def heading(self, ours: str, rest: str = "", style: str = "bold") -> None:
        if self._lines:
            self._lines.append(Text())
        self._add(Text.assemble((ours, style), " " * bool(rest), escape(rest)), 0)

    def line(self, text: str, style: str = "", depth: int = 1) -> None:
        self._add(Text(escape(text), style), _INDENT * depth)

    def identifier(self, ours: str) -> None:
        """Never wrapped, so that it can be copied."""
        self._lines.append(Text(" " * _INDENT + ours, "dim"))

    def _add(self, text: Text, indent: int) -> None:
        parts = [text] if self._width is None else text.wrap(self._console, max(self._width - indent - _INDENT, 8))
        for index, part in enumerate(parts):
            part.rstrip()
            self._lines.append(Text(" " * (indent + _INDENT * bool(index)) + _guard(part.plain)) + part)

    def grid(self, keys: list[GridColumn], others: list[GridColumn]) -> None:
        """Columns that do not fit go below, beside the keys again, so that no number is ever cut."""
        fixed, panels = list(map(_padded, keys)), [list[list[Text]]()]
        room = used = _INDENT * 2 + sum(column[0].cell_len for column in fixed)
        for column in map(_padded, others):
            if self._width and panels[-1] and used + column[0].cell_len - _GAP > self._width:
                panels.append([])
                used = room
            panels[-1].append(column)
            used += column[0].cell_len
        for panel in panels:
            for cells in zip(*fixed, *panel, strict=True):
                row = Text().join(cells)
                row.rstrip()
                if row:
                    self._add(row, _INDENT)

    def text(self) -> str:
        with self._console.capture() as capture:
            self._console.print(Text("\n").join(self._lines), soft_wrap=True)
        return capture.get()


def plain_lines(texts: Iterable[str], depth: int = 1) -> str:
    """Lines as safe as a `Screen` makes them, with no style or wrapping, for when there are a million."""
    indent = " " * _INDENT * depth
    safe = (text if text.isascii() and text.isprintable() and "##" not in text else escape(text) for text in texts)
    return "".join(f"{indent}{_guard(text)}{text}\n" for text in safe)


def _guard(line: str) -> str:
    """GitHub's runner takes a line that starts so, after any spaces, for a command."""
    return "\\" * line.lstrip().startswith("::")


def _padded(column: GridColumn) -> list[Text]:
    texts = [escape(text) for text in (column.heading, *column.cells)]
    width = max(map(cell_len, texts))
    spaces = [" " * (width - cell_len(text)) for text in texts]
    return [
        Text.assemble(
            space * column.right, (text, column.style if row else "dim"), space * (not column.right), " " * _GAP
        )
        for row, (text, space) in enumerate(zip(texts, spaces, strict=True))
    ]
