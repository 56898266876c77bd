"""The static site: built aside, and swapped in only for an empty folder or a site of ours."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from vac.batch import NotRun, run_each
from vac.bundler.output import move_into_place, staging
from vac.errors import VacError
from vac.page import Link, render_document
from vac.page.document import asset, fill
from vac.page.wording import brief
from vac.registry.audit import Finding
from vac.registry.boards import Scores
from vac.registry.entries import Course
from vac.registry.entry_pages import STYLE, EntryWriter, Listed, board_path, write_text
from vac.registry.expiry import written
from vac.registry.policy import Policy
from vac.registry.store import Store
from vac_verifier.bundle.paths import LITTER

_MARKER = ".vac-site.json"
_FORMAT = "vac-site/1"


@dataclass(frozen=True)
class Board:
    method: str
    given_title: str | None
    entries: list[Listed]

    @property
    def path(self) -> str:
        return board_path(self.method)

    @property
    def title(self) -> str:
        return self.given_title or f"Method {self.method.removeprefix('sha256:')[:8]}"

    @property
    def tables(self) -> dict[str, list[tuple[Listed, Scores]]]:
        tables: dict[str, list[tuple[Listed, Scores]]] = {}
        for listed in self.entries:
            for scores in listed.standing.scores if listed.standing else ():
                tables.setdefault(scores.table, []).append((listed, scores))
        return tables


def write_site(
    courses: list[Course], store: Store, policy: Policy, out: Path, now: int, jobs: int | None
) -> list[Finding]:
    _check_replaceable(out)
    with staging(out) as scratch:
        site, entries, faults = scratch / "site", [], []
        writer = EntryWriter(store, site, policy.title, now)
        with run_each(writer.write, courses, jobs=jobs, patience=1) as results:
            for course, result in zip(courses, results, strict=True):
                entries.append(writer.write_unavailable(course) if isinstance(result, NotRun) else result)
                if isinstance(result, NotRun):
                    faults.append(Finding(name=course.name, bundle=entries[-1].entry.bundle, message=result.error))
        _write_overviews(site, entries, policy, written(now))
        write_text(site / _MARKER, json.dumps({"format": _FORMAT, "files": sorted(_files(site))}))
        _check_replaceable(out)
        move_into_place(site, out)
    return faults


def _write_overviews(site: Path, entries: list[Listed], policy: Policy, now: str) -> None:
    boards: dict[str, Board] = {}
    for listed in entries:
        if method := listed.decision.method:
            boards.setdefault(method, Board(method, policy.boards.get(method), [])).entries.append(listed)

    def page(title: str, template: str, navigation: list[Link], **context: object) -> str:
        body = fill(template, title=title, now=now, brief=brief, **context)
        return render_document(
            title, body, navigation=navigation, extra_style=asset(STYLE), script=asset("registry/sort.js")
        )

    for board in boards.values():
        home = [Link(policy.title, "../index.html")]
        write_text(site / board.path, page(board.title, "registry/board.html", home, board=board))
    write_text(site / "index.html", page(policy.title, "registry/index.html", [], boards=boards, entries=entries))
    rows = [
        {"name": each.entry.name, "state": each.word, "bundle": each.entry.bundle, "path": f"entries/{each.slug}/"}
        for each in entries
    ]
    write_text(site / "entries.json", json.dumps({"as_of": now, "entries": rows}, indent=1) + "\n")


def _files(site: Path) -> set[str]:
    found = set()
    for parent, folders, files in os.walk(site, onerror=_raise):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found |= {Path(parent, name).relative_to(site).as_posix() for name in (*files, *links)}
    return found


def _raise(error: OSError) -> None:
    raise error


def _check_replaceable(out: Path) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        marker = json.loads((out / _MARKER).read_bytes())
        own = {_MARKER, *marker["files"]} if marker["format"] == _FORMAT else None
    except (OSError, ValueError, LookupError, TypeError):
        own = None
    if own is None:
        raise VacError(f"{out} exists and is not a registry's site, so it is left alone. Give another path.")
    for other in sorted(path for path in _files(out) - own if not LITTER.fullmatch(path.rpartition("/")[2])):
        raise VacError(f"{out} holds `{other}`, which is not part of the site, so it is left alone. Move that first.")
