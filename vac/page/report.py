"""The page of one bundle."""

import shlex
from collections import Counter
from collections.abc import Sequence

from vac.batch import NotRun
from vac.errors import VacError
from vac.page.document import Link, Section, fill, render_document
from vac.page.tables import Tables
from vac.page.wording import brief
from vac.terminal.refusals import MEANINGS, by_rule, citation
from vac_verifier.budget import Budget
from vac_verifier.bundle.paths import MANIFEST
from vac_verifier.examined import Examined
from vac_verifier.report import Report


def render_page(
    examined: Examined | Report,
    *,
    navigation: Sequence[Link] = (),
    sections: Sequence[Section] = (),
    extra_style: str = "",
    budget: Budget | None = None,
) -> str:
    """One self-contained HTML page. The same input gives the same text.

    Args:
        examined: From `vac.api.examine_bundle`. A bare report gives the same page without its charts.
        navigation: Links above the verdict.
        sections: More parts, after the verdict and the statement.
        extra_style: Your own CSS for those parts.
        budget: The most that one chart may cost. Give the one that the bundle was verified with.
    """
    if isinstance(examined, Report):
        examined = Examined(examined)
    report = examined.report
    if isinstance(report, NotRun):
        raise VacError(f"There is no verdict to show. {report.error}")
    shared = {"report": report, "sections": sections, "brief": brief, "shell": shlex.join}
    if report:
        surfaces = Counter(cell.file for cell in report.cells if cell.file != MANIFEST)
        body = fill("verified.html", tables=Tables(examined, budget or Budget()), surfaces=surfaces, **shared)
        title = f"Verified: {report.claim.title}" if report.claim else "Verified"
    else:
        skipped = [note for note in report.not_verified if note.startswith("Not run")]
        body = fill(
            "refused.html",
            citation=citation,
            rules=by_rule(report.refusals),
            meanings=MEANINGS,
            skipped=skipped,
            **shared,
        )
        title = "Refused"
    return render_document(title, body, navigation=navigation, extra_style=extra_style)
