"""One entry of `results.checks`, and the steps that the profiles have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vac.vac0.files import Files
from vac.vac0.manifest import Manifest
from vac.vac0.sites import Reason
from vac.vac0.values import Object, difference, equal, is_id, is_one_of, listing, show
from vac_verifier.refusals import Findings
from vac_verifier.values import shorten

Quantities = Mapping[str, float]
_WEIGHTS = {"none": 0, "low": 1, "med": 2, "high": 4, "critical": 8}


class Excuse(NamedTuple):
    """What the quantities would be under a rule that the bundle does not publish, and the diagnosis."""

    quantities: Quantities
    diagnosis: str


@dataclass
class Outcome:
    """What a check computed."""

    quantities: Quantities
    tables: dict[str, list[Object]] = field(default_factory=dict)
    pooled: list[tuple[str, float]] = field(default_factory=list)
    """Further values that the summary may quote. One name can have several."""
    alternatives: Quantities = field(default_factory=dict)
    """A second value that is just as right."""
    excuse: Excuse | None = None


@dataclass
class Check:
    spec: Object
    where: str
    manifest: Manifest
    files: Files
    findings: Findings
    stamps_read: set[str]

    def refuse(self, site: str, where: str, message: str, hint: str = "") -> None:
        self.findings.record(Reason(site, where, message, hint))

    def leave_unverified(self, note: str) -> None:
        self.findings.not_verified.append(note)

    def document(self, reference: str) -> Object:
        path = self.spec[reference]
        return as_required_object(self.files.json(path), path)

    def load_all(self, *loaders: Callable[[], Any]) -> list[Any]:
        """Report every file that cannot be loaded, and only then stop."""
        loaded, failures = [], []
        for load in loaders:
            try:
                loaded.append(load())
            except Reason as reason:
                failures.append(reason)
        for failure in failures[:-1]:
            self.findings.record(failure)
        if failures:
            raise failures[-1]
        return loaded

    def rows(self, value: Any, where: str) -> list[Object]:
        if not isinstance(value, list):
            raise wrong_shape(where, "an array of objects", value)
        self.files.meter.charge("rows", len(value), where)
        for at, row in enumerate(value):
            if not isinstance(row, dict):
                raise wrong_shape(f"{where}[{at}]", "an object", row)
        return value

    def compare(
        self, site: str, where: str, declared: Object, derived: Mapping[str, Any], source: str = "the rows give"
    ) -> None:
        for name, value in derived.items():
            if not equal(declared.get(name), value):
                self.refuse(site, f"{where} {shorten(name)}", difference(declared.get(name), value, source))

    def refuse_other_keys(self, site: str, where: str, declared: Object, known: Any) -> None:
        if others := sorted(declared.keys() - known):
            self.refuse(site, where, f"It has keys that nothing derives: {listing(others)}.")

    def expect(self, outcome: Outcome) -> None:
        expected, where = self.spec.get("expect"), f"{self.where}.expect"
        if not (isinstance(expected, dict) and expected):
            self.refuse("vac0-expect-shape", where, f"It must be a non-empty object, but is {show(expected)}.")
            return
        for name, declared in sorted(expected.items()):
            place, derived = f"{where}.{shorten(name)}", outcome.quantities.get(name)
            if derived is None:
                self.refuse("vac0-expect-name", place, "The check computes no quantity of this name.")
            elif equal(declared, derived) or equal(declared, outcome.alternatives.get(name, derived)):
                continue
            elif outcome.excuse and equal(declared, outcome.excuse.quantities[name]):
                self.refuse("vac0-floor-expect", place, difference(declared, derived), outcome.excuse.diagnosis)
            else:
                self.refuse("vac0-expect-value", place, difference(declared, derived))

    def stamp(self, key: str, found: Any, where: str) -> None:
        """`protocol.hashes` must have the key, with the value that was found."""
        self.stamps_read.add(key)
        self._stamp(f"protocol.hashes.{shorten(key)}", self.manifest.hashes.get(key), found, where)

    def optional_stamp(self, key: str, document: Object, path: str) -> None:
        if key in self.manifest.hashes:
            self.stamp(key, document.get(key), f"{path} {key}")
        else:
            self.leave_unverified(f"`protocol.hashes` has no `{key}`, so that stamp of {path} is tied to nothing.")

    def commit_stamp(self, key: str, document: Object, path: str) -> None:
        if self.manifest.commit:
            self._stamp("protocol.issuer_commit", self.manifest.commit, document.get(key), f"{path} {key}")

    def _stamp(self, member: str, declared: Any, found: Any, where: str) -> None:
        if found is None or not equal(declared, found):
            self.refuse("vac0-stamp", where, f"It is {show(found)}, and `{member}` is {show(declared)}.")


def wrong_shape(where: str, wanted: str, value: Any) -> Reason:
    return Reason("vac0-shape", where, f"It must be {wanted}, but is {show(value)}.")


def as_required_object(value: Any, where: str) -> Object:
    if not isinstance(value, dict):
        raise wrong_shape(where, "an object", value)
    return value


def require(row: Object, keys: tuple[str, ...], where: str, wanted: str, holds: Callable[[Any], bool]) -> None:
    for key in keys:
        if not holds(row.get(key)):
            raise wrong_shape(f"{where} {key}", wanted, row.get(key))


def require_flags(row: Object, keys: tuple[str, ...], where: str) -> None:
    require(row, keys, where, "true or false", lambda value: isinstance(value, bool))


def require_ids(row: Object, keys: tuple[str, ...], where: str) -> None:
    require(row, keys, where, "text, null or a number below 2^53", is_id)


def require_label(row: Object, key: str, labels: tuple[str, ...], where: str) -> str:
    if not is_one_of(label := row.get(key), labels):
        raise wrong_shape(f"{where} {key}", f"one of {', '.join(labels)}", label)
    return label


def require_some(amount: int, where: str, what: str) -> None:
    if not amount:
        raise Reason("vac0-denominator", where, f"There is no {what}, so a score would be 0 out of 0.")


def severity_weight(row: Object, where: str) -> int:
    return _WEIGHTS[require_label(row, "severity", tuple(_WEIGHTS), where)]
