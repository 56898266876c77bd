"""What is stored, what is remembered, and what `check` finds."""

import json
import shutil
import sqlite3
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from registry_support import FAR_FUTURE, METHOD, PROBED, answer, contents, objects, set_policy

import vac
from vac.registry import submission


@pytest.fixture
def derivations(monkeypatch):
    calls, real = [], submission.examine_bundle

    def counted(*arguments, **options):
        calls.append(arguments)
        return real(*arguments, **options)

    monkeypatch.setattr(submission, "examine_bundle", counted)
    return calls


@pytest.fixture
def threads():
    with ThreadPoolExecutor(1) as executor:
        yield executor


def sql(registry, script):
    with closing(sqlite3.connect(registry.path / "registry.sqlite")) as connection:
        connection.executescript(script)


def test_the_same_bytes_are_derived_once_and_expiry_is_judged_afresh(registry, owner, derivations):
    bundle = owner.bundle(1, PROBED)
    assert answer(registry.submit(bundle, "acme", at=FAR_FUTURE)) == ("pending", "assumption-expired")
    decision = vac.Registry(registry.path).submit(owner.copy(bundle), "acme")
    assert (decision.status, decision.cached) == ("accepted", True)
    assert answer(registry.submit(bundle, "acme", at=FAR_FUTURE)) == ("pending", "assumption-expired")
    assert len(derivations) == 1


def test_a_refused_successor_is_compared_once(registry, owner, derivations):
    assert registry.submit(owner.bundle(2), "acme")
    shorter = owner.bundle(1)
    assert {answer(registry.submit(shorter, "acme")) for _ in range(2)} == {("refused", "history-rewritten")}
    assert registry.submit(shorter, "other")
    assert len(derivations) == 2


def test_one_bundle_id_with_other_bytes_gets_its_own_answer(registry, owner):
    damaged = owner.altered(bundle := owner.bundle(1), {"evidence/runs.jsonl": "{}"})
    decisions = [registry.submit(each, "acme") for each in (damaged, bundle, damaged)]
    assert [each.status for each in decisions] == ["refused", "accepted", "refused"]
    assert len({each.bundle for each in decisions}) == 1


def test_another_policy_or_verifier_derives_again(registry, owner, derivations, monkeypatch):
    set_policy(registry, "budget.rows = 1")
    decision = registry.submit(bundle := owner.bundle(2), "acme")
    assert (answer(decision), decision.waits_for) == (("refused", "limit-exceeded"), ["policy.budget"])
    set_policy(registry, "")
    assert registry.submit(bundle, "acme")
    monkeypatch.setattr(submission, "verifier_version", lambda: "later")
    assert not registry.submit(bundle, "acme").cached
    assert len(derivations) == 3
    set_policy(registry, "budget.rows = 1")
    assert registry.check()


def test_a_passing_fault_is_neither_recorded_nor_remembered(registry, owner, monkeypatch):
    def fail(*_, **__):
        raise OSError(5, "Input/output error", "disk")

    bundle = owner.bundle(1)
    with monkeypatch.context() as patch:
        patch.setattr(submission, "examine_bundle", fail)
        with pytest.raises(vac.VacError, match="Input/output error"):
            registry.submit(bundle, "acme")
    assert (registry.log(), [*(registry.path / "scratch").iterdir()]) == ([], [])
    assert registry.submit(bundle, "acme")


def test_a_damaged_answer_is_derived_again(registry, owner):
    bundle = owner.bundle(1)
    assert registry.submit(bundle, "acme")
    sql(registry, "UPDATE answers SET answer = substr(answer, 2)")
    decision = registry.submit(bundle, "acme")
    assert (decision.status, decision.cached) == ("accepted", False)


def test_what_is_stored_is_what_was_verified_whatever_the_sender_does_meanwhile(registry, owner, monkeypatch, tmp_path):
    bundle, real = owner.bundle(2), submission.examine_bundle
    original = contents(bundle)

    def meddled(*arguments, **options):
        with (bundle / "evidence/runs.jsonl").open("r+b") as file:
            file.write(b"changed in place")
        return real(*arguments, **options)

    monkeypatch.setattr(submission, "examine_bundle", meddled)
    assert registry.submit(bundle, "acme")
    registry.export("acme", tmp_path / "exported")
    assert contents(tmp_path / "exported") == original != contents(bundle)


def test_what_a_listing_refuses_is_not_lost_by_copying(registry, owner, tmp_path):
    assert registry.submit(owner.bundle(1, suffix=".zip"), "twin")
    ((linked := owner.bundle(1)) / "evidence/link").symlink_to("runs.jsonl")
    cases = {linked: "unsafe-path"}
    for name, code in {"../escaped": "unsafe-path", "VAC.json": "unsafe-path", "extra": "unlisted-file"}.items():
        with zipfile.ZipFile(path := owner.bundle(1, suffix=".zip"), "a") as archive:
            archive.writestr(name, "x")
        cases[path] = code
    with tarfile.open(plain := tmp_path / "plain.tar", "w") as archive:
        archive.add(owner.bundle(1), "bundle")
    cases[plain] = "container-invalid"
    before = objects(registry)
    for path, code in cases.items():
        assert not vac.verify(path)
        assert answer(registry.submit(path, "acme")) == ("refused", code)
    assert (objects(registry), [*tmp_path.rglob("escaped")]) == (before, [])


def test_unchanged_files_are_stored_once_and_every_bundle_exports_whole(registry, owner, tmp_path):
    files, method = {"large.bin": bytes(range(256)) * 4000}, 'attachments = ["large.bin"]\n' + METHOD
    bundles = [owner.bundle(days, method, files=files) for days in (1, 2, 3)]
    ids = [registry.submit(bundle, "acme").bundle for bundle in bundles]
    assert sum(path.stat().st_size for path in objects(registry)) < 1.1 * len(files["large.bin"])
    for bundle, id_ in zip(bundles, ids, strict=True):
        registry.export("acme", tmp_path / "out", id_)
        assert contents(tmp_path / "out") == contents(bundle)
    (tmp_path / "out/evidence/large.bin").write_bytes(b"edited")
    for name in ("out.zip", "out.tar.gz"):
        registry.export("acme", tmp_path / name)
        report = vac.verify(tmp_path / name)
        assert (report.verdict, report.bundle, report.signatures) == ("verified", ids[-1], [owner.fingerprint])
    for target in (registry.path / "objects/out", owner.key.parent):
        with pytest.raises(vac.VacError, match=r"change the registry|left alone"):
            registry.export("acme", target)


def test_check_finds_one_altered_byte_in_any_stored_file(registry, owner, threads):
    assert all(registry.submit(owner.bundle(days), "acme") for days in (1, 2))
    audit = registry.check()
    assert (bool(audit), audit.bundles) == (True, 2)
    assert len(objects(registry)) == 10
    for path in objects(registry):
        data = path.read_bytes()
        path.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
        assert {(fault.name, str(path) in fault.message) for fault in registry.check(threads).faults} == {
            ("acme", True)
        }
        path.write_bytes(data)
    path.unlink()
    assert "is missing" in registry.check().faults[0].message


def test_check_finds_one_altered_byte_in_the_journal(registry, owner):
    assert registry.submit(owner.bundle(1), "acme")
    registry.challenge("acme", "A phrase to find.")
    with pytest.raises(sqlite3.IntegrityError, match="never deleted"):
        sql(registry, "DELETE FROM events")
    path = registry.path / "registry.sqlite"
    path.write_bytes(path.read_bytes().replace(b"A phrase", b"A phrasf"))
    assert [fault.message for fault in registry.check().faults] == [
        "Event 2 was altered, or the one before it was removed."
    ]


def test_damage_in_the_store_is_never_held_against_the_publisher(registry, owner):
    first = owner.bundle(1)
    assert registry.submit(first, "acme")
    rows = (first / "evidence/runs.jsonl").read_bytes()
    next(path for path in objects(registry) if path.read_bytes() == rows).write_bytes(b"rot")
    with pytest.raises(vac.VacError, match="was altered"):
        registry.submit(later := owner.bundle(2), "acme")
    assert registry.submit(first, "acme")
    assert registry.submit(later, "acme")
    assert registry.check()


def test_only_a_registry_of_this_schema_opens(registry, owner, tmp_path):
    with pytest.raises(vac.VacError, match="no registry"):
        vac.Registry(tmp_path / "nowhere")
    with pytest.raises(vac.VacError, match="left alone"):
        vac.Registry.init(registry.path)
    sql(registry, "PRAGMA user_version = 2")
    before = (registry.path / "registry.sqlite").read_bytes()
    for act in (lambda: vac.Registry(registry.path), lambda: registry.submit(owner.bundle(1), "acme")):
        with pytest.raises(vac.VacError, match="schema version 2"):
            act()
    assert (registry.path / "registry.sqlite").read_bytes() == before


def test_a_registry_as_schema_1_first_wrote_it_opens_whole(tmp_path, owner):
    """The stored copy is never made again: it stands for those that operators have."""
    root = shutil.copytree(Path(__file__).with_name("schema-1"), tmp_path / "registry")
    with closing(sqlite3.connect(root / "registry.sqlite")) as connection:
        connection.executescript((root / "registry.sql").read_text(encoding="utf-8"))
        bodies = [json.loads(body) for (body,) in connection.execute("SELECT body FROM events ORDER BY id")]
    registry = vac.Registry(root)
    assert [event.model_dump(exclude_unset=True) for event in registry.log()] == bodies
    assert {body["kind"] for body in bodies} == {"submission", "hand-over", "consent", "challenge", "resolution"}
    assert [(each.name, each.status, each.condition) for each in registry.entries()] == [
        ("Acme", "accepted", "standing"),
        ("forgetful", "pending", "never-accepted"),
        ("withdrawn", "refused", "invalidated"),
    ]
    audit = registry.check()
    assert (bool(audit), audit.bundles, registry.site(tmp_path / "site")) == (True, 4, [])
    assert registry.report("acme").tables == {"board": [{"model": "m", "score": "0.75"}]}
    registry.hand_over("acme", owner.public, "For this test.")
    assert registry.submit(owner.bundle(4), "acme").succession.sources["runs"].kept == 3
