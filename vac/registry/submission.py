"""One submission, from its private copy to its recorded decision."""

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from canonicaljson import encode_canonical_json

from vac.api import examine_bundle
from vac.clock import nanoseconds
from vac.registry.database import Journal, transaction
from vac.registry.entries import Course
from vac.registry.events import Decision
from vac.registry.expiry import first_expiry, written
from vac.registry.intake import Copy
from vac.registry.judgement import Judgement, needs_comparing
from vac.registry.names import folded
from vac.registry.policy import Policy
from vac.registry.store import Store, digest_of
from vac.registry.stored import TIMELESS, taken_out
from vac.registry.succession import Comparison, compare
from vac.registry.version import verifier_version
from vac_verifier.examined import Examined
from vac_verifier.report import Model, Report

M = TypeVar("M", bound=Model)


class Submission:
    """The slow work is done without the lock. It is done again if the entry has changed by the time we have it."""

    def __init__(self, database: Path, store: Store, policy: Policy, copy: Copy) -> None:
        self._database, self._store, self._policy, self._copy = database, store, policy, copy
        self._policy_digest = store.keep_bytes(policy.model_dump_json().encode())
        self._new_answers: dict[str, str] = {}

    def decide(self, name: str, at: datetime | str | None) -> Decision:
        report = self._report()
        cached, as_signed = self._copy.refused is None and not self._new_answers, self._copy.is_as_signed(report)
        by_policy = self._policy.decide(report, at=at)
        while True:
            with transaction(self._database) as journal:
                course, held_elsewhere, invalidated_as = situation = _situation(journal, name, report)
            compares = needs_comparing(course, report, by_policy, as_signed=as_signed)
            judgement = Judgement(
                policy=self._policy,
                report=report,
                by_policy=by_policy,
                as_signed=as_signed,
                course=course,
                comparison=self._comparison(course.standing) if compares and course.standing else None,
                held_elsewhere=held_elsewhere,
                invalidated_as=invalidated_as,
            )
            keeps = judgement.ruling or (judgement.on_record and as_signed)
            decision = Decision(
                **dict(judgement.ruling),
                name=course.name,
                at=written(nanoseconds(at)),
                bundle=report.bundle,
                method=report.method,
                owner=judgement.owner,
                expires=first_expiry(report),
                on_record=judgement.on_record,
                succession=judgement.succession,
                files=self._kept if keeps else None,
                policy=self._policy_digest,
                verifier=verifier_version(),
                cached=cached,
            )
            with transaction(self._database, writes=True) as journal:
                if _bearing(*_situation(journal, name, report)) == _bearing(*situation):
                    for question, answer in self._new_answers.items():
                        journal.remember(question, answer)
                    journal.add(decision)
                    return decision

    @cached_property
    def _examined(self) -> Examined:
        return examine_bundle(self._copy.folder, TIMELESS, budget=self._policy.budget)

    @cached_property
    def _kept(self) -> str:
        return self._store.keep(self._copy.folder, self._copy.files)

    def _report(self) -> Report:
        if self._copy.refused is not None:
            return self._copy.refused
        return self._answer(Report, "", lambda: self._examined.report)

    def _comparison(self, standing: Decision) -> Comparison:
        def work() -> Comparison:
            with taken_out(self._store, standing, self._copy.folder) as earlier:
                return compare(self._examined, earlier.examine(), self._policy.budget)

        return self._answer(Comparison, f"{standing.files} {standing.policy}", work)

    def _answer(self, model: type[M], against: str, work: Callable[[], M]) -> M:
        """Only for what depends on no time and no entry. A fault raises, and so is never remembered."""
        asked = [self._copy.files, against, self._policy_digest, verifier_version()]
        question = digest_of(encode_canonical_json(asked))
        with transaction(self._database) as journal:
            known = self._new_answers.get(question) or journal.recall(question)
        if known:
            return model.model_validate_json(known)
        answer = work()
        self._new_answers[question] = answer.model_dump_json()
        return answer


def _situation(journal: Journal, name: str, report: Report) -> tuple[Course, list[str], list[str]]:
    course = journal.course(name)
    others = [other for other in journal.holders(report.bundle) if other != folded(name)]
    invalidated = [other for other in others if journal.course(other).withdrawn == "invalidated"]
    if course.standing is None:
        return course, [], invalidated
    return course, [other for other in others if not journal.has_accepted(other, course.standing.bundle)], invalidated


def _bearing(course: Course, *elsewhere: list[str]) -> object:
    """All that a judgement rests on. Open challenges are no part of it, so a flood of them delays nobody."""
    return course.name, course.owner, course.latest, course.accepted, course.consented, course.withdrawn, elsewhere
