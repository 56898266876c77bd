"""Who signed, what is assumed, and what was added since."""

import shlex
from collections import Counter
from typing import TYPE_CHECKING

from vac.terminal.refusals import show_refusals
from vac.terminal.screen import Screen
from vac_verifier.report import Assumption, Report
from vac_verifier.values import quote

if TYPE_CHECKING:
    from vac.probes.session import ProbeReport


def show_trust(screen: Screen, report: Report) -> None:
    if report.assumptions:
        _show_assumptions(screen, report.assumptions)
    if report.history and report:
        screen.heading("History", f"no row of {report.history.since} was dropped or changed")
        for name, rows in report.history.sources.items():
            line = (
                f"{name}: {rows.kept:,} kept, {rows.added:,} added, {rows.backdated:,} more added with an earlier date"
            )
            screen.line(line, "yellow" if rows.backdated else "")
    if report.signatures and report:
        screen.heading("Signed", f"by {report.signer}" if report.signer else "by a key that only --signers can name")
        for key in report.signatures:
            screen.identifier(key)


def _show_assumptions(screen: Screen, assumptions: list[Assumption]) -> None:
    counts = Counter(assumption.status for assumption in assumptions)
    refused = f", {counts['refused']:,} refused" * bool(counts["refused"])
    screen.heading("Assumptions", f"{counts['attested']:,} attested by a probe, {counts['unbound']:,} unbound{refused}")
    for each in assumptions:
        screen.line(f"{each.name} ({each.status}): {each.statement}")
        dates = f", run at {each.probed}, holds until {each.expires}" if each.status == "attested" else ""
        if each.command or each.unbound:
            screen.line(
                f"probe: {shlex.join(each.command)}{dates}" if each.command else f"no probe: {each.unbound}", "dim", 2
            )
        if each.control:
            screen.line(f"expects {quote(each.expect or '')}; control: {shlex.join(each.control)}", "dim", 2)


def render_probes(report: "ProbeReport") -> str:
    screen = Screen()
    headings = {
        "held": ("HELD", "every probe printed what is expected", "bold green"),
        "refused": ("REFUSED", "", "bold red"),
        "retry": ("TRY AGAIN", "no probe said no, but one could not run", "bold yellow"),
    }
    screen.heading(*headings[report.verdict])
    show_refusals(screen, report.refusals, everything=True)
    if report.assumptions:
        _show_assumptions(screen, report.assumptions)
    return screen.text()
