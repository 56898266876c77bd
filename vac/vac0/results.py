"""`results.checks`: which profile runs on which files, and that no file is left over."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vac.vac0.check import Check, Outcome
from vac.vac0.files import Files
from vac.vac0.manifest import Manifest, wrong_member
from vac.vac0.profiles import battery, certlab, drift, evalmut, fleet, rows, variance
from vac.vac0.sites import Reason
from vac.vac0.values import Object, is_one_of, listing, scalar, show
from vac_verifier.refusals import Findings, did_you_mean
from vac_verifier.report import Row
from vac_verifier.values import shorten

_SCOPE = re.compile(r"[A-Za-z0-9_-]+")


class Profile(NamedTuple):
    run: Callable[[Check], Outcome]
    required: tuple[str, ...] = ("artifact",)
    """The members that name files. The first names the primary file."""
    optional: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    scoped_settings: tuple[str, ...] = ()
    """Settings that only 0.2 reads."""


PROFILES = {
    "certlab-bundle-v1": Profile(certlab.run, optional=("render",)),
    "fleet-board-v1": Profile(fleet.run, required=("aggregate", "raw")),
    "evalmut-run-v1": Profile(evalmut.run, optional=("catalog", "fixtures", "render")),
    "crashkit-battery-v1": Profile(battery.run, settings=("battery_hash_key",)),
    "crashkit-variance-v1": Profile(variance.run),
    rows.PROFILE: Profile(rows.run, settings=("rows_key", "recompute")),
    "modeldrift-board-v1": Profile(
        drift.run,
        required=("metrics", "registry", "standings", "flips", "narrative", "results_md", "fingerprint"),
        scoped_settings=("rel_floor",),
    ),
}


def scope_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


@dataclass
class Results:
    manifest: Manifest
    files: Files
    findings: Findings
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By scope. At 0.1, a check that has no scope of its own goes by its place in the manifest."""
    stamps_read: set[str] = field(default_factory=set)
    _covered: set[str] = field(default_factory=set)

    @property
    def complete(self) -> bool:
        return 0 < len(self.outcomes) == len(self.manifest.checks)

    def run(self) -> None:
        for at, spec in enumerate(self.manifest.checks):
            where, before = f"results.checks[{at}]", len(self.outcomes)
            self.files.meter.charge("steps", 1000, where)
            self.files.meter.progress("checks", at, len(self.manifest.checks))
            with self.findings.attempt():
                self._run_one(spec, where)
            if len(self.outcomes) == before:
                self.findings.not_run(f"the rest of {where}")
        if unchecked := sorted(self.files.listed.keys() - self._covered):
            message = f"These files are pinned, but no check reads them: {listing(unchecked)}."
            self.findings.record(Reason("vac0-unchecked", "evidence", message))

    def _run_one(self, spec: Any, where: str) -> None:
        if not isinstance(spec, dict):
            raise wrong_member(where, "an object", spec)
        if not is_one_of(name := spec.get("profile"), PROFILES):
            # Nothing says which of its members are files, and the bundle is refused already.
            self._covered.update(value for value in spec.values() if isinstance(value, str))
            hint = did_you_mean(name, [*PROFILES]) if isinstance(name, str) else ""
            raise Reason("vac0-profile", f"{where}.profile", f"It is {show(name)}, which is no profile.", hint)
        profile = PROFILES[name]
        check = Check(spec, where, self.manifest, self.files, self.findings, self.stamps_read)
        references = [*profile.required, *(key for key in profile.optional if key in spec)]
        known = {"profile", "expect", *references, *profile.settings}
        for key in sorted(spec.keys() - known - {*(profile.scoped_settings if self.manifest.is_scoped else ())}):
            version = "0.2" if self.manifest.is_scoped else "0.1"
            check.refuse("vac0-check-member", f"{where}.{shorten(key)}", f"At {version}, {name} does not read this.")
        for key in references:
            if is_one_of(path := spec.get(key), self.files.listed):
                self._covered.add(path)
            else:
                check.refuse("vac0-reference", f"{where}.{key}", f"It is {show(path)}, which `evidence` does not list.")
        if all(is_one_of(spec.get(key), self.files.trusted) for key in references):
            self._keep(profile.run(check), scope_of(spec[profile.required[0]]), where)

    def _keep(self, outcome: Outcome, scope: str, where: str) -> None:
        if scope in self.outcomes or not _SCOPE.fullmatch(scope):
            if self.manifest.is_scoped:
                fault = "an earlier check's too" if scope in self.outcomes else "not ASCII letters, digits, `_` and `-`"
                raise Reason("vac0-scope", where, f"Its scope, {show(scope)}, is {fault}.")
            scope = where
        self.files.meter.charge("published_rows", 1 + sum(map(len, outcome.tables.values())), where)
        self.outcomes[scope] = outcome

    def tables(self) -> dict[str, list[Row]]:
        tables: dict[str, list[Object]] = {}
        for scope, outcome in self.outcomes.items():
            tables[scope] = [dict(outcome.quantities)]
            tables |= {f"{scope}.{name}": table for name, table in outcome.tables.items()}
        return {name: [{k: scalar(v) for k, v in row.items()} for row in table] for name, table in tables.items()}
