"""`vac report`: its exit codes, and the files that it writes and leaves alone."""

import json
import os
import re

import pytest
from page_support import examine, runs

import vac
from support import ROOT, run_vac
from vac.atomic import write_together
from vac.page.output import check_targets


@pytest.fixture
def bundle(tmp_path):
    examine(tmp_path, runs(1, 1, 0))
    return tmp_path / "out"


def test_same_bundle_gives_the_same_bytes_anywhere(tmp_path):
    pages = []
    for seed, name, zone in (("1", "folder", "UTC"), ("2", "packed.zip", "Asia/Tokyo")):
        assert vac.bundle(ROOT / "bundles/drift-board", tmp_path / name)
        page = tmp_path / seed / "page.html"
        done = run_vac("report", tmp_path / name, "-o", page, env={"PYTHONHASHSEED": seed, "TZ": zone})
        assert (done.returncode, done.stderr) == (0, "")
        pages.append(page.read_bytes())
    assert pages[0] == pages[1]
    assert b"<svg" in pages[0]


def test_refusal_replaces_the_verified_page_and_badge(bundle, tmp_path):
    page, badge = tmp_path / "page.html", tmp_path / "badge.json"
    endpoint = {"schemaVersion": 1, "label": "vac"}
    assert run_vac("report", bundle, "-o", page, "--badge", badge).returncode == 0
    assert json.loads(badge.read_bytes()) == endpoint | {"message": "verified", "color": "brightgreen"}
    (bundle / "evidence/runs.jsonl").write_text("{}")
    assert run_vac("report", bundle, "-o", page, "--badge", badge).returncode == 1
    assert json.loads(badge.read_bytes()) == endpoint | {"message": "refused", "color": "red"}
    assert b"digest-mismatch" in page.read_bytes()
    assert b"Verified" not in page.read_bytes()


def test_readers_demand_reaches_the_page(bundle, tmp_path):
    assert run_vac("report", bundle, "-o", tmp_path / "page.html", "--method", "sha256:00").returncode == 1
    assert b"method-changed" in (tmp_path / "page.html").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["missing", "-o", "page.html"], "missing"), (["out", "-o", "page.html", "--badge", "out/vac.json"], "outside")],
)
def test_command_that_cannot_run_writes_nothing(bundle, tmp_path, arguments, message):
    done = run_vac("report", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not (tmp_path / "page.html").exists()
    assert vac.verify(bundle)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["out/vac.json"], "outside"),
        (["out/new/page.html"], "outside"),
        (["project/../out/page.html"], "outside"),
        (["link-to-folder/page.html"], "outside"),
        (["link-to-file"], "outside"),
        (["packed.zip"], "outside"),
        (["project"], "not a regular file"),
        (["page.html", "project/../page.html"], "different paths"),
    ],
)
def test_bad_targets(bundle, tmp_path, targets, message):
    (tmp_path / "link-to-folder").symlink_to(bundle / "evidence")
    (tmp_path / "link-to-file").symlink_to(bundle / "vac.json")
    (tmp_path / "packed.zip").touch()
    with pytest.raises(vac.VacError, match=message):
        check_targets([tmp_path / target for target in targets], [bundle, tmp_path / "packed.zip"])


def test_failed_badge_leaves_the_old_page_and_no_litter(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    with pytest.raises(vac.VacError, match=r"badge\.json cannot be written"):
        write_together({page: b"new", page / "badge.json": b"{}"})
    assert (list(tmp_path.iterdir()), page.read_text()) == ([page], "old")


def test_page_is_replaced_not_rewritten_and_has_the_usual_mode(tmp_path):
    pinned, page = tmp_path / "pinned", tmp_path / "page.html"
    pinned.write_text("evidence")
    os.link(pinned, page)
    write_together({page: b"new"})
    assert (pinned.read_text(), page.read_text()) == ("evidence", "new")
    assert page.stat().st_mode == pinned.stat().st_mode


def imported_by(*arguments):
    done = run_vac(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_verify_loads_no_chart_or_template_library(bundle, tmp_path):
    libraries = {"pygal", "jinja2"}
    assert libraries <= imported_by("report", bundle, "-o", tmp_path / "page.html")
    assert not libraries & imported_by("verify", bundle)


@pytest.mark.parametrize("option", ["-o", "--badge"])
def test_only_an_earlier_page_or_badge_is_replaced(option, bundle, tmp_path):
    paths, rows = {"-o": tmp_path / "page.html", "--badge": tmp_path / "badge.json"}, tmp_path / "rows.json"
    rows.write_text("[1]")

    def status(targets):
        return run_vac("report", bundle, *(word for pair in targets.items() for word in pair)).returncode

    assert [status(paths), status(paths), status(paths | {option: rows})] == [0, 0, 2]
    assert rows.read_text() == "[1]"
