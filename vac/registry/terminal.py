"""Decisions, entries and audits, as a person sees them in a terminal."""

from vac.registry.audit import Audit
from vac.registry.entries import Entry, Record
from vac.registry.events import Decision, Event, Filing
from vac.registry.wording import condition_of, told
from vac.terminal.refusals import show_refusals
from vac.terminal.screen import GridColumn, Screen
from vac_verifier.values import shorten

_STYLES = {"accepted": "bold green", "pending": "bold yellow", "refused": "bold red"}
_RETRIES = {
    "may-help": "Trying again may help, after renewing:",
    "cannot-help": "Trying again with the same files cannot help.",
    "after-change": "Trying again can help only after a change to:",
}


def render_decision(decision: Decision, *, everything: bool) -> str:
    screen = Screen()
    screen.heading(decision.status.upper(), decision.name, _STYLES[decision.status])
    if decision.retry:
        screen.line(f"{_RETRIES[decision.retry]} {shorten(', '.join(decision.waits_for), 400)}")
    for line in decision.succession.described() if decision.succession and decision else ():
        screen.line(line)
    if decision and not decision.on_record:
        screen.line("This bundle already stands, so nothing has changed.")
    _identifiers(screen, bundle=decision.bundle, method=decision.method, owner=decision.owner, until=decision.expires)
    show_refusals(screen, decision.refusals, everything=everything)
    return screen.text()


def _identifiers(screen: Screen, **values: str | None) -> None:
    for label, value in values.items():
        if value:
            screen.identifier(f"{label:6} {value}")


def render_entries(entries: list[Entry]) -> str:
    screen = Screen()
    screen.heading("Entries", f"{len(entries):,}")
    columns: dict[str, list[str]] = {
        "status": [entry.status for entry in entries],
        "bundle": [(entry.bundle or "—")[:19] for entry in entries],
        "notes": [_notes(entry) for entry in entries],
    }
    if entries:
        names = GridColumn("name", [entry.name for entry in entries])
        screen.grid([names], [GridColumn(heading, cells) for heading, cells in columns.items()])
    return screen.text()


def _notes(entry: Entry) -> str:
    notes = [entry.condition] * (entry.condition != "standing") + ["narrowed"] * bool(entry.narrowed)
    if entry.standing is not None and entry.latest is not None and not entry.latest:
        notes.append(f"latest submission {entry.latest.status}")
    return ", ".join(notes + [f"open challenges: {entry.open_challenges:,}"] * bool(entry.open_challenges))


def render_record(record: Record) -> str:
    screen, entry = Screen(), record.entry
    screen.heading(entry.status.upper(), entry.name, _STYLES[entry.status])
    for line in filter(None, [condition_of(entry), *(f"Narrowed: {reason}" for reason in entry.narrowed)]):
        screen.line(line)
    _identifiers(
        screen, bundle=entry.bundle, method=entry.standing.method if entry.standing else None, owner=entry.owner
    )
    if entry.latest is not None and not entry.latest:
        screen.heading("Latest submission")
        _show_event(screen, entry.latest)
    if record.unattributed is not None:
        screen.heading("Not public:", "this bears the name's key, but anyone could have sent it")
        _show_event(screen, record.unattributed)
    for challenge in record.challenges:
        answer, filing = challenge.resolution, challenge.filing
        screen.heading(f"Challenge {challenge.id}", answer.outcome if answer else "open")
        screen.line(f"{filing.by or 'Unsigned'}: {filing.text}")
    if record.history:
        screen.heading("History")
    for event in record.history:
        _show_event(screen, event)
    return screen.text()


def _show_event(screen: Screen, event: Event, name: str = "") -> None:
    words = told(event)
    screen.line(f"{words.at} {words.what} {name}", _STYLES.get(words.what, "bold"))
    if words.bundle:
        screen.identifier(f"  {words.bundle}")
    for line in words.details:
        screen.line(line, depth=2)


def render_events(events: list[Event]) -> str:
    screen = Screen()
    for event in events:
        is_public = not isinstance(event, Decision) or event.on_record
        _show_event(screen, event, event.name if is_public else f"{event.name} (off the record)")
        if isinstance(event, Filing):
            screen.line(event.text, depth=2)
    return screen.text()


def render_audit(audit: Audit) -> str:
    screen = Screen()
    if audit:
        screen.heading("INTACT", f"the journal, and every stored bundle ({audit.bundles:,})", "bold green")
    for title, findings, style in (
        ("DAMAGED", audit.faults, "bold red"),
        ("NOT CHECKED", audit.not_run, "bold yellow"),
    ):
        if findings:
            screen.heading(title, style=style)
        for each in findings:
            screen.line(f"{each.name}, {each.bundle}: {each.message}" if each.name else each.message)
    return screen.text()
