"""A policy alone, on reports: each demand beside a twin that meets it."""

import hashlib
import re
import tarfile

import pytest
from registry_support import FAR_FUTURE, METHOD, OTHER_METHOD, PROBED, answer, runs, set_policy

import vac
from support import ROOT
from vac.registry.rulings import KINDS, SITES

ACCEPTED = ("accepted",)
ROSTER = "model\nm\nn\n"
ROSTERED = METHOD.replace(
    'key = ["model", "t"]', 'key = ["model", "t"]\nroster = { of = "models", on = ["model"] }\nabsent = "Down."'
)
ROSTERED += '[sources.models]\nfiles = "models.csv"\nkey = ["model"]\ncolumns = { model = "text" }\n'


def decide(toml, bundle, **options):
    return vac.Policy.parse(toml.encode()).decide(vac.verify(bundle), **options)


def test_the_default_takes_any_signed_bundle_and_no_other(owner, keyless):
    ruling = decide("", owner.bundle(1))
    assert (answer(ruling), ruling.trusted_keys, ruling.signer, ruling.retry) == (
        ACCEPTED,
        [owner.fingerprint],
        None,
        None,
    )
    ruling = decide("", unsigned := keyless.bundle(1))
    assert not ruling
    assert (answer(ruling), ruling.retry, ruling.waits_for) == (
        ("refused", "signer-unknown"),
        "after-change",
        ["vac.sig.json"],
    )
    assert decide("allow_unsigned = true", unsigned)


def test_signers_are_judged_from_the_reports_keys(owner, stranger):
    toml = f"signers = ['lab valid-before=\"29000101Z\" {owner.public}']"
    ruling = decide(toml, stranger.cosigned(bundle := owner.bundle(1)))
    assert (answer(ruling), ruling.trusted_keys, ruling.signer) == (ACCEPTED, [owner.fingerprint], "lab")
    for refused in (
        decide(toml, stranger.bundle(1)),
        decide(toml, bundle, at=FAR_FUTURE),
        decide("signers = []", bundle),
    ):
        assert answer(refused) == ("refused", "signer-unknown")


def test_only_listed_methods(owner):
    toml = f"methods = ['{vac.verify(owner.bundle(1)).method}']"
    assert decide(toml, owner.bundle(2))
    assert answer(decide(toml, owner.bundle(2, OTHER_METHOD))) == ("refused", "method-changed")


@pytest.mark.parametrize(
    ("bounds", "holds"),
    [
        ("floor.min = 0.5", True),
        ("floor.max = 0.5", True),
        ("floor.min = 0.51", False),
        ("floor.max = 0.49", False),
        ("other.min = 0", False),
    ],
)
def test_bounds_on_pinned_values(owner, bounds, holds):
    assert answer(decide(f"[values]\n{bounds}", owner.bundle(1))) == (
        ACCEPTED if holds else ("refused", "value-out-of-bounds")
    )


def test_an_outage_is_pending_and_the_share_is_exact(owner):
    bundle = owner.bundle(runs(7) + runs([7, 8, 9], answered=0))
    assert decide("max_excluded_share = 0.3", bundle)
    ruling = decide("max_excluded_share = 0.29", bundle)
    assert (answer(ruling), ruling.waits_for) == (("pending", "too-much-excluded"), ["tables.board"])
    assert "3 of 10" in ruling.refusals[0].message


def test_the_absent_share(owner):
    bundle = owner.bundle(1, ROSTERED, files={"models.csv": ROSTER})
    assert decide("max_absent_share = 0.5", bundle)
    assert answer(decide("max_absent_share = 0.4", bundle)) == ("pending", "too-much-absent")


def test_a_required_roster_must_be_the_one_that_is_read(owner):
    toml = f"files.'models.csv' = {{ sha256 = '{hashlib.sha256(ROSTER.encode()).hexdigest()}', source = 'models' }}"
    assert decide(toml, honest := owner.bundle(1, ROSTERED, files={"models.csv": ROSTER}))
    assert answer(decide(toml, owner.bundle(1))) == ("pending", "missing-file")
    shortened = owner.bundle(1, ROSTERED, files={"models.csv": "model\nm\n"})
    recipe = 'attachments = ["models.csv"]\n' + ROSTERED.replace('"models.csv"', '"mine.csv"')
    bypassed = owner.bundle(1, recipe, files={"models.csv": ROSTER, "mine.csv": "model\nm\n"})
    assert vac.verify(bypassed).method == vac.verify(honest).method
    for bundle in (shortened, bypassed):
        assert answer(decide(toml, bundle)) == ("refused", "required-file-differs")


@pytest.mark.parametrize(
    ("word", "method"),
    [
        ("unbound", METHOD + '[assumptions.fair]\nstatement = "Fair."\nunbound = "A judgement."\n'),
        ("keyless", METHOD.replace('key = ["model", "t"]', "key = []")),
    ],
)
def test_gaps_can_be_forbidden(owner, word, method):
    assert decide("", bundle := owner.bundle(1, method))
    assert answer(decide(f"allow_{word} = false", bundle)) == ("refused", f"{word}-not-allowed")
    assert decide(f"allow_{word} = false", owner.bundle(1))


def test_kinds_give_the_status_and_the_gravest_wins(owner):
    bundle, policy = (
        owner.bundle(2, PROBED),
        vac.Policy(methods=[vac.verify(owner.bundle(1, PROBED)).method], values={"floor": {"min": 0.5}}),
    )

    def outcome(path, at=None):
        ruling = policy.decide(vac.verify(path, at=at), at=at)
        return (*answer(ruling), ruling.retry, *ruling.waits_for)

    assert outcome(bundle) == ("accepted", None)
    assert outcome(bundle, FAR_FUTURE) == ("pending", "assumption-expired", "may-help", "assumptions.frozen")
    for path in ("evidence/runs.jsonl", "vac.json"):
        assert outcome(owner.without(bundle, path)) == ("pending", "missing-file", "after-change", path)
    damaged = owner.altered(bundle, {"evidence/runs.jsonl": "{}"})
    assert outcome(damaged, FAR_FUTURE) == ("refused", "assumption-expired", "digest-mismatch", "cannot-help")


def test_a_report_made_earlier_expires_too(owner):
    bundle = owner.bundle(1, PROBED)
    assert answer(decide("", bundle, at=FAR_FUTURE)) == ("pending", "assumption-expired")
    assert answer(decide("", bundle, at="2001-01-01")) == ("pending", "probe-missing")


def test_no_verdict_is_never_an_acceptance():
    for report in (vac.NotRun(error="The disk failed."), vac.Report(verdict="refused")):
        ruling = vac.Policy(allow_unsigned=True).decide(report)
        assert (answer(ruling), ruling.retry) == (("pending", "not-run"), "may-help")


def test_older_formats_only_when_allowed_and_never_past_a_demand(registry, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/vac0")
    from builders import certlab  # noqa: PLC0415

    with tarfile.open(tar := tmp_path / "old.tar", "w") as archive:
        archive.add(folder := certlab().write(tmp_path / "old"), "old")
    allowed = "allow_unsigned = true\nallow_vac0 = true\n"
    for toml in ("allow_unsigned = true", allowed + "max_excluded_share = 1.0"):
        assert answer(decide(toml, folder)) == ("refused", "format-not-allowed")
    set_policy(registry, allowed)
    assert registry.submit(tar, "old")
    assert registry.site(tmp_path / "site") == []
    assert vac.verify(tmp_path / "site/entries/old/bundle.zip")
    assert answer(registry.submit(certlab("0.2").write(tmp_path / "newer"), "old")) == ("pending", "consent-missing")


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ("alow_unsigned = true", "Did you mean `allow_unsigned`?"),
        ("allow_unsigned = 'no'", "allow_unsigned: Input should be a valid boolean"),
        ("methods = ['abc']", "methods.0"),
        ("max_absent_share = 5", "max_absent_share"),
        ("values.floor = { min = 1, max = 0 }", "`min` is above `max`"),
        ("values.floor.min = nan", "values.floor.min"),
        ("budget.row = 1", "Did you mean `rows`?"),
        ("budget.rows = true", "whole number"),
        ("signers = ['nobody']", "signers:1"),
        ("signers = []\nallow_unsigned = true", "means nothing"),
        ("= 1", "not valid TOML"),
    ],
)
def test_a_bad_policy_is_an_error_and_makes_no_registry(tmp_path, toml, complaint):
    (tmp_path / "policy.toml").write_text(toml)
    with pytest.raises(vac.VacError, match=re.escape(complaint)):
        vac.Registry.init(tmp_path / "registry", tmp_path / "policy.toml")
    assert not (tmp_path / "registry").exists()


def test_a_policy_object_is_written_as_it_is_read(owner, tmp_path):
    policy = vac.Policy(
        signers=[f'a namespaces="vac" {owner.public}'],
        values={"floor": {"min": 1e-7}},
        files={"a b.csv": {"sha256": "0" * 64}},
        budget=vac.Budget(rows=5),
        title='"Ü"\n\x7f😀',
    )
    assert vac.Registry.init(tmp_path / "registry", policy).policy == policy


def test_every_code_of_the_registry_is_documented():
    docs = (ROOT / "docs/registry.md").read_text(encoding="utf-8")
    assert [code for code, _ in SITES.values() if code not in KINDS or f"`{code}`" not in docs] == []
