"""Where `vac bundle` writes: the same bytes each time, and no harm to what was there."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import vac
from support import ROOT, codes
from vac.bundler import output

FORMS = ["out", "out.zip", "out.tar.gz"]


def contents(path):
    files = [path] if path.is_file() else (each for each in path.rglob("*") if each.is_file())
    return {each.relative_to(path): each.read_bytes() for each in files}


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "bundles/first", tmp_path / "project")


def add_row(project, row="q99,true"):
    with (project / "answers.csv").open("a") as file:
        file.write(row + "\n")


@pytest.mark.parametrize("form", FORMS)
def test_the_same_inputs_give_the_same_bytes(form, tmp_path):
    here, there = (shutil.copytree(ROOT / "bundles/drift-board", tmp_path / name / "p") for name in ("here", "there"))
    for path in there.iterdir():
        os.utime(path, (10**9, 10**9))
        path.chmod(0o700)
    assert vac.bundle(here, here.parent / form)
    assert vac.bundle(there, there.parent / f"other-{form}")
    assert contents(here.parent / form) == contents(there.parent / f"other-{form}")


def test_all_forms_have_one_id_and_no_absolute_path(project, tmp_path):
    assert len({vac.bundle(project, tmp_path / form).bundle for form in FORMS}) == 1
    assert str(tmp_path).encode() not in (tmp_path / "out/vac.json").read_bytes()


@pytest.mark.parametrize("form", FORMS)
def test_a_bundle_is_replaced_only_by_one_that_verifies(form, project, tmp_path):
    first = vac.bundle(project, tmp_path / form)
    add_row(project)
    second = vac.bundle(project, tmp_path / form)
    assert first.bundle != second.bundle == vac.verify(tmp_path / form).bundle
    before = contents(tmp_path / form)
    add_row(project)
    assert codes(vac.bundle(project, tmp_path / form)) == {"duplicate-row"}
    assert contents(tmp_path / form) == before
    assert {path.name for path in tmp_path.iterdir()} == {"project", form}


def test_a_folder_is_replaced_where_the_system_cannot_swap(project, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "_swap", lambda *_: False)
    vac.bundle(project, tmp_path / "out")
    add_row(project)
    assert vac.bundle(project, tmp_path / "out").bundle == vac.verify(tmp_path / "out").bundle
    assert {path.name for path in tmp_path.iterdir()} == {"project", "out"}


KILLED_AT_NTH_FILE_OPERATION = """
import os, sys, vac.bundler.build
left = int(sys.argv[3])
def hook(event, arguments):
    global left
    writes = event == "open" and "w" in str(arguments[1])
    if writes or event in ("os.rename", "os.mkdir", "ctypes.dlsym", "shutil.rmtree"):
        left -= 1
        if not left:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
vac.bundle(sys.argv[1], sys.argv[2])
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
@pytest.mark.parametrize("form", ["out", "out.zip"])
def test_a_kill_at_any_step_leaves_a_whole_bundle(form, project):
    out = project / form
    old = vac.bundle(project, out).bundle
    add_row(project)
    found = []
    for step in range(1, 40):
        command = [sys.executable, "-B", "-c", KILLED_AT_NTH_FILE_OPERATION, project, out, str(step)]
        status = subprocess.run(command, check=False).returncode
        report = vac.verify(out)
        assert report
        found.append(report.bundle)
        if status != -signal.SIGKILL:
            break
    assert status == 0
    assert found[:3] == [old] * 3
    assert found[-1] != old


@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": "mine"},
        {"vac.json": "{}"},
        {"vac.json": "[" * 100_000},
        {"vac.json": '{"vac_version":"0.1","artifacts":[]}'},
    ],
)
def test_a_folder_that_is_no_bundle_is_never_replaced(files, project, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    assert vac.bundle(project, out)
    shutil.rmtree(out)
    out.mkdir()
    for name, text in files.items():
        (out / name).write_text(text)
    before = contents(out)
    with pytest.raises(vac.VacError, match="not a bundle"):
        vac.bundle(project, out)
    assert contents(out) == before


@pytest.mark.parametrize("extra", ["notes.txt", "evidence/notes.txt", ".git/config"])
def test_a_bundle_with_a_file_of_the_users_is_not_replaced(extra, project, tmp_path):
    assert vac.bundle(project, tmp_path / "out")
    path = tmp_path / "out" / extra
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    with pytest.raises(vac.VacError, match="not part of the bundle"):
        vac.bundle(project, tmp_path / "out")
    assert path.read_text() == "mine"


@pytest.mark.parametrize("out", [".", "..", "answers.csv", "vac.toml", "out.tar"])
def test_the_project_itself_is_never_the_output(out, project):
    before = contents(project)
    with pytest.raises(vac.VacError):
        vac.bundle(project, project / out)
    assert contents(project) == before


@pytest.mark.parametrize("form", FORMS)
def test_check_writes_nothing_and_fails_when_out_of_date(form, project, tmp_path):
    out = tmp_path / form
    assert codes(vac.bundle(project, out, check=True)) == {"bundle-outdated"}
    assert not out.exists()
    vac.bundle(project, out)
    assert vac.bundle(project, out, check=True)
    add_row(project)
    before = contents(tmp_path)
    report = vac.bundle(project, out, check=True)
    assert codes(report) == {"bundle-outdated"}
    assert "answers.csv" in report.refusals[0].message
    assert contents(tmp_path) == before


def test_check_alone_judges_the_recipe(project, tmp_path):
    assert vac.bundle(project, check=True)
    add_row(project, "q1,true")
    before = contents(tmp_path)
    assert codes(vac.bundle(project, check=True)) == {"duplicate-row"}
    assert contents(tmp_path) == before


@pytest.mark.parametrize("form", FORMS)
def test_what_the_user_puts_there_during_the_build_is_not_replaced(form, project, tmp_path):
    out = tmp_path / form
    assert vac.bundle(project, out)
    mine = out / "evidence/notes.txt" if out.is_dir() else out
    with pytest.raises(vac.VacError, match="left alone"):
        vac.bundle(project, out, progress=lambda *_: mine.write_text("mine"))
    assert mine.read_text() == "mine"
