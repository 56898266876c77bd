"""Refusals, gathered by rule, each with its next step."""

from collections.abc import Callable, Hashable

from vac.terminal.screen import Screen
from vac_verifier.report import Refusal

_LISTED = 30
MEANINGS = {
    "contradicted": "the evidence says otherwise",
    "incomplete": "something must be published before this can be judged",
    "stale": "it is out of date, or could not be checked this time",
    "malformed": "the bundle or its recipe is not well formed",
    "untrusted": "its signature, signer or method is not one that the reader accepts",
}


def show_refusals(screen: Screen, refusals: list[Refusal], *, everything: bool) -> None:
    for kind in dict.fromkeys(refusal.kind for refusal in refusals):
        screen.line(f"{kind.capitalize()}: {MEANINGS[kind]}.")
    for rule in by_rule(refusals):
        first, shown = rule[0], rule if everything else rule[:_LISTED]
        screen.heading(first.code, f"({citation(first)})", "bold red")
        for alike in _gathered(shown, lambda refusal: refusal.hint):
            for refusal in alike:
                screen.line(f"{refusal.where}: {refusal.message}")
            screen.line(f"Next: {alike[0].hint}", "cyan")
        if len(shown) < len(rule):
            screen.line(f"… and {len(rule) - len(shown):,} more: add --all", "dim")


def by_rule(refusals: list[Refusal]) -> list[list[Refusal]]:
    return _gathered(refusals, lambda refusal: (refusal.code, refusal.obligation))


def _gathered(refusals: list[Refusal], key: Callable[[Refusal], Hashable]) -> list[list[Refusal]]:
    alike: dict[Hashable, list[Refusal]] = {}
    for refusal in refusals:
        alike.setdefault(key(refusal), []).append(refusal)
    return list(alike.values())


def citation(refusal: Refusal) -> str:
    """Where its rule is written."""
    texts = {"VAC0": "docs/vac0.md", "REGISTRY": "docs/registry.md"}
    return f"{texts.get(refusal.obligation.partition('-')[0], 'SPEC.md')} {refusal.obligation}"
