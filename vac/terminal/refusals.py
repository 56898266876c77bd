"""Refusals, gathered by rule, each with its next step."""

from vac.terminal.screen import Screen
from vac_verifier.report import Refusal

_LISTED = 30
MEANINGS = {
    "contradicted": "the evidence says otherwise",
    "incomplete": "something must be published before this can be judged",
    "stale": "it is out of date, or could not be checked this time",
    "malformed": "the bundle or its recipe is not well formed",
    "untrusted": "it is not what you asked for",
}


def show_refusals(screen: Screen, refusals: list[Refusal], *, everything: bool) -> None:
    for kind in dict.fromkeys(refusal.kind for refusal in refusals):
        screen.line(f"{kind.capitalize()}: {MEANINGS[kind]}.")
    by_rule: dict[tuple[str, str, str], list[str]] = {}
    for each in refusals:
        by_rule.setdefault((each.code, each.obligation, each.hint), []).append(f"{each.where}: {each.message}")
    for (code, obligation, hint), lines in by_rule.items():
        screen.heading(
            code, f"({'docs/vac0.md' if obligation.startswith('VAC0') else 'SPEC.md'} {obligation})", "bold red"
        )
        for line in lines if everything else lines[:_LISTED]:
            screen.line(line)
        if lines[_LISTED:] and not everything:
            screen.line(f"… and {len(lines) - _LISTED:,} more: add --all", "dim")
        screen.line(f"Next: {hint}", "cyan")
