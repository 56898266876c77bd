"""The public face of a registry."""

import base64
import re
from concurrent.futures import Executor
from datetime import datetime
from pathlib import Path
from typing import Self, get_args

from vac.api import StrPath
from vac.atomic import real_path
from vac.bundler.output import check_replaceable, move_into_place
from vac.clock import nanoseconds
from vac.errors import VacError, system_errors
from vac.registry import database
from vac.registry.audit import Audit, Finding, audit
from vac.registry.database import transaction
from vac.registry.entries import Challenge, Course, Entry, Record
from vac.registry.events import Consent, Decision, Event, Filing, HandOver, Outcome, Resolution
from vac.registry.expiry import written
from vac.registry.intake import take_copy
from vac.registry.names import check_name, folded
from vac.registry.policy import Policy
from vac.registry.policy_file import policy_text
from vac.registry.store import Store, flush
from vac.registry.stored import taken_out
from vac.registry.submission import Submission
from vac.tracing.collector import collector_paused
from vac_verifier.checks.signature import KEY_PREFIX, fingerprint
from vac_verifier.report import Report
from vac_verifier.values import quote

_DATABASE, _POLICY = "registry.sqlite", "policy.toml"
_LONGEST_TEXT = 4000
Time = datetime | str | None


class Registry:
    """Entries, their bundles and every decision on them, in one folder. Threads and processes may share it.

    Every method raises `VacError` where it cannot do its job, which says nothing about any bundle.
    """

    def __init__(self, path: StrPath) -> None:
        """Open a registry that `Registry.init` made."""
        self.path = real_path(Path(path))
        self._database, self._store = self.path / _DATABASE, Store(self.path)
        with system_errors():
            if not self._database.is_file():
                raise VacError(f"There is no registry at {path}. `vac registry init` makes one.")
        with transaction(self._database):
            pass

    @classmethod
    def init(cls, path: StrPath, policy: Policy | StrPath | None = None) -> Self:
        """Make a registry in a new or empty folder. `policy` is a `Policy` or a TOML file, which is copied."""
        root = real_path(Path(path))
        with system_errors():
            if policy is None or isinstance(policy, Policy):
                toml = policy_text(policy or Policy()).encode()
            else:
                Policy.parse(toml := Path(policy).read_bytes(), str(policy))
            if root.exists() and (not root.is_dir() or any(root.iterdir())):
                raise VacError(f"{path} exists and is not an empty folder, so it is left alone.")
            (root / "objects").mkdir(parents=True)
            (root / _POLICY).write_bytes(toml)
            flush(root / _POLICY)
            with Store(root).scratch() as scratch:
                database.create(scratch / _DATABASE)
                (scratch / _DATABASE).replace(root / _DATABASE)
            flush(root)
        return cls(root)

    @property
    def policy(self) -> Policy:
        """As `policy.toml` has it now."""
        return Policy.load(self.path / _POLICY)

    def submit(self, bundle: StrPath, name: str, *, at: Time = None) -> Decision:
        """Decide on a directory, `.zip` or `.tar.gz`. When this returns, the decision is on the disk."""
        check_name(name)
        policy = self.policy
        with system_errors(), self._store.scratch() as scratch:
            copy = take_copy(Path(bundle), scratch / "bundle", policy.budget)
            return Submission(self._database, self._store, policy, copy).decide(name, at)

    @collector_paused()
    def entries(self, *, at: Time = None) -> list[Entry]:
        """Every name that was ever submitted or reserved, in order, with expiry judged now or `at`."""
        now = nanoseconds(at)
        with transaction(self._database) as journal:
            attempts = journal.latest_attempts()
            found = {folded(each.name): each.entry(now, attempts.get(folded(each.name))) for each in journal.courses()}
        found |= {key: Course(attempts[key].name).entry(now, attempts[key]) for key in attempts.keys() - found.keys()}
        return [found[key] for key in sorted(found)]

    def show(self, name: str, *, at: Time = None) -> Record:
        """One entry, with its history and its challenges."""
        with transaction(self._database) as journal:
            course, log = journal.course(name), journal.log(name)
        if not log:
            raise VacError(f"The registry has no entry `{name}`.")
        decisions = [event for event in log if isinstance(event, Decision)]
        own = [each for each in decisions if each.on_record or (not each and course.owner in each.trusted_keys)]
        course.name = log[-1].name
        return Record(
            entry=course.entry(nanoseconds(at), decisions[-1] if decisions else None),
            history=course.history,
            challenges=[*course.challenges.values()],
            unattributed=own[-1] if own and course.standing is not None and not own[-1].on_record else None,
        )

    def log(self, name: str | None = None) -> list[Event]:
        """Everything that happened, strangers' submissions included. It is for the operator, and is not public."""
        with transaction(self._database) as journal:
            return journal.log(name)

    def report(self, name: str, bundle: str | None = None) -> Report:
        """Verify the standing bundle again, or an earlier one by its id. `show` says whether the entry still holds."""
        with system_errors(), taken_out(self._store, self._kept(name, bundle)) as stored:
            return stored.examine().report

    def export(self, name: str, out: StrPath, bundle: str | None = None) -> Decision:
        """Write the standing bundle, or an earlier one by its id, as a directory, `.zip` or `.tar.gz`."""
        decision, target = self._kept(name, bundle), self._outside(out)
        with system_errors():
            check_replaceable(target, self.policy.budget)
            with taken_out(self._store, decision, target) as stored:
                move_into_place(stored.packed_as(target), target)
        return decision

    def check(self, executor: Executor | None = None, *, jobs: int | None = None) -> Audit:
        """Check the journal, and verify every stored bundle again: on this machine's cores, or on `executor`."""
        with system_errors():
            return audit(self._database, self._store, executor, jobs)

    def site(self, out: StrPath, *, at: Time = None, jobs: int | None = None) -> list[Finding]:
        """Write the static site, verifying each entry again. Gives the entries that could not be shown."""
        from vac.registry.site import write_site  # noqa: PLC0415 - nothing else waits for the templates

        with transaction(self._database) as journal:
            courses = [course for course in journal.courses() if course.standing is not None]
        with system_errors():
            return write_site(courses, self._store, self.policy, self._outside(out), nanoseconds(at), jobs)

    def challenge(self, name: str, reason: str, *, by: str | None = None) -> Challenge:
        """File a challenge against the standing bundle. Its text is published once the operator has resolved it."""
        text, by = _checked(reason, "A challenge"), by and _checked(by, "A challenger's name", 200)
        with transaction(self._database, writes=True) as journal:
            course = journal.course(name)
            filing = Filing(name=course.name, at=_now(), bundle=_standing(course).bundle or "", text=text, by=by)
            return Challenge(id=journal.add(filing), filing=filing)

    def resolve(self, challenge: int, outcome: Outcome, reason: str) -> Challenge:
        """The operator's answer to a challenge. A later answer replaces it, and both stay in the history."""
        if outcome not in get_args(Outcome):
            raise VacError(f"An outcome is one of: {', '.join(get_args(Outcome))}.")
        reason = _checked(reason, "A reason")
        with transaction(self._database, writes=True) as journal:
            if not isinstance(filing := journal.event(challenge), Filing):
                raise VacError(f"There is no challenge {challenge}.")
            resolution = Resolution(name=filing.name, at=_now(), challenge=challenge, outcome=outcome, reason=reason)
            journal.add(resolution)
        return Challenge(id=challenge, filing=filing, resolution=resolution)

    def hand_over(self, name: str, key: str, reason: str) -> HandOver:
        """Give a name, used or not, to a key: its `SHA256:` fingerprint, or the line of its `.pub` file."""
        check_name(name)
        key, reason = _fingerprint(key), _checked(reason, "A reason")
        with transaction(self._database, writes=True) as journal:
            journal.add(event := HandOver(name=journal.course(name).name, at=_now(), key=key, reason=reason))
        return event

    def consent(self, name: str, bundle: str, reason: str) -> Consent:
        """Let the bundle with this id stand under this name, when it is next submitted."""
        if not re.fullmatch("sha256:[0-9a-f]{64}", bundle):
            raise VacError(f"`{bundle}` is no bundle id. Give `sha256:` and all 64 digits.")
        reason = _checked(reason, "A reason")
        with transaction(self._database, writes=True) as journal:
            if not journal.log(name):
                raise VacError(f"Nothing was ever submitted as {quote(name)}.")
            name = journal.course(name).name
            journal.add(event := Consent(name=name, at=_now(), bundle=bundle, reason=reason))
        return event

    def _kept(self, name: str, bundle: str | None) -> Decision:
        with transaction(self._database) as journal:
            course = journal.course(name)
        if bundle is None:
            return _standing(course)
        for event in reversed(course.history):
            if isinstance(event, Decision) and event.bundle == bundle and event.files:
                return event
        raise VacError(f"No bundle {bundle} is stored under `{name}`.")

    def _outside(self, out: StrPath) -> Path:
        target = real_path(Path(out))
        if target.is_relative_to(self.path) or self.path.is_relative_to(target):
            raise VacError(f"Writing {out} would change the registry. Give a path outside it.")
        return target


def _now() -> str:
    return written(nanoseconds(None))


def _standing(course: Course) -> Decision:
    if course.standing is None:
        raise VacError(f"No bundle was ever accepted as `{course.name}`.")
    return course.standing


def _checked(text: str, what: str, longest: int = _LONGEST_TEXT) -> str:
    if not 0 < len(text.strip()) <= longest:
        raise VacError(f"{what} needs 1 to {longest:,} characters.")
    return text.strip().encode(errors="backslashreplace").decode()


def _fingerprint(key: str) -> str:
    if re.fullmatch(r"SHA256:[A-Za-z0-9+/]{43}", key):
        return key
    line = re.fullmatch(r"ssh-ed25519 ([A-Za-z0-9+/]{68})( .*)?", key.strip())
    if not (line and (public := base64.b64decode(line[1])).startswith(KEY_PREFIX)):
        raise VacError("Give an Ed25519 public key, or its fingerprint as `ssh-keygen -l` prints it.")
    return fingerprint(public)
