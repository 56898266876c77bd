"""The registry's own refusals, and what any list of refusals amounts to."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from vac_verifier.report import Kind, Model, Refusal
from vac_verifier.sites import KINDS as CORE_KINDS

Status = Literal["accepted", "pending", "refused"]
Retry = Literal["may-help", "cannot-help", "after-change"]

_OWN_CODES: dict[Kind, str] = {
    "incomplete": "too-much-excluded too-much-absent owner-undecided consent-missing",
    "stale": "not-run",
    "untrusted": "format-not-allowed value-out-of-bounds required-file-differs unbound-not-allowed keyless-not-allowed "
    "name-taken name-mismatch bundle-replayed",
}
KINDS: dict[str, Kind] = CORE_KINDS | {code: kind for kind, codes in _OWN_CODES.items() for code in codes.split()}

_CONSENT = "Ask the operator to run `vac registry consent` for this bundle id, then submit it again."
_HAND_OVER = "ask the operator to run `vac registry hand-over`"
_RAISE_IT = "Make the bundle smaller, or ask the operator to raise that limit in the policy's `budget`."
_NAME_IT = 'Set `subject.entry = "NAME"` under `[claim]`, and bundle again.'

SITES: dict[str, tuple[str, str]] = {
    "policy-not-run": ("not-run", "Try again. This says nothing about the bundle."),
    "policy-format": ("format-not-allowed", "Submit a vac-bundle/1 bundle."),
    "policy-unmeasured": ("format-not-allowed", "Submit a vac-bundle/1 bundle."),
    "policy-unsigned": ("signer-unknown", "Sign it with `vac sign BUNDLE --key KEY`, and submit it again."),
    "policy-method": ("method-changed", "Bundle with the board's own recipe."),
    "policy-value": ("value-out-of-bounds", "Pin a value within the bounds under `[values]`, and bundle again."),
    "policy-excluded": ("too-much-excluded", "Add runs that count, and bundle again."),
    "policy-absent": ("too-much-absent", "Add the absent rows, and bundle again."),
    "policy-file-lacking": ("missing-file", "Get the file from the operator, and bundle again."),
    "policy-file-digest": ("required-file-differs", "Get the file from the operator, and bundle again."),
    "policy-file-unread": ("required-file-differs", "Give just that path as the source's `files`, and bundle again."),
    "policy-unbound": ("unbound-not-allowed", "Give the assumption a `probe`."),
    "policy-keyless": ("keyless-not-allowed", "Give the source a `key`."),
    "probe-lapsed": ("assumption-expired", "Run `vac probe`, bundle again, and submit that."),
    "probe-postdated": ("probe-missing", "Check both clocks. If the publisher's was wrong, probe and bundle again."),
    "name-other-key": ("name-taken", f"Sign with that key, choose another name, or {_HAND_OVER}."),
    "name-several-keys": ("owner-undecided", f"Submit it with one signature, or {_HAND_OVER} for one of the keys."),
    "name-without-key": ("owner-undecided", f"To give it your key, {_HAND_OVER}."),
    "name-other-entry": ("name-mismatch", "Submit it under the name that it gives."),
    "name-not-given": ("name-mismatch", _NAME_IT),
    "entry-replayed": ("bundle-replayed", "Submit a newer bundle."),
    "entry-older-probe": ("bundle-replayed", "Run `vac probe`, bundle again, and submit that."),
    "entry-method": ("method-changed", _CONSENT),
    "entry-incomparable": ("consent-missing", _CONSENT),
    "entry-invalidated": ("consent-missing", _CONSENT),
    "entry-invalidated-elsewhere": ("consent-missing", _CONSENT),
    "entry-held-elsewhere": ("consent-missing", f"{_NAME_IT} Or: {_CONSENT}"),
}


class Ruling(Model):
    """What a policy makes of a report. True only if it is accepted."""

    status: Status
    refusals: list[Refusal] = []
    retry: Retry | None = Field(default=None, description="Whether trying again can help. Null if accepted.")
    waits_for: list[str] = Field(default=[], description="What has to change or be renewed first.")
    trusted_keys: list[str] = Field(default=[], description="The keys that signed, and that the policy trusts.")
    signer: str | None = Field(default=None, description="Whom the policy's list of signers names.")

    def __bool__(self) -> bool:
        return self.status == "accepted"


def refusal(site: str, where: str, message: str) -> Refusal:
    code, hint = SITES[site]
    return Refusal(
        code=code, kind=KINDS[code], obligation="REGISTRY", site=site, where=where, message=message, hint=hint
    )


def rule(refusals: Sequence[Refusal], keys: Sequence[str] = (), signer: str | None = None) -> Ruling:
    """The gravest refusal decides."""
    kinds = {each.kind for each in refusals}
    status: Status = "refused" if kinds - {"incomplete", "stale"} else "pending" if kinds else "accepted"
    retry: Retry | None = None
    if any(map(_is_final, refusals)):
        retry = "cannot-help"
    elif kinds:
        retry = "may-help" if kinds == {"stale"} else "after-change"
    awaited = ("policy.budget" if _is_over_budget(each) else each.where for each in refusals)
    waits_for = [] if retry == "cannot-help" else [*dict.fromkeys(awaited)]
    told = [each.model_copy(update={"hint": _RAISE_IT}) if _is_over_budget(each) else each for each in refusals]
    return Ruling(status=status, refusals=told, retry=retry, waits_for=waits_for, trusted_keys=[*keys], signer=signer)


def _is_over_budget(each: Refusal) -> bool:
    return each.site.startswith("limit-")


def _is_final(each: Refusal) -> bool:
    return (each.kind in ("contradicted", "malformed") and not _is_over_budget(each)) or each.code == "bundle-replayed"
