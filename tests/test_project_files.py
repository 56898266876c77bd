"""Which of the publisher's files get into a bundle."""

import subprocess

import pytest

import vac
from support import CLAIM, build, codes, write_files

RECIPE = f"""{CLAIM}
publish = ["t"]
[values]
floor = 0.5
[sources.rows]
files = "**/*.jsonl"
key = ["id"]
columns = {{ id = "int" }}
[tables.t]
from = "rows"
by = []
columns.n = "count()"
[[surfaces]]
files = "**/*"
text = "REL_FLOOR = {{floor}}"
"""
FILES = {"rows.jsonl": '{"id": 1}\n', "app.py": "REL_FLOOR = 0.5\n"}
WRONG = "REL_FLOOR = 0.4\n"


def copied(report):
    assert report, report.refusals
    return [artifact.path.removeprefix("evidence/") for artifact in report.artifacts]


def git(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def test_dot_files_match_and_files_without_an_occurrence_stay_out(tmp_path):
    files = FILES | {".hidden/.more.jsonl": '{"id": 2}\n', "other.py": "x = 1\n", "image.png": b"\x89\xff\x00"}
    assert copied(build(tmp_path, RECIPE, files)) == [".hidden/.more.jsonl", "app.py", "rows.jsonl"]


def test_git_environments_and_litter_never_match(tmp_path):
    folders = [".git", "env", "conda", "__MACOSX", "__pycache__"]
    files = {f"{folder}/{name}": text for folder in folders for name, text in (("a.py", WRONG), ("a.jsonl", "x"))}
    markers = {"env/pyvenv.cfg": "", "conda/conda-meta/history": "", "._rows.jsonl": "x"}
    assert copied(build(tmp_path, RECIPE, FILES | files | markers)) == ["app.py", "rows.jsonl"]


def test_earlier_bundles_in_the_project_never_match(tmp_path):
    project = write_files(
        tmp_path, FILES | {"vac.toml": RECIPE.replace('publish = ["t"]', 'publish = ["t"]\nattachments = "**/*"')}
    )
    ids = {vac.bundle(project, project / out).bundle for out in ("one", "two.zip", "three.tar.gz", "one", "four")}
    assert len(ids) == 1
    assert None not in ids


@pytest.mark.parametrize("repository", [".", "..", None])
def test_a_surfaces_wildcard_passes_over_what_git_ignores(repository, tmp_path):
    if repository:
        git((tmp_path / "project" / repository).resolve(), "init")
    files = FILES | {".env": WRONG, "build/:odd name.py": WRONG}
    assert codes(build(tmp_path, RECIPE, files)) == {"surface-mismatch"}
    assert copied(build(tmp_path, RECIPE, files | {".gitignore": ".env\nbuild/\n"})) == ["app.py", "rows.jsonl"]


def test_an_inner_repository_has_its_own_ignores(tmp_path):
    git(tmp_path / "project", "init")
    git(tmp_path / "project/inner", "init")
    files = FILES | {"inner/.gitignore": "secret.py\n", "inner/secret.py": WRONG, "inner/a.py": FILES["app.py"]}
    assert copied(build(tmp_path, RECIPE, files)) == ["app.py", "inner/a.py", "rows.jsonl"]


def test_an_ignored_file_that_is_named_outright_is_checked(tmp_path):
    recipe = RECIPE.replace('files = "**/*"', 'files = ["**/*", "built.py"]')
    assert codes(build(tmp_path, recipe, FILES | {".gitignore": "built.py", "built.py": WRONG})) == {"surface-mismatch"}
    assert "built.py" in copied(build(tmp_path, recipe, {"built.py": FILES["app.py"]}))


@pytest.mark.parametrize("link", ["more.jsonl", "folder"])
def test_a_link_is_followed_only_within_the_project(link, tmp_path):
    for folder in ("outside", "project/inside"):
        write_files(tmp_path / folder, {"more.txt": '{"id": 2}\n'})
    path = tmp_path / "project" / link
    target = "more.txt" if link.endswith(".jsonl") else ""
    path.symlink_to(tmp_path / "outside" / target)
    assert codes(build(tmp_path, RECIPE, FILES)) == {"unsafe-path"}
    path.unlink()
    path.symlink_to(tmp_path / "project/inside" / target)
    assert build(tmp_path, RECIPE, FILES).tables["t"] == [{"n": 2 if target else 1}]


def test_links_in_a_ring_end(tmp_path):
    project = write_files(tmp_path / "project", {"a/x": "", "b/x": ""})
    (project / "a/to-b").symlink_to(project / "b")
    (project / "b/to-a").symlink_to(project / "a")
    (project / "itself").symlink_to(project)
    assert copied(build(tmp_path, RECIPE, FILES)) == ["app.py", "rows.jsonl"]
