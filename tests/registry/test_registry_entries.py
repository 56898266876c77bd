"""Who may add to a name, what supersedes, and what strangers cannot do with public bundles."""

from datetime import UTC, datetime, timedelta

import pytest
from registry_support import FAR_FUTURE, METHOD, OTHER_METHOD, PROBED, answer, id_of, runs, set_policy

import vac
from support import CLAIM

REWORDED = CLAIM.replace("A claim.", "The same claim.")


def public(registry, name="acme"):
    record = registry.show(name)
    return record.entry, record.history


def test_the_first_key_gets_the_name_until_it_is_handed_over(registry, owner, stranger):
    assert registry.submit(owner.bundle(1), "acme").owner == owner.fingerprint
    theirs = stranger.bundle(2)
    for spelling in ("acme", "ACME", "ａｃｍｅ", "acme\ufe0f"):
        assert answer(registry.submit(theirs, spelling)) == ("refused", "name-taken")
    registry.hand_over("Acme", stranger.public, "The lab changed its key.")
    assert registry.submit(theirs, "ACME")
    assert answer(registry.submit(owner.bundle(3), "acme")) == ("refused", "name-taken")
    assert [(each.name, each.owner) for each in registry.entries()] == [("acme", stranger.fingerprint)]


def test_a_submission_that_is_not_accepted_takes_no_name(registry, owner, stranger):
    assert not registry.submit(stranger.without(stranger.bundle(1), "evidence/runs.jsonl"), "acme")
    assert [(each.status, each.bundle, each.owner) for each in registry.entries()] == [("pending", None, None)]
    assert registry.submit(owner.bundle(1), "acme")
    assert len(registry.show("acme").history) == 1


def test_an_added_signature_wins_nothing(registry, owner, stranger):
    first = stranger.cosigned(owner.bundle(1))
    assert answer(registry.submit(first, "acme")) == ("pending", "owner-undecided")
    registry.hand_over("acme", owner.fingerprint, "It is theirs.")
    assert registry.submit(first, "acme")
    assert registry.submit(stranger.cosigned(owner.bundle(2)), "acme").owner == owner.fingerprint
    assert answer(registry.submit(stranger.bundle(3), "acme")) == ("refused", "name-taken")


def test_a_key_struck_from_the_policy_cannot_ride_on_a_trusted_one(registry, owner, stranger):
    assert registry.submit(owner.bundle(1), "acme")
    both = stranger.cosigned(owner.bundle(2))
    set_policy(registry, f"signers = ['b {stranger.public}']")
    assert answer(registry.submit(both, "acme")) == ("refused", "name-taken")
    set_policy(registry, f"signers = ['a {owner.public}']")
    assert registry.submit(both, "acme").signer == registry.report("acme").signer == "a"


def test_an_unsigned_name_is_open_and_a_signed_one_is_not(registry, owner, stranger, keyless):
    set_policy(registry, "allow_unsigned = true")
    assert registry.submit(owner.bundle(1), "signed")
    assert answer(registry.submit(keyless.bundle(2), "signed")) == ("refused", "name-taken")
    assert registry.submit(keyless.bundle(1), "open")
    assert registry.submit(stranger.bundle(2), "open").owner is None
    assert registry.submit(keyless.bundle(3), "open")
    assert not registry.submit(keyless.without(keyless.bundle(4), "evidence/runs.jsonl"), "open")
    assert registry.show("open").entry.latest.status == "pending"
    set_policy(registry, "")
    assert answer(registry.submit(stranger.bundle(4), "open")) == ("pending", "owner-undecided")


def test_a_successor_keeps_every_row(registry, owner):
    assert registry.submit(first := owner.bundle(3, entry="acme"), "acme")
    for rows in (runs([0, 2, 3]), runs(4, acc=0.9)):
        decision = registry.submit(owner.bundle(rows, entry="acme"), "acme")
        assert (answer(decision), decision.retry) == (("refused", "history-rewritten"), "cannot-help")
        entry = registry.show("acme").entry
        assert (entry.status, entry.bundle, entry.latest) == ("accepted", id_of(first), decision)
    registry.consent("acme", decision.bundle, "Consent does not reach this far.")
    assert answer(registry.submit(owner.bundle(rows, entry="acme"), "acme")) == ("refused", "history-rewritten")
    decision = registry.submit(owner.bundle(5), "acme")
    assert (answer(decision), decision.on_record) == (("refused", "name-mismatch"), False)
    decision = registry.submit(owner.bundle(5, entry="acme"), "acme")
    assert decision.succession.sources["runs"].model_dump() == {"kept": 3, "added": 2, "backdated": 0, "lost": 0}
    assert registry.show("acme").entry.standing == decision


def test_the_owners_outage_is_on_record_once_and_displaces_nothing(registry, owner):
    set_policy(registry, "max_excluded_share = 0.4")
    assert registry.submit(first := owner.bundle(1), "acme")
    outages = [owner.bundle(runs(1) + runs(range(1, days), answered=0)) for days in (2, 3)]
    decisions = [registry.submit(bundle, "acme") for bundle in (*outages, outages[0])]
    assert [(each.status, each.on_record) for each in decisions] == [
        ("pending", True),
        ("pending", True),
        ("pending", False),
    ]
    (entry,) = registry.entries()
    assert (entry.status, entry.bundle, entry.latest) == ("accepted", id_of(first), decisions[1])
    assert registry.report("acme", decisions[1].bundle).ledger.tables["board"].excluded == 2


def test_nothing_made_from_the_owners_public_bundles_touches_the_record(registry, owner, stranger):
    set_policy(registry, "allow_method_change = true")
    never_submitted, older, standing, upcoming = (owner.bundle(days) for days in (1, 2, 3, 4))
    reworded, superset = owner.bundle(3, claim=REWORDED), owner.bundle(runs(3) + runs(3, model="n"))
    assert all(
        [*(registry.submit(each, "acme") for each in (older, reworded, standing)), registry.submit(superset, "all")]
    )
    before = public(registry)
    attempts = [
        (stranger.without(upcoming, "evidence/runs.jsonl"), ("pending", "missing-file")),
        (stranger.without(upcoming, ".gitattributes"), ("pending", "missing-file")),
        (stranger.altered(upcoming, {"evidence/runs.jsonl": "{}"}), ("refused", "digest-mismatch")),
        (stranger.altered(upcoming, {"evidence/slander": ""}), ("refused", "unlisted-file")),
        (stranger.without(upcoming, "vac.sig.json"), ("refused", "name-taken", "signer-unknown")),
        (stranger.cosigned(stranger.without(upcoming, "vac.sig.json")), ("refused", "name-taken")),
        (stranger.cosigned(standing), ("accepted",)),
        (older, ("refused", "bundle-replayed", "history-rewritten")),
        (reworded, ("refused", "bundle-replayed")),
        (never_submitted, ("refused", "history-rewritten")),
        (owner.bundle(2, entry="acme"), ("refused", "history-rewritten")),
        (owner.bundle(2, OTHER_METHOD), ("refused", "method-changed")),
        (owner.bundle(runs(5, acc=0.1)), ("refused", "history-rewritten")),
        (owner.bundle(4, entry="sibling"), ("refused", "name-mismatch")),
        (superset, ("pending", "consent-missing")),
    ]
    for bundle, expected in attempts:
        assert answer(registry.submit(bundle, "acme")) == expected
        assert public(registry) == before
    assert registry.show("acme").unattributed.bundle == id_of(superset)
    assert len(registry.log("acme")) == 3 + len(attempts)
    assert registry.submit(upcoming, "acme").on_record


def test_a_bundle_that_names_its_entry_cannot_be_registered_ahead_of_its_owner(registry, owner):
    set_policy(registry, "require_entry_name = true")
    bundle = owner.bundle(1, entry="Acme")
    assert answer(registry.submit(bundle, "acme-is-bad")) == ("refused", "name-mismatch")
    assert answer(registry.submit(owner.bundle(1), "acme")) == ("refused", "name-mismatch")
    assert registry.submit(bundle, "acme")


def test_one_series_may_run_under_two_names(registry, owner):
    assert all(registry.submit(bundle, name) for bundle in map(owner.bundle, (1, 2)) for name in "ab")


def test_an_older_probe_cannot_shorten_an_entrys_life(registry, owner):
    def probed(days_ago):
        return owner.bundle(1, PROBED, probed=f"{datetime.now(UTC) - timedelta(days_ago):%Y-%m-%dT%H:%M:%SZ}")

    assert registry.submit(probed(2), "acme")
    before = public(registry)
    assert answer(registry.submit(probed(6), "acme")) == ("refused", "bundle-replayed")
    assert public(registry) == before
    assert registry.submit(probed(1), "acme")


def test_a_method_change_needs_consent_for_that_very_bundle(registry, owner):
    assert registry.submit(owner.bundle(2), "acme")
    decision = registry.submit(changed := owner.bundle(3, OTHER_METHOD), "acme")
    assert (answer(decision), decision.waits_for, decision.on_record) == (
        ("refused", "method-changed"),
        ["consent"],
        True,
    )
    registry.consent("acme", decision.bundle, "The median is fairer.")
    assert answer(registry.submit(owner.bundle(1, OTHER_METHOD), "acme")) == ("refused", "method-changed")
    succession = registry.submit(changed, "acme").succession
    assert (succession.method_changed, succession.consent, succession.keeps_every_row) == (True, "operator", True)
    assert registry.show("acme").entry.bundle == decision.bundle


def test_consent_lapses_when_another_bundle_stands(registry, owner):
    assert registry.submit(owner.bundle(1), "acme")
    registry.consent("acme", id_of(changed := owner.bundle(1, OTHER_METHOD)), "It keeps the one row.")
    assert registry.submit(owner.bundle(2), "acme")
    assert answer(registry.submit(changed, "acme")) == ("refused", "method-changed")


@pytest.mark.parametrize(
    ("rows", "method", "shown"),
    [
        (runs([0, 2]), OTHER_METHOD, "2 kept, 1 dropped or changed"),
        (runs(3), METHOD.replace("sources.runs", "sources.fresh").replace('"runs"', '"fresh"'), "3 dropped or changed"),
        (runs(3), METHOD.replace('["model", "t"]', '["t"]'), "has another key"),
        (runs(3), METHOD.replace('t = "int"', 't = "number"'), "no longer has the int column t"),
        (runs(3), METHOD.replace("floor = 0.5", "floor = 2"), "Excluded rows went from 0 to 3"),
    ],
)
def test_the_policys_consent_lets_no_row_go_and_the_operators_shows_it(registry, owner, rows, method, shown, tmp_path):
    set_policy(registry, "allow_method_change = true")
    assert all(registry.submit(owner.bundle(3), name) for name in ("acme", "twin"))
    assert registry.submit(owner.bundle(4, OTHER_METHOD), "twin").succession.consent == "policy"
    decision = registry.submit(bundle := owner.bundle(rows, method), "acme")
    assert answer(decision) == ("refused", "method-changed")
    assert shown in decision.refusals[0].message
    registry.consent("acme", decision.bundle, "Agreed.")
    assert registry.submit(bundle, "acme")
    registry.site(tmp_path / "site")
    assert shown in (tmp_path / "site/entries/acme/index.html").read_text(encoding="utf-8")


def test_keyless_rows_are_superseded_only_with_consent(registry, owner):
    method = METHOD.replace('key = ["model", "t"]', "key = []")
    assert registry.submit(owner.bundle(1, method), "acme")
    decision = registry.submit(later := owner.bundle(2, method), "acme")
    assert answer(decision) == ("pending", "consent-missing")
    registry.consent("acme", decision.bundle, "Compared by the operator.")
    assert registry.submit(later, "acme")


def test_an_entry_expires_without_any_submission(registry, owner):
    assert registry.submit(owner.bundle(1, PROBED), "acme")
    states = [(each.status, each.condition) for at in (None, FAR_FUTURE) for each in registry.entries(at=at)]
    assert states == [("accepted", "standing"), ("pending", "expired")]


@pytest.mark.parametrize(
    ("outcome", "status"),
    [("confirmed", "accepted"), ("narrowed", "accepted"), ("superseded", "pending"), ("invalidated", "refused")],
)
def test_a_challenge_changes_nothing_until_it_is_resolved(registry, owner, outcome, status):
    assert registry.submit(owner.bundle(1), "acme")
    challenge = registry.challenge("acme", "The rows look copied.")
    assert [(each.status, each.open_challenges) for each in registry.entries()] == [("accepted", 1)]
    registry.resolve(challenge.id, outcome, "Looked into.")
    (entry,) = registry.entries()
    assert (entry.status, entry.open_challenges, entry.narrowed) == (
        status,
        0,
        ["Looked into."] * (outcome == "narrowed"),
    )
    registry.resolve(challenge.id, "confirmed", "On appeal.")
    assert registry.entries()[0]
    assert [event.kind for event in registry.show("acme").history] == ["submission", "challenge", *["resolution"] * 2]


def test_a_new_name_is_no_escape_from_an_invalidation(registry, owner):
    bundle = owner.bundle(2)
    assert registry.submit(bundle, "acme")
    assert registry.submit(bundle, "while-it-stood")
    registry.resolve(registry.challenge("acme", reason="Row 1 is invented.").id, "invalidated", "It is.")
    assert answer(registry.submit(bundle, "afresh")) == ("pending", "consent-missing")
    registry.consent("afresh", id_of(bundle), "The challenge was about another board.")
    assert registry.submit(bundle, "afresh")


def test_another_dash_is_no_other_name(registry, owner, stranger):
    assert registry.submit(owner.bundle(2), "acme-lab")
    assert answer(registry.submit(theirs := stranger.bundle(3), "acme\u2011lab")) == ("refused", "name-taken")
    assert registry.submit(theirs, "acme lab")


def test_a_successor_is_no_escape_from_an_invalidation(registry, owner):
    assert registry.submit(owner.bundle(2), "acme")
    challenge, stale = (registry.challenge("acme", text) for text in ("Row 1 is invented.", "It is old."))
    assert registry.submit(dodge := owner.bundle(2, claim=REWORDED), "acme")
    registry.resolve(stale.id, "superseded", "A later one stands.")
    assert registry.entries()[0]
    registry.resolve(challenge.id, "invalidated", "It is.")
    assert answer(registry.submit(dodge, "acme")) == ("refused", "bundle-replayed")
    assert answer(registry.submit(owner.bundle(3), "acme")) == ("pending", "consent-missing")
    assert registry.entries()[0].condition == "invalidated"
    registry.consent("acme", id_of(mended := owner.bundle(1)), "The invented row is gone.")
    assert registry.submit(mended, "acme").succession.sources["runs"].lost == 1
    assert registry.entries()[0]


@pytest.mark.parametrize(
    "name", ["", " a", "a  b", "a\nb", "a\u202eb", "\u3164", "\ufe0f", "\udc80", "w" * 101, "аcme"]
)
def test_a_name_that_could_hide_or_pass_for_another_is_an_error(registry, owner, name):
    with pytest.raises(vac.VacError, match="name"):
        registry.submit(owner.bundle(1), name)
    assert registry.log() == []


def test_operators_mistakes_are_errors_and_record_nothing(registry, owner):
    bundle = registry.submit(owner.bundle(1), "acme").bundle
    for complaint, act in {
        "no entry": lambda: registry.show("' OR 1=1 --"),
        "ever accepted": lambda: registry.challenge("other", "Why."),
        "needs 1 to": lambda: registry.challenge("acme", " "),
        "no challenge 1": lambda: registry.resolve(1, "confirmed", "Why."),
        "no challenge 9": lambda: registry.resolve(9 * 10**30, "confirmed", "Why."),
        "An outcome": lambda: registry.resolve(1, "deleted", "Why."),
        "Ed25519": lambda: registry.hand_over("acme", owner.key.read_text(), "Why."),
        "no bundle id": lambda: registry.consent("acme", bundle[:19], "Why."),
        "No such file": lambda: registry.submit(registry.path / "nowhere", "acme"),
    }.items():
        with pytest.raises(vac.VacError, match=complaint):
            act()
    assert len(registry.log()) == 1
