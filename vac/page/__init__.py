"""A report as one self-contained page, and as a badge. `vac verify` never loads this."""

from vac.page.document import Link, Section, render_document, stylesheet
from vac.page.report import render_page
from vac.page.shields import badge

__all__ = ["Link", "Section", "badge", "render_document", "render_page", "stylesheet"]
