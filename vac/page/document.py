"""The frame that every page shares: templates, the stylesheet, and the policy that keeps it offline."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from vac.terminal.escape import escape
from vac_verifier.values import describe, plain, shorten

_LONGEST_TEXT = 4000


class Link(NamedTuple):
    """One entry of the bar above a page."""

    text: str
    href: str


class Section(NamedTuple):
    """A part of a page. The body is escaped, unless it is `markupsafe.Markup`."""

    heading: str
    body: str


def stylesheet() -> str:
    """The CSS that every page holds."""
    return asset("style.css")


@cache
def asset(name: str) -> str:
    return files("vac.page").joinpath(name).read_text(encoding="utf-8")


def render_document(
    title: str, body: str, *, navigation: Sequence[Link] = (), extra_style: str = "", script: str = ""
) -> str:
    """A whole page in the report's style, which can load nothing, and run no script but the one given.

    Args:
        title: For the browser's tab.
        body: Escaped, unless it is `markupsafe.Markup`. The policy ignores `style` attributes in it.
        navigation: Links above the body.
        extra_style: Your own CSS, never a bundle's.
        script: Your own JavaScript, never a bundle's.
    """
    style = stylesheet() + extra_style
    policy = f"default-src 'none'; style-src {_by_hash(style)}; img-src data:; base-uri 'none'; form-action 'none'"
    if script:
        policy += f"; script-src {_by_hash(script)}"
    trusted = {"style": Markup(style), "script": Markup(script)}  # noqa: S704
    return str(fill("document.html", title=title, body=body, navigation=navigation, policy=policy, **trusted))


def _by_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def fill(template: str, **context: object) -> Markup:
    return Markup(_environment().get_template(template).render(context))  # noqa: S704 - Jinja escaped it


def _as_text(value: object) -> object:
    """Beyond markup, which Jinja escapes: no name may reorder the page's text, hide, or be endless."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return escape(shorten(value, _LONGEST_TEXT))
    return value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("vac.page"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        describe=describe,
        plain=plain,
        shorten=shorten,
        grouped="{:,}".format,
        counted=lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}",
        breakable=lambda name: Markup("_<wbr>").join(escape(shorten(name)).split("_")),
        prose=lambda text: " ".join(text.split()),
    )
    return environment
