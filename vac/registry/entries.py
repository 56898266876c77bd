"""An entry is what its events add up to. It is never stored, so it cannot be half written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from vac.registry.events import Consent, Decision, Event, Filing, HandOver, Resolution
from vac.registry.expiry import has_passed
from vac.registry.rulings import Status
from vac_verifier.report import Model

Condition = Literal["standing", "expired", "superseded", "invalidated", "never-accepted"]
_STATUS: dict[Condition, Status] = {
    "standing": "accepted",
    "expired": "pending",
    "superseded": "pending",
    "invalidated": "refused",
}


class Challenge(Model):
    """A challenge, and the operator's latest answer to it."""

    id: int
    filing: Filing
    resolution: Resolution | None = None


class Entry(Model):
    """A name as it stands now. True only if its status is `accepted`."""

    name: str
    status: Status
    bundle: str | None = Field(description="The id of the standing bundle. Null if none was ever accepted.")
    condition: Condition
    owner: str | None
    standing: Decision | None
    latest: Decision | None = Field(description="The latest submission on its record, or any if it has no record.")
    open_challenges: int
    narrowed: list[str] = Field(description="The operator's reasons, for each challenge that narrowed it.")

    def __bool__(self) -> bool:
        return self.status == "accepted"


class Record(Model):
    """An entry, and how it came to be."""

    entry: Entry
    history: list[Event]
    challenges: list[Challenge]
    unattributed: Decision | None = Field(
        description="A submission after `entry.latest` that bears the name's key, but that anyone could have sent. "
        "It is for the operator, and is not public."
    )


@dataclass
class Course:
    """The events on one name's record, taken in order."""

    name: str
    owner: str | None = None
    standing: Decision | None = None
    latest: Decision | None = None
    history: list[Event] = field(default_factory=list)
    challenges: dict[int, Challenge] = field(default_factory=dict)
    accepted: set[str | None] = field(default_factory=set)
    seen: set[str | None] = field(default_factory=set)
    consented: set[str] = field(default_factory=set)
    _against_standing: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, name: str, events: Iterable[tuple[int, Event]]) -> "Course":
        course = cls(name)
        for number, event in events:
            course._take(number, event)
        return course

    def _take(self, number: int, event: Event) -> None:
        self.name = event.name
        self.history.append(event)
        match event:
            case Decision():
                self.latest = event
                self.seen.add(event.bundle)
                if event:
                    self.standing, self.owner = event, event.owner
                    self.accepted.add(event.bundle)
                    self.consented.clear()
                    self._against_standing.clear()
            case HandOver():
                self.owner = event.key
            case Consent():
                self.consented.add(event.bundle)
            case Filing():
                self.challenges[number] = Challenge(id=number, filing=event)
            case Resolution():
                filing = self.challenges[event.challenge].filing
                self.challenges[event.challenge] = Challenge(id=event.challenge, filing=filing, resolution=event)
                # A successor has the same rows, so submitting one is no escape from an invalidation.
                if event.outcome != "superseded" or (self.standing and self.standing.bundle == filing.bundle):
                    self._against_standing[event.challenge] = event.outcome
                else:
                    self._against_standing.pop(event.challenge, None)
                if event.outcome == "invalidated":
                    self.consented.clear()

    @property
    def withdrawn(self) -> Literal["invalidated", "superseded"] | None:
        outcomes = self._against_standing.values()
        return "invalidated" if "invalidated" in outcomes else "superseded" if "superseded" in outcomes else None

    def entry(self, now: int, attempt: Decision | None = None) -> Entry:
        """`attempt` is the latest submission off the record, which speaks for a name that has nothing on it."""
        latest = attempt if self.latest is None else self.latest
        condition: Condition = "never-accepted"
        if self.standing is not None:
            condition = self.withdrawn or ("expired" if has_passed(self.standing.expires, now) else "standing")
        resolutions = [challenge.resolution for challenge in self.challenges.values()]
        return Entry(
            name=self.name,
            status=_STATUS.get(condition) or ("pending" if latest is None else latest.status),
            bundle=None if self.standing is None else self.standing.bundle,
            condition=condition,
            owner=self.owner,
            standing=self.standing,
            latest=latest,
            open_challenges=resolutions.count(None),
            narrowed=[each.reason for each in resolutions if each and each.outcome == "narrowed"],
        )
