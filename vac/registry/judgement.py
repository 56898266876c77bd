"""A submission against its name: who may add to the entry, what supersedes, and what goes on the public record."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from vac.registry.entries import Course
from vac.registry.events import Succession
from vac.registry.names import folded, given_name
from vac.registry.policy import Policy
from vac.registry.rulings import Ruling, refusal, rule
from vac.registry.succession import Comparison
from vac_verifier.report import Refusal, Report
from vac_verifier.values import quote

_SUBJECT = "claim.subject.entry"


def needs_comparing(course: Course, report: Report, ruling: Ruling, *, as_signed: bool) -> bool:
    """A stranger or a damaged copy is turned away without the cost of reading the standing bundle."""
    is_whole = bool(report) or (as_signed and report.method is not None)
    is_own = course.owner is None or course.owner in ruling.trusted_keys
    return course.standing is not None and is_whole and is_own and report.bundle != course.standing.bundle


@dataclass(frozen=True, kw_only=True)
class Judgement:
    policy: Policy
    report: Report
    by_policy: Ruling
    as_signed: bool
    course: Course
    comparison: Comparison | None
    held_elsewhere: list[str]
    """Other entries that accepted this bundle, and never the one that stands here."""
    invalidated_as: list[str]
    """Other entries that accepted this bundle, and are invalidated."""

    @cached_property
    def ruling(self) -> Ruling:
        own = [*self._of_name(), *self._of_replay(), *self._of_succession()] if self.report.format else []
        return rule([*self.by_policy.refusals, *own], self.by_policy.trusted_keys, self.by_policy.signer)

    @property
    def owner(self) -> str | None:
        """A name that was first accepted unsigned goes to no later signer: that could be anyone."""
        is_first = self.course.owner is None and self.course.standing is None and self.ruling
        return self.by_policy.trusted_keys[0] if is_first and self.by_policy.trusted_keys else self.course.owner

    @property
    def succession(self) -> Succession | None:
        if self.comparison is None:
            return None
        succession = self.comparison.succession
        consent = "operator" if self._has_consent else "policy" if succession.method_changed and self.ruling else None
        return succession.model_copy(update={"consent": consent})

    @property
    def on_record(self) -> bool:
        """Short of acceptance, only what the name's key must have meant for this entry, and only once."""
        course, comparison = self.course, self.comparison
        if self.ruling or course.standing is None or self.report.bundle in course.accepted:
            return bool(self.ruling) and self.report.bundle not in course.accepted
        if course.owner is None:
            return self.policy.allow_unsigned
        if comparison is None or not self.as_signed or comparison.older_probes or self.report.bundle in course.seen:
            return False
        if self._given_name is None:
            return comparison.succession.keeps_every_row and not (self.held_elsewhere or self._must_name_entry)
        has_newer_rows = any(rows.added for rows in comparison.succession.sources.values())
        return self._names_this_entry and (comparison.succession.keeps_every_row or has_newer_rows)

    @property
    def _given_name(self) -> str | None:
        return given_name(self.report)

    @property
    def _names_this_entry(self) -> bool:
        return self._given_name is not None and folded(self._given_name) == folded(self.course.name)

    @property
    def _must_name_entry(self) -> bool:
        """Once a publisher names the entry, none of its other bundles can be passed off as the next one."""
        return self.policy.require_entry_name or bool(self.comparison and self.comparison.earlier_names_entry)

    @property
    def _has_consent(self) -> bool:
        return self.report.bundle in self.course.consented

    def _of_name(self) -> Iterator[Refusal]:
        course, keys = self.course, self.by_policy.trusted_keys
        if course.owner is not None:
            if course.owner not in self.report.signatures:
                yield refusal("name-other-key", "owner", f"The name belongs to the key {course.owner}.")
            elif keys and course.owner not in keys:
                yield refusal("name-other-key", "owner", f"The policy no longer trusts the name's key {course.owner}.")
        elif course.standing is not None and not self.policy.allow_unsigned:
            yield refusal("name-without-key", "owner", "The name was accepted unsigned, so no key is known to be its.")
        elif course.standing is None and len(keys) > 1:
            message = f"It is signed by {' and '.join(keys)}. Anyone can add a signature, so none gets the name."
            yield refusal("name-several-keys", "owner", message)
        if self._given_name is not None and not self._names_this_entry:
            yield refusal("name-other-entry", _SUBJECT, f"The bundle is for the entry {quote(self._given_name)}.")
        elif self._given_name is None and self.report and self._must_name_entry:
            yield refusal("name-not-given", _SUBJECT, "A bundle for this entry has to say which entry it is for.")

    def _of_replay(self) -> Iterator[Refusal]:
        standing = self.course.standing
        if standing is not None and self.report.bundle in self.course.accepted:
            fate = self.course.withdrawn if self.report.bundle == standing.bundle else "superseded"
            if fate:
                yield refusal("entry-replayed", "bundle", f"This bundle stood here before, and was {fate}.")
        if self.invalidated_as and not self._has_consent and self.report.bundle not in self.course.accepted:
            message = f"This bundle was accepted as {quote(self.invalidated_as[0])}, and that entry is invalidated."
            yield refusal("entry-invalidated-elsewhere", "consent", message)
        for name in self.comparison.older_probes if self.comparison and not self._has_consent else ():
            yield refusal("entry-older-probe", f"assumptions.{name}", "The standing bundle has a later probe.")

    def _of_succession(self) -> Iterator[Refusal]:
        if self.comparison is None:
            return
        succession, is_invalidated = self.comparison.succession, self.course.withdrawn == "invalidated"
        yield from self.comparison.over_budget
        # Under one method no consent lets a row go, unless the rows were found to be false.
        if not (succession.method_changed or is_invalidated):
            yield from self.comparison.rewritten
        if self._has_consent or self.report.bundle in self.course.accepted:
            return
        changes = " ".join(succession.described())
        if succession.method_changed:
            hides_rows = not succession.keeps_every_row or succession.excluded_after > succession.excluded_before
            if hides_rows or not self.policy.allow_method_change:
                yield refusal("entry-method", "consent", changes)
        elif succession.incomparable and self.report:
            yield refusal("entry-incomparable", "consent", changes)
        if is_invalidated:
            yield refusal("entry-invalidated", "consent", f"The entry was invalidated. {changes}")
        if self.held_elsewhere and not self._names_this_entry:
            message = (
                f"This bundle was accepted as {quote(self.held_elsewhere[0])}, and may not be meant for this entry."
            )
            yield refusal("entry-held-elsewhere", "consent", message)
