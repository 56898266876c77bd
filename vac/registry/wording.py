"""An entry and its events in words, the same in a terminal and on the site."""

from typing import NamedTuple

from vac.registry.entries import Entry
from vac.registry.events import Consent, Decision, Event, Filing, HandOver, Resolution


class Told(NamedTuple):
    at: str
    what: str
    details: list[str]
    bundle: str | None = None


def condition_of(entry: Entry) -> str:
    expires = entry.standing and entry.standing.expires
    return {
        "standing": f"It holds until {expires}, when a probe expires." if expires else "",
        "expired": f"A probe expired at {expires}. It waits for its publisher to probe again.",
        "superseded": "After a challenge, the operator found its bundle out of date. It waits for a later one.",
        "invalidated": "After a challenge, the operator invalidated it.",
        "never-accepted": "No bundle was ever accepted under this name.",
    }[entry.condition]


def told(event: Event, most: int = 5) -> Told:
    match event:
        case Decision():
            reasons = [f"{each.code}, at {each.where}: {each.message}" for each in event.refusals[:most]]
            reasons += [f"And {len(event.refusals) - most:,} more."] * (len(event.refusals) > most)
            said = any(each.where == "consent" for each in event.refusals[:most])
            changes = event.succession.described() if event.succession and not said else []
            return Told(event.at, event.status, [*reasons, *changes], event.bundle)
        case HandOver():
            return Told(event.at, "handed over", [f"To the key {event.key}.", event.reason])
        case Consent():
            return Told(event.at, "consent", [event.reason], event.bundle)
        case Filing():
            return Told(event.at, "challenged", [], event.bundle)
        case Resolution():
            return Told(event.at, event.outcome, [f"Challenge {event.challenge}: {event.reason}"])
