"""What an operator demands of every entry."""

import tomllib
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from vac.api import StrPath
from vac.batch import NotRun
from vac.clock import nanoseconds
from vac.errors import VacError, system_errors
from vac.registry.expiry import untimely_probes
from vac.registry.rulings import Ruling, refusal, rule
from vac.signing.allowed_signers import parse_signers
from vac.terminal.tables import DECIMAL
from vac_verifier.budget import Budget
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.manifest import FORMAT
from vac_verifier.bundle.paths import EVIDENCE, MANIFEST, SIGNATURES
from vac_verifier.checks.signature import name_signer
from vac_verifier.refusals import Findings, did_you_mean
from vac_verifier.report import Model, Refusal, Report, Scalar
from vac_verifier.values import exact, plain, shorten

Id = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
Share = Annotated[float, Field(ge=0, le=1)]


def _known_keys(given: Any, known: list[str]) -> Any:
    for key in given.keys() - set(known) if isinstance(given, dict) else ():
        raise ValueError(f"there is no key `{key}`. {did_you_mean(str(key), known)}")
    return given


class _Settings(Model):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _no_unknown_keys(cls, given: Any) -> Any:
        return _known_keys(given, [*cls.model_fields])


class Bounds(_Settings):
    """On a pinned number, or on each of a list of them. Both ends are allowed."""

    min: int | float | None = None
    max: int | float | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")
        return self

    def admit(self, value: Scalar) -> bool:
        if not DECIMAL.fullmatch(plain(value)):
            return False
        number = exact(Decimal(plain(value)))
        return (self.min is None or number >= exact(self.min)) and (self.max is None or number <= exact(self.max))

    def __str__(self) -> str:
        ends = {"at least": self.min, "at most": self.max}
        return " and ".join(f"{words} {end}" for words, end in ends.items() if end is not None) or "a number"


class RequiredFile(_Settings):
    """A file that every bundle pins. With `source`, that source reads all of it, and no file that is not required."""

    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    source: str | None = None


class Policy(_Settings):
    """What a bundle must meet, beyond being verified. docs/registry.md describes each key."""

    allow_unsigned: bool = False
    signers: list[str] | None = None
    methods: list[Id] | None = None
    allow_method_change: bool = False
    require_entry_name: bool = False
    values: dict[str, Bounds] = {}
    max_excluded_share: Share | None = None
    max_absent_share: Share | None = None
    files: dict[str, RequiredFile] = {}
    allow_unbound: bool = True
    allow_keyless: bool = True
    allow_vac0: bool = False
    budget: Budget = Budget()
    title: str = "Registry"
    boards: dict[Id, str] = {}

    @field_validator("budget", mode="before")
    @classmethod
    def _limits(cls, given: Any) -> Any:
        limits = _known_keys(given, [field.name for field in fields(Budget)])
        if isinstance(limits, dict) and not all(type(limit) is int and limit >= 0 for limit in limits.values()):
            raise ValueError("each limit is a whole number")
        return Budget(**limits) if isinstance(limits, dict) else limits

    @model_validator(mode="after")
    def _signers_can_be_read(self) -> Self:
        if self.signers is not None and self.allow_unsigned:
            raise ValueError("`signers` means nothing beside `allow_unsigned`: anyone could leave a signature off")
        try:
            parse_signers("\n".join(self.signers or []), "signers", 0)
        except VacError as error:
            raise ValueError(str(error).removesuffix(".")) from error
        return self

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a TOML file. Raises VacError if it is no policy."""
        with system_errors():
            return cls.parse(Path(path).read_bytes(), str(path))

    @classmethod
    def parse(cls, toml: bytes, where: str = "The policy") -> Self:
        try:
            return cls.model_validate(tomllib.loads(toml.decode("utf-8-sig")))
        except ValidationError as error:
            fault = error.errors()[0]
            place = "".join(f"{step}." for step in fault["loc"] if step not in ("int", "[key]")).rstrip(".")
            message = fault["msg"].removeprefix("Value error, ").removesuffix(".")
            raise VacError(f"{': '.join(filter(None, [where, place, message]))}.") from error
        except (ValueError, RecursionError) as error:
            raise VacError(f"{where} is not valid TOML in UTF-8: {error}.") from error

    def decide(self, report: Report, *, at: datetime | str | None = None) -> Ruling:
        """Judge one report, as of now or `at`. Make it with `vac.verify(path, budget=policy.budget)`.

        Names and history are the caller's: compare `Ruling.trusted_keys` with the name's key, and verify `since`.
        """
        if isinstance(report, NotRun) or not (report or report.refusals):
            return rule([refusal("policy-not-run", "verification", getattr(report, "error", "It gave no reason."))])
        now = nanoseconds(at)
        refusals, keys, signer = [*report.refusals, *untimely_probes(report, now)], report.signatures, None
        # With no manifest there is nothing to hold to the policy, and a forgotten file must stay pending.
        if report.format is None:
            return rule(refusals)
        if self.signers is not None:
            listed, findings = parse_signers("\n".join(self.signers), "signers", now), Findings(1)
            signer = name_signer(keys, listed, findings)
            keys = [key for key in keys if any(each.fingerprint == key and not each.objection for each in listed)]
            refusals += [refused.refusal for refused in findings.refused.values()]
        elif not (keys or self.allow_unsigned):
            refusals.append(refusal("policy-unsigned", SIGNATURES, "The policy takes signed bundles only."))
        if report.format == FORMAT:
            refusals += [*self._method(report), *self._values(report), *self._shares(report), *self._gaps(report)]
        else:
            refusals += self._older_format(report)
        return rule([*refusals, *self._files(report)], keys, signer)

    def _older_format(self, report: Report) -> Iterator[Refusal]:
        if not self.allow_vac0:
            yield refusal("policy-format", MANIFEST, f"The policy does not take the format {report.format}.")
            return
        demands = {
            "methods": self.methods is not None,
            "values": bool(self.values),
            "max_excluded_share": self.max_excluded_share is not None,
            "max_absent_share": self.max_absent_share is not None,
            "allow_keyless": not self.allow_keyless,
            "allow_unbound": not self.allow_unbound,
            "files": any(file.source for file in self.files.values()),
        }
        for key in filter(demands.get, demands):
            yield refusal("policy-unmeasured", f"policy.{key}", f"A {report.format} bundle cannot show that it holds.")

    def _method(self, report: Report) -> Iterator[Refusal]:
        if self.methods is not None and report.method not in self.methods and (report or report.method):
            allowed = shorten(", ".join(self.methods), 800) or "none"
            yield refusal("policy-method", "method", f"The method id is {report.method}. The policy allows {allowed}.")

    def _values(self, report: Report) -> Iterator[Refusal]:
        for name, bounds in self.values.items():
            value = report.values.get(name)
            items = value if isinstance(value, list) and value else [None if isinstance(value, list) else value]
            if (report or name in report.values) and not all(map(bounds.admit, items)):
                found = shorten(", ".join(map(plain, items))) if name in report.values else "not pinned"
                yield refusal("policy-value", f"values.{name}", f"It is {found}, and must be {bounds}.")

    def _shares(self, report: Report) -> Iterator[Refusal]:
        tables, sources = report.ledger.tables.items(), report.ledger.sources.items()
        excluded = [(f"tables.{name}", table.excluded, table.observed) for name, table in tables]
        absent = [(f"sources.{name}", source.absent, source.rows + source.absent) for name, source in sources]
        for word, most, counts in (
            ("excluded", self.max_excluded_share, excluded),
            ("absent", self.max_absent_share, absent),
        ):
            for where, part, whole in counts:
                if most is not None and part > exact(most) * whole:
                    message = f"{part:,} of {whole:,} rows are {word}. The policy allows a share of {most}."
                    yield refusal(f"policy-{word}", where, message)

    def _gaps(self, report: Report) -> Iterator[Refusal]:
        for each in report.assumptions:
            if each.status == "unbound" and not self.allow_unbound:
                yield refusal("policy-unbound", f"assumptions.{each.name}", "The policy takes no unbound assumption.")
        for name in [] if self.allow_keyless else report.keyless_sources:
            yield refusal("policy-keyless", f"sources.{name}", "The policy takes no source without a key.")

    def _files(self, report: Report) -> Iterator[Refusal]:
        prefix = EVIDENCE if report.format == FORMAT else ""
        pinned = {artifact.path.removeprefix(prefix): artifact.sha256 for artifact in report.artifacts}
        for path, required in self.files.items():
            if path not in pinned:
                yield refusal("policy-file-lacking", path, f"The policy requires it, with SHA-256 {required.sha256}.")
            elif pinned[path] != required.sha256:
                yield refusal("policy-file-digest", path, f"Its SHA-256 is {pinned[path]}, not {required.sha256}.")
            elif required.source and report and not self._is_read(path, required.source, report):
                message = f"The source `{required.source}` must read all of it, and no file that is not required."
                yield refusal("policy-file-unread", path, message)

    def _is_read(self, path: str, source: str, report: Report) -> bool:
        """The method id leaves out which files a source reads, so a roster could be pinned and another one used."""
        patterns = report.source_files.get(source, [])
        own = {each for each, required in self.files.items() if required.source == source}
        return (
            path in patterns
            and all(pattern in own and Glob(pattern, source).literal for pattern in patterns)
            and not report.ledger.sources[source].passed_over
        )
