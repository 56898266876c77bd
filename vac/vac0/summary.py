"""`results.summary`: each number against what the checks computed, and how loosely it is bound."""

import re
from collections import defaultdict

from vac.vac0.check import Outcome
from vac.vac0.manifest import Manifest
from vac.vac0.sites import Reason
from vac.vac0.values import Leaf, difference, is_number, leaves, listing, show
from vac_verifier.budget import Meter
from vac_verifier.refusals import Findings
from vac_verifier.values import shorten

_NUMERAL = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?%?")
_BY_FALLBACK = "No check computes a quantity of these names. Each only equals some other number, which 0.1 accepts"
_AMBIGUOUS = "Several values go by each of these names, and nothing says which is meant"
_NO_NUMBER = "These are not numbers, so nothing is compared with them"


class _Pool:
    def __init__(self, outcomes: dict[str, Outcome], meter: Meter, *, scoped: bool) -> None:
        self.scoped = scoped
        self.values: dict[str, set[float]] = defaultdict(set)
        self.alternatives: set[tuple[str, float]] = set()
        self.excuses: dict[tuple[str, float], str] = {}
        for scope, outcome in outcomes.items():
            prefix = f"{scope}." if scoped else ""
            quoted = outcome.pooled or outcome.quantities.items()
            meter.charge("steps", len(prefix) * len(quoted), "results.summary")
            for name, value in quoted:
                self.values[prefix + name].add(value)
            self.alternatives.update((prefix + name, value) for name, value in outcome.alternatives.items())
            if excuse := outcome.excuse:
                self.excuses |= {(prefix + name, value): excuse.diagnosis for name, value in excuse.quantities.items()}
        self._everything = {value for _, value in self.alternatives}.union(*self.values.values())

    def judge(self, leaf: Leaf) -> str | None:
        """Why the leaf is not bound, if it passes without being so. Raises a reason if it does not pass."""
        name, value = leaf.path if self.scoped else leaf.key, leaf.value
        where, values = f"results.summary.{shorten(leaf.path)}", self.values.get(name)
        if not is_number(value):
            is_numeral = isinstance(value, str) and _NUMERAL.fullmatch(value.strip())
            if is_numeral or (isinstance(value, bool) and values):
                raise Reason("vac0-summary-type", where, f"It stands for a number, but is {show(value)}.")
            return _NO_NUMBER
        if not values:
            if self.scoped or value not in self._everything:
                raise Reason("vac0-summary-name", where, f"It is {show(value)}, but no check computes this quantity.")
            return _BY_FALLBACK
        if value in values or (name, value) in self.alternatives:
            return _AMBIGUOUS if len(values) > 1 else None
        others = f" That is one of {len(values):,} values of this name, and none is equal." if len(values) > 1 else ""
        message = difference(value, next(iter(values))) + others
        if diagnosis := self.excuses.get((name, value)):
            raise Reason("vac0-floor-summary", where, message, diagnosis)
        raise Reason("vac0-summary-value", where, message)


def check_summary(manifest: Manifest, outcomes: dict[str, Outcome], meter: Meter, findings: Findings) -> list[str]:
    """Gives back what passed without being bound."""
    pool, unbound = _Pool(outcomes, meter, scoped=manifest.is_scoped), defaultdict[str, list[str]](list)
    for leaf in leaves(manifest.get("results.summary"), meter):
        with findings.attempt():
            if why := pool.judge(leaf):
                unbound[why].append(f"{shorten(leaf.path)} = {'null' if leaf.value is None else show(leaf.value)}")
    return [f"In `results.summary`: {listing(entries)}. {why}." for why, entries in unbound.items()]
