"""What a reader gets: containers, demands, the budget, and the report's members."""

import io
import tarfile

import pytest

import vac
from support import ROOT, codes, sites
from vac import vac0
from vac0.builders import GONE, drift, fleet, rows, sha256, verify

pytestmark = pytest.mark.usefixtures("own_prose")


def archive(path, contents, prefix="", extra=()):
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as tar:
        for name, data, type_ in [*((prefix + n, data, tarfile.REGTYPE) for n, data in contents.items()), *extra]:
            member = tarfile.TarInfo(name)
            member.size, member.type = len(data), type_
            tar.addfile(member, io.BytesIO(data))
    return path


def test_the_report_holds_the_claim_the_files_and_the_recomputed_numbers(tmp_path):
    report, contents = fleet("0.2").verify(tmp_path), fleet("0.2").contents()
    assert report.bundle == "sha256:" + sha256(contents.pop("vac.json"))
    assert [(a.path, a.size, a.sha256) for a in report.artifacts] == [
        (n, len(d), sha256(d)) for n, d in contents.items()
    ]
    assert (report.claim.statement, report.claim.publisher) == ("It does its job.", "someone/something")
    numbers = {"n": 4, "detected": 2, "false_alarms": 1, "detection_rate": "0.5", "false_alarm_rate": "0.25"}
    assert report.tables["board"] == [{"rows": 2, "suites": 1, **numbers}]
    assert report.tables["board.suites"] == [{"suite": "s", "members": 2, **numbers}]


def test_tables_hold_what_the_rows_give_and_not_what_is_declared(tmp_path):
    assert rows().set("check/expect/n", 4).verify(tmp_path).tables["run"][0]["n"] == 3


def test_one_fault_does_not_hide_the_others(tmp_path):
    edits = {"/claim/limitations": [], "stray": "x", "flips.json": "{", "story.json": "[]"}
    report = drift().edit(edits).verify(tmp_path)
    found = [refusal.code for refusal in report.refusals]
    assert found == ["empty-limitations", "unlisted-file", "artifact-unparsable", "artifact-unparsable"]
    assert any(note.startswith("Not run") and "results.summary" in note for note in report.not_verified)


@pytest.mark.parametrize("prefix", ["", "./", "bundle/", "./bundle/", "PKG/"])
@pytest.mark.parametrize("name", ["b.tar", "b.tgz", "b.tar.gz"])
def test_an_archive_gives_the_report_of_its_folder(tmp_path, name, prefix):
    report = verify(archive(tmp_path / name, drift().contents(), prefix))
    assert report
    assert report == drift().verify(tmp_path / "folder")


@pytest.mark.parametrize("name", ["b.tar", "b.tgz"])
@pytest.mark.parametrize(
    "member",
    [
        ("bundle/link", b"", tarfile.SYMTYPE),
        ("bundle/../up", b"", tarfile.REGTYPE),
        ("bundle/a\\b", b"", tarfile.REGTYPE),
        ("bundle/run.json", b"[]", tarfile.REGTYPE),
        ("beside", b"", tarfile.REGTYPE),
        ("/rooted", b"", tarfile.REGTYPE),
    ],
    ids=lambda member: member[0],
)
def test_an_unsafe_member_is_the_only_reason(tmp_path, name, member):
    contents = rows().set("check/expect/n", 4).contents()
    report = verify(archive(tmp_path / name, contents, "bundle/", [member]))
    assert [refusal.site for refusal in report.refusals] == ["vac0-archive"]


@pytest.mark.parametrize("size", [10_000_000, 2**62, 2**80])
def test_a_plain_tar_that_claims_more_than_it_holds_raises_nothing(tmp_path, size):
    member = tarfile.TarInfo("vac.json")
    member.size = size
    (tmp_path / "b.tar").write_bytes(member.tobuf(tarfile.GNU_FORMAT) + rows().contents()["vac.json"])
    assert verify(tmp_path / "b.tar") is None


def test_a_link_is_refused_and_never_read(tmp_path):
    folder = rows().write(tmp_path / "bundle")
    (folder / "run.json").rename(tmp_path / "outside.json")
    (folder / "run.json").symlink_to(tmp_path / "outside.json")
    report = verify(folder)
    assert (sites(report), report.artifacts, report.tables) == ({"vac0-entry"}, [], {})


@pytest.mark.parametrize(("edit", "site"), [(b"false", "vac0-digest"), (b"no", "vac0-file-changed")])
def test_a_file_that_changes_after_it_is_hashed_is_not_parsed(tmp_path, edit, site):
    file = rows().write(tmp_path) / "run.json"

    def tamper(label, *_):
        if label == "checks":
            file.write_bytes(file.read_bytes().replace(b" true", edit))

    assert sites(vac0.verify(tmp_path, demands=(), budget=vac.Budget(), progress=tamper)) == {site}


def test_what_is_not_a_0_x_bundle_is_left_to_our_own_verifier(tmp_path):
    assert vac.bundle(ROOT / "bundles/first", tmp_path / "ours")
    assert verify(tmp_path / "ours") is None
    assert verify(tmp_path) is None
    assert verify(tmp_path / "ours/vac.json") is None
    assert rows().set("/format", "vac-bundle/1").verify(tmp_path / "both") is None
    assert rows().edit({"/format": "vac-bundle/1", "/x": float("nan")}).verify(tmp_path / "both") is None
    assert rows().set("/vac_version", GONE).verify(tmp_path / "neither") is None


def test_our_own_format_is_not_read_from_a_plain_tar(tmp_path):
    assert vac.bundle(ROOT / "bundles/first", tmp_path / "ours")
    with tarfile.open(tmp_path / "ours.tar", "w") as tar:
        tar.add(tmp_path / "ours", "ours")
    assert codes(vac.verify(tmp_path / "ours.tar")) == {"container-invalid"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_that_an_editor_saved_is_refused_with_the_cause(tmp_path, encoding):
    manifest = rows().write(tmp_path) / "vac.json"
    manifest.write_bytes(manifest.read_bytes().decode().encode(encoding))
    (refusal,) = verify(tmp_path).refusals
    assert refusal.code == "invalid-json"
    assert "byte-order mark" in refusal.message


def test_nan_is_named_as_the_cause(tmp_path):
    (refusal,) = rows().set("run.json/cases/0/score", float("nan")).verify(tmp_path).refusals
    assert "NaN" in refusal.message


@pytest.mark.parametrize(
    ("demand", "site"),
    [("signers", "vac0-demand-signers"), ("method", "vac0-demand-method"), ("since", "vac0-demand-since")],
)
def test_the_older_format_evades_no_demand(tmp_path, demand, site):
    report = rows().verify(tmp_path, demands=[demand])
    assert (report.verdict, [(r.site, r.kind) for r in report.refusals]) == ("refused", [(site, "untrusted")])
    assert site in sites(rows().set("/x", float("nan")).verify(tmp_path, demands=[demand]))


@pytest.mark.parametrize("limit", [{"rows": 3}, {"steps": 1500}, {"document_bytes": 99}, {"published_rows": 2}])
def test_the_budget_is_kept(tmp_path, limit):
    assert codes(fleet().verify(tmp_path, **limit)) == {"limit-exceeded"}


@pytest.mark.parametrize(
    "edits",
    [
        {"summary": {"k" * 2000: [3] * 2000}},
        {"run.json/pad": "x" * 10_000, "/results/checks": lambda checks: checks * 150},
        {
            "run.json/cases": lambda cases: cases * 500,
            "check/recompute": {f"n{at}": {"op": "max", "field": "score"} for at in range(500)},
        },
    ],
    ids=["a long key above many leaves", "one file in many checks", "many recipes over many rows"],
)
def test_work_that_outgrows_the_bundle_is_charged(tmp_path, edits):
    bundle = rows().edit(edits)
    assert sum(map(len, bundle.contents().values())) < 200_000
    assert "limit-steps" in sites(bundle.verify(tmp_path, steps=1_000_000))


def test_refusals_past_the_budget_are_counted(tmp_path):
    report = rows().set("summary", {f"k{at}": 9 for at in range(10)}).verify(tmp_path, refusals=3)
    assert (len(report.refusals), report.unlisted_refusals) == (3, 7)
