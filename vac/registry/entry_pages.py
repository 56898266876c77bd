"""One entry's folder of the site: its page, history, badges and bundle."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from vac.errors import VacError
from vac.page import Link, Section, render_document, render_page
from vac.page.document import asset, fill
from vac.page.shields import endpoint
from vac.registry.audit import disagreement
from vac.registry.boards import Standing, standing_of
from vac.registry.entries import Course, Entry
from vac.registry.events import Decision, Succession
from vac.registry.expiry import written
from vac.registry.names import slug
from vac.registry.store import Store
from vac.registry.stored import taken_out
from vac.registry.wording import condition_of, told

STYLE = "registry/site.css"
_COLORS = {
    "accepted": ("brightgreen", "#1a7f37"),
    "invalidated": ("red", "#b01f26"),
    "unavailable": ("lightgrey", "#596373"),
}
_WAITING = ("orange", "#9a5b00")


@dataclass(frozen=True)
class Listed:
    """An entry as the site shows it. It has a `standing` only if it is good."""

    entry: Entry
    decision: Decision
    breaks: list[Decision]
    standing: Standing | None = None
    is_available: bool = True

    @classmethod
    def of(cls, course: Course, now: int) -> "Listed":
        accepted = [event for event in course.history if isinstance(event, Decision) and event]
        changes = [each for each in accepted if each.succession and _is_a_break(each.succession)]
        return cls(course.entry(now), accepted[-1], changes)

    @property
    def slug(self) -> str:
        return slug(self.entry.name)

    @property
    def word(self) -> str:
        if self.entry.condition == "standing":
            return "accepted" if self.is_available else "unavailable"
        return self.entry.condition

    @property
    def meaning(self) -> str:
        if self.word == "unavailable":
            return "The registry could not verify its own copy again. That says nothing about the publisher."
        return condition_of(self.entry)

    @property
    def lost_rows(self) -> int:
        steps = (each.succession for each in self.breaks if each.succession)
        return sum(rows.lost for step in steps for rows in step.sources.values())


def _is_a_break(succession: Succession) -> bool:
    return succession.method_changed or not succession.keeps_every_row


def board_path(method: str) -> str:
    return f"boards/{method.removeprefix('sha256:')}.html"


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


@dataclass(frozen=True)
class EntryWriter:
    store: Store
    site: Path
    title: str
    now: int

    def write(self, course: Course) -> Listed:
        listed = Listed.of(course, self.now)
        with taken_out(self.store, listed.decision, self.site) as stored:
            examined = stored.examine()
            if fault := disagreement(listed.decision, examined.report):
                raise VacError(fault)
            self._folder(listed).mkdir(parents=True)
            stored.packed_as(Path("bundle.zip")).replace(self._folder(listed) / "bundle.zip")
        if not listed.entry:
            return self._write_rest(course, listed, None)
        listed = replace(listed, standing=standing_of(examined, stored.budget))
        page = render_page(
            examined,
            navigation=self._navigation(listed),
            sections=[Section(f"Entry: {listed.entry.name}", self._facts(course, listed))],
            extra_style=asset(STYLE),
            budget=stored.budget,
        )
        return self._write_rest(course, listed, page)

    def write_unavailable(self, course: Course) -> Listed:
        listed = replace(Listed.of(course, self.now), is_available=False)
        shutil.rmtree(self._folder(listed), ignore_errors=True)
        return self._write_rest(course, listed, None)

    def _write_rest(self, course: Course, listed: Listed, page: str | None) -> Listed:
        name, word = listed.entry.name, listed.word
        shields_color, color = _COLORS.get(word, _WAITING)
        message = "narrowed" if word == "accepted" and listed.entry.narrowed else word
        if message == "narrowed":
            shields_color, color = _WAITING
        unanswered = {id(each.filing) for each in course.challenges.values() if not each.resolution}
        events = [told(event) for event in reversed(course.history) if id(event) not in unanswered]
        history = fill("registry/history.html", name=name, events=events)
        withheld = None if page else fill("registry/withheld.html", listed=listed, facts=self._facts(course, listed))
        texts = {
            "index.html": page or self._document(listed, f"{word.capitalize()}: {name}", withheld or ""),
            "history.html": self._document(listed, f"History: {name}", history),
            "badge.json": endpoint(message, shields_color),
            "badge.svg": fill("registry/badge.svg", message=message, color=color, width=14 + 7 * len(message)),
        }
        for file, text in texts.items():
            write_text(self._folder(listed) / file, text)
        return listed

    def _folder(self, listed: Listed) -> Path:
        return self.site / "entries" / listed.slug

    def _document(self, listed: Listed, title: str, body: str) -> str:
        return render_document(title, body, navigation=self._navigation(listed), extra_style=asset(STYLE))

    def _facts(self, course: Course, listed: Listed) -> str:
        answered = [challenge for challenge in course.challenges.values() if challenge.resolution]
        return fill("registry/facts.html", listed=listed, answered=answered, told=told, now=written(self.now))

    def _navigation(self, listed: Listed) -> list[Link]:
        links = [Link(self.title, "../../index.html")]
        if listed.decision.method:
            links.append(Link("Board", f"../../{board_path(listed.decision.method)}"))
        links += [Link("Entry", "index.html"), Link("History", "history.html")]
        return links + [Link("Download the bundle", "bundle.zip")] * listed.is_available
