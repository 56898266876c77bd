"""The package works outside the checkout, however it was installed."""

import shutil
import subprocess
import sys
import venv

import pytest

from support import ROOT

pytestmark = pytest.mark.installs


def call(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_copy_bundles_and_verifies(way, tmp_path):
    if way == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", ROOT, cwd=tmp_path)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    call(scripts / "pip", "install", "--quiet", package, cwd=tmp_path)
    shutil.copytree(ROOT / "bundles/drift-board", tmp_path / "project")

    call(scripts / "vac", "bundle", "project", "-o", "out.tar.gz", cwd=tmp_path)
    assert call(scripts / "vac", "verify", "out.tar.gz", cwd=tmp_path).startswith("VERIFIED")
    assert {path.parent.name for path in (tmp_path / "env").rglob("vac*/py.typed")} == {"vac", "vac_verifier"}
