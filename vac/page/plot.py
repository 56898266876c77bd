"""Drawing with pygal: static SVG that the page's stylesheet colours, in light and in dark."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup
from pygal import XY, PluginImportFixer  # type: ignore[import-untyped]
from pygal.style import Style  # type: ignore[import-untyped]

from vac.page.axes import Axis
from vac.terminal.escape import escape
from vac_verifier.values import Number

# pygal hooks every later import for its map plugins, in an obsolete way that makes Python warn each time.
sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, PluginImportFixer)]

Point = tuple[Number, Number | None]
"""One with no height breaks a line."""

_WIDTH = 320
_LABEL_HEIGHT = 20
_GEOMETRY = ("class", "transform", "d", "cx", "cy", "r", "x", "y")


class Marks(NamedTuple):
    """`kind` is their class in the stylesheet."""

    kind: str
    points: Sequence[Point]
    line: bool = False
    radius: float = 0


def draw(marks: Sequence[Marks], x: Axis, y: Axis, *, height: int, label_x: bool, description: str) -> Markup:
    """Every drawing has the same width and margins, so that those stacked on one `x` line up."""
    height += _LABEL_HEIGHT * label_x
    chart = XY(
        width=_WIDTH,
        height=height,
        margin=0,
        margin_left=42 if y.ticks else 0,
        margin_top=6 if y.ticks else 0,
        margin_bottom=_LABEL_HEIGHT if label_x else 6 if y.ticks else 0,
        spacing=0,
        # With a size, pygal would widen the margins to suit each drawing's labels.
        style=Style(label_font_size=0),
        truncate_label=-1,
        xrange=(0, 1),
        range=(0, 1),
        x_labels=_labels(x, shown=label_x),
        y_labels=_labels(y, shown=True),
        show_y_labels=bool(y.ticks),
        show_legend=False,
        css=[],
        js=[],
    )
    # pygal draws no axes unless it has a point.
    marks = [Marks("frame", [(x.low, y.low), (x.high, y.high)]), *(each for each in marks if each.points)]
    for each in marks:
        shares = [(x.share(at), None if value is None else y.share(value)) for at, value in each.points]
        chart.add(
            "", shares, stroke=each.line, show_dots=bool(each.radius), dots_size=each.radius, allow_interruptions=True
        )
    kinds = {f"series serie-{index} color-{index}": each.kind for index, each in enumerate(marks)}
    svg = Element("svg", {"viewBox": f"0 0 {_WIDTH} {height}", "role": "img", "aria-label": escape(description)})
    svg.extend(_shapes(chart.render_tree(), kinds))
    return Markup(tostring(svg, encoding="unicode"))  # noqa: S704 - ElementTree escaped it


def _labels(axis: Axis, *, shown: bool) -> list[dict[str, object]]:
    return [{"value": axis.share(at), "label": escape(label) if shown else ""} for at, label in axis.ticks.items()]


def _shapes(parent: Any, kinds: dict[str, str]) -> list[Element]:
    """Only what is drawn. The rest is pygal's script, its style, a random id and the day's date."""
    shapes: list[Element] = []
    for node in parent:
        if node.tag not in ("g", "path", "circle", "text"):
            continue
        shape = Element(node.tag, {name: node.get(name) for name in _GEOMETRY if node.get(name)})
        if kind := kinds.get(node.get("class")):
            shape.set("class", kind)
        if node.tag == "circle":
            shape.attrib = {name: f"{float(node.get(name)):.1f}" for name in ("cx", "cy", "r")}
        shape.text = node.text
        shape.extend(_shapes(node, kinds))
        if node.get("class") == "dots":
            shapes.extend(shape)
        elif len(shape) or shape.text or node.tag in ("path", "circle"):
            shapes.append(shape)
    return shapes
