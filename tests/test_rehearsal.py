"""`vac bundle` derives once, and its report is still the one that a stranger gets."""

import inspect
from bisect import bisect_left

import pytest

import vac
from refusals.archives import Entry, zipped
from refusals.case import BOARD
from support import ROOT, build, codes, forge, jsonl, sites, write_files
from vac.bundler import build as bundler
from vac.bundler.project import Project
from vac_verifier.budget import Budget
from vac_verifier.derive import derivation
from vac_verifier.refusals import Findings
from vac_verifier.verify import Demands, examine

FORMS = ["out", "out.zip", "out.tar.gz"]
# Two sources read the one file, each through a wildcard that passes a member over, and neither has a key.
ZIPPED = "".join(
    f'[sources.{name}]\nfiles = "log.zip"\nmembers = "*.jsonl"\nkey = []\ncolumns = {{ x = "int" }}\n' for name in "zy"
)
RECIPE = BOARD.recipe.replace("[claim]", '[claim]\nattachments = "notes"') + ZIPPED
LOG = zipped([Entry("a.jsonl", jsonl([{"x": 1}, {"x": 2}]).encode()), Entry("b.txt")])
FILES = BOARD.files | {"log.zip": LOG, "notes": "Some notes."}


@pytest.fixture
def derivations(monkeypatch):
    calls, real = [], derivation._read_sources  # noqa: SLF001
    monkeypatch.setattr(derivation, "_read_sources", lambda *given: calls.append(real(*given)))
    return calls


def staged(tmp_path, files=FILES):
    project = write_files(tmp_path / "project", {"vac.toml": RECIPE, **files})
    folder = tmp_path / "staged"
    _, rehearsal = bundler.stage_bundle(project / "vac.toml", Project(project), folder, Budget(), None, Findings(9))
    return folder, rehearsal


def report_of(folder, rehearsal, budget=None):
    return examine(folder, Demands(now=None), budget or Budget(), None, rehearsal).report


@pytest.mark.parametrize("form", FORMS)
def test_a_bundle_is_derived_once_and_has_a_strangers_report(form, tmp_path, derivations):
    report = build(tmp_path, RECIPE, FILES, form)
    assert report
    assert len(derivations) == 1
    assert vac.bundle(tmp_path / "project", tmp_path / form, check=True) == report
    assert len(derivations) == 2
    assert vac.verify(tmp_path / form).model_dump_json() == report.model_dump_json()
    assert len(derivations) == 3


@pytest.mark.parametrize("name", ["first", "drift-board"])
def test_the_examples_have_a_strangers_report(name, tmp_path):
    report = vac.bundle(ROOT / "bundles" / name, tmp_path / "out")
    assert report
    assert vac.verify(tmp_path / "out").model_dump_json() == report.model_dump_json()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("limit", ["bytes_read", "steps", "rows", "column_bytes", "published_rows", "expression_nodes"])
def test_the_budget_ends_where_a_strangers_does(limit, form, tmp_path, derivations):
    assert build(tmp_path, RECIPE, FILES, form)
    project, out = tmp_path / "project", tmp_path / form
    need = bisect_left(range(2**23), True, key=lambda n: bool(vac.verify(out, budget=Budget(**{limit: n}))))
    enough, too_little = Budget(**{limit: need}), Budget(**{limit: need - 1})
    derivations.clear()
    assert vac.bundle(project, tmp_path / "enough" / form, budget=enough) == vac.verify(out, budget=enough)
    assert len(derivations) == 2
    refused = vac.bundle(project, tmp_path / "too-little" / form, budget=too_little)
    assert codes(refused) == {"limit-exceeded"}
    assert refused.refusals == vac.verify(out, budget=too_little).refusals


def test_a_limit_passed_among_the_sources_is_placed_as_a_stranger_places_it(tmp_path):
    assert build(tmp_path, RECIPE, FILES)
    budget = Budget(bytes_read=(tmp_path / "out/vac.json").stat().st_size + 2 * len(LOG))
    strangers = vac.verify(tmp_path / "out", budget=budget)
    assert codes(strangers) == {"limit-exceeded"}
    assert build(tmp_path, RECIPE, FILES, "other", budget=budget) == strangers.model_copy(update={"bundle": None})


def test_what_a_rehearsal_did_not_verify_is_still_listed(tmp_path, monkeypatch):
    real = derivation._read_sources  # noqa: SLF001

    def noting(plan, evidence, so_far, findings):
        findings.not_verified.append("Something.")
        real(plan, evidence, so_far, findings)

    monkeypatch.setattr(derivation, "_read_sources", noting)
    assert build(tmp_path, RECIPE, FILES).not_verified.count("Something.") == 1


@pytest.mark.parametrize("path", ["runs.jsonl", "notes"])
def test_every_file_is_hashed_again(path, tmp_path):
    folder, rehearsal = staged(tmp_path)
    assert report_of(folder, rehearsal)
    file = folder / "evidence" / path
    file.write_bytes(file.read_bytes().swapcase())
    assert sites(report_of(folder, rehearsal)) == {"digest-differs"}
    assert bundler.examine_own(folder, rehearsal, Budget(), None).report == vac.verify(folder)


def another_floor(manifest):
    manifest["method"]["values"]["floor"]["value"] = manifest["results"]["values"]["floor"] = "0.001"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"edit": another_floor}, "ledger-mismatch"),
        ({"files": {"models.csv": "model,size\na,7\n"}}, "ledger-mismatch"),
        ({"edit": lambda manifest: manifest["results"]["tables"]["board"].pop()}, "result-mismatch"),
    ],
    ids=["method", "artifact", "results"],
)
def test_a_rehearsal_vouches_for_no_other_bundle(change, code, tmp_path):
    folder, rehearsal = staged(tmp_path)
    forge(folder, **change)
    report = report_of(folder, rehearsal)
    assert code in codes(report)
    assert report == vac.verify(folder)


def test_a_rehearsal_under_another_budget_is_not_used(tmp_path):
    folder, rehearsal = staged(tmp_path)
    assert sites(report_of(folder, rehearsal, Budget(seekable_bytes=len(LOG) - 1))) == {"limit-seekable-bytes"}


def test_a_rehearsal_with_a_refusal_is_not_used(tmp_path, derivations):
    folder, rehearsal = staged(tmp_path, FILES | {"models.csv": "model,size\na,7\na,7\n"})
    assert codes(report_of(folder, rehearsal)) == {"duplicate-row"}
    assert len(derivations) == 2


def test_only_the_bundler_supplies_a_rehearsal():
    files = [path for folder in ("vac", "verifier") for path in (ROOT / folder).rglob("*.py")]
    assert {path.name for path in files if "Rehearsal" in path.read_text("utf-8")} == {
        *("build.py", "derivation.py", "verify.py")
    }
    assert "rehearsal" not in inspect.signature(vac.verify).parameters
