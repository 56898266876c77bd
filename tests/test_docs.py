"""What the manual tells people to type works, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vac
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "bundles/README.md", ROOT / "spec/README.md"])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [text for kind, text in FENCED.findall((ROOT / page).read_text(encoding="utf-8")) if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text(encoding="utf-8"))
    ):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_readmes_path_from_results_to_a_page(tmp_path):
    shutil.copytree(ROOT / "bundles", tmp_path / "bundles")
    _, commands = blocks("README.md", "sh")[1].split("\n", 1)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=environment, check=True)
    assert "Our runs" in (tmp_path / "out/mine/page.html").read_text(encoding="utf-8")


def test_the_library_example(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "bundles", tmp_path / "bundles")
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/commands.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("4 models tracked")


def test_every_limit_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in vars(vac.Budget()) if f"`{name}`" not in manual] == []
