"""The SQLite file: a journal that is only ever added to, and derivations that need not be done again."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from pydantic import ValidationError

from vac.errors import VacError
from vac.registry.entries import Course
from vac.registry.events import EVENT, Decision, Event
from vac.registry.names import folded

SCHEMA_VERSION = 1
_APPLICATION = int.from_bytes(b"VACr")
_WAIT_SECONDS = 300
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {SCHEMA_VERSION};
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    on_record INTEGER NOT NULL,
    accepted TEXT,
    body TEXT NOT NULL,
    seal TEXT NOT NULL
);
CREATE INDEX events_by_name ON events (on_record, name, id);
CREATE INDEX events_by_bundle ON events (accepted) WHERE accepted IS NOT NULL;
CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'events are never changed'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'events are never deleted'); END;
CREATE TABLE answers (question TEXT PRIMARY KEY, answer BLOB NOT NULL);
COMMIT;
"""


def create(path: Path) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(_SCHEMA)


@contextmanager
def transaction(path: Path, *, writes: bool = False) -> Iterator["Journal"]:
    """Each has a connection of its own, so a registry can be shared between threads and across a fork."""
    try:
        address = f"{path.as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            _check_version(connection, path)
            yield Journal(connection)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise VacError(f"{path}: {error}.") from error


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    application, version = (
        connection.execute(f"PRAGMA {each}").fetchone()[0] for each in ("application_id", "user_version")
    )
    if application != _APPLICATION:
        raise VacError(f"{path} is not a registry's database.")
    if version != SCHEMA_VERSION:
        raise VacError(f"{path} has schema version {version}, and this release reads {SCHEMA_VERSION}. Upgrade vac.")


def _seal(previous: str, *columns: object) -> str:
    return hashlib.sha256("\n".join(map(str, (previous, *columns))).encode()).hexdigest()


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def add(self, event: Event) -> int:
        last, previous = self._execute("SELECT id, seal FROM events ORDER BY id DESC LIMIT 1").fetchone() or (0, "")
        on_record = not isinstance(event, Decision) or event.on_record
        accepted = event.bundle if isinstance(event, Decision) and event and on_record else None
        row = (last + 1, folded(event.name), int(on_record), accepted, event.model_dump_json())
        self._execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", (*row, _seal(previous, *row)))
        return int(last + 1)

    def _events(self, condition: str, *parameters: object) -> Iterator[tuple[int, Event]]:
        for number, body in self._execute(f"SELECT id, body FROM events WHERE {condition}", parameters):  # noqa: S608
            try:
                yield number, EVENT.validate_json(body)
            except ValidationError as error:
                raise VacError(f"Event {number} of the registry is damaged. Run `vac registry check`.") from error

    def event(self, number: int) -> Event | None:
        return dict(self._events("id = ?", number)).get(number) if 0 < number < 2**63 else None

    def log(self, name: str | None) -> list[Event]:
        if name is None:
            return [event for _, event in self._events("TRUE ORDER BY id")]
        return [event for _, event in self._events("on_record IN (0, 1) AND name = ? ORDER BY id", folded(name))]

    def course(self, name: str) -> Course:
        return Course.of(name, self._events("on_record = 1 AND name = ? ORDER BY id", folded(name)))

    def courses(self) -> Iterator[Course]:
        events = self._events("on_record = 1 ORDER BY name, id")
        return (Course.of(name, own) for name, own in groupby(events, lambda each: folded(each[1].name)))

    def latest_attempts(self) -> dict[str, Decision]:
        """The latest submission off the record, by folded name."""
        found = self._events("id IN (SELECT max(id) FROM events WHERE on_record = 0 GROUP BY name)")
        return {folded(event.name): event for _, event in found if isinstance(event, Decision)}

    def holders(self, bundle: str | None) -> list[str]:
        """The folded names under which this bundle was ever accepted."""
        return [name for (name,) in self._execute("SELECT DISTINCT name FROM events WHERE accepted = ?", (bundle,))]

    def has_accepted(self, name: str, bundle: str | None) -> bool:
        found = self._execute("SELECT 1 FROM events WHERE accepted = ? AND name = ?", (bundle, folded(name)))
        return found.fetchone() is not None

    def remember(self, question: str, answer: str) -> None:
        packed = zlib.compress((question + answer).encode())
        self._execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", (question, packed))

    def recall(self, question: str) -> str | None:
        """A damaged answer is as good as none."""
        for (packed,) in self._execute("SELECT answer FROM answers WHERE question = ?", (question,)).fetchall():
            with suppress(zlib.error, UnicodeError, TypeError):
                if (text := zlib.decompress(packed).decode()).startswith(question):
                    return text.removeprefix(question)
        return None

    def faults(self) -> Iterator[str]:
        yield from (text for (text,) in self._execute("PRAGMA integrity_check").fetchall() if text != "ok")
        previous = ""
        for *row, seal in self._execute("SELECT id, name, on_record, accepted, body, seal FROM events ORDER BY id"):
            if seal != _seal(previous, *row):
                yield f"Event {row[0]} was altered, or the one before it was removed."
            previous = seal
