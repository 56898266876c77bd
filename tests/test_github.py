"""`--format github`."""

import json
import re

from refusals.case import BOARD, RUNS
from support import jsonl, run_vac

SHOWN = BOARD.but(add='[[surfaces]]\nfiles = "*.py"\ntext = "FLOOR = {floor}"\n', files={"a,b.py": "\nFLOOR = 0.5\n"})


def commands(output):
    return [line for line in output.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def bundle(tmp_path, project, *options):
    project.write(tmp_path / "eval")
    environment = {"GITHUB_WORKSPACE": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    return run_vac("bundle", "eval", "-o", "out", *options, cwd=tmp_path, env=environment)


def test_a_refusal_is_put_on_its_line(tmp_path):
    honest = bundle(tmp_path, SHOWN, "--format", "github")
    assert (honest.returncode, commands(honest.stdout)) == (0, [])
    result = bundle(tmp_path, SHOWN.but(files={"a,b.py": "\nFLOOR = 40%\n"}), "--check", "--format", "github")
    (command,) = commands(result.stdout)
    assert result.returncode == 1
    assert command.startswith("::error file=eval/a%2Cb.py,line=2,title=vac%3A surface-mismatch::")
    assert "shown as 40%25," in command
    assert re.search("VERIFIED.*REFUSED", (tmp_path / "summary.md").read_text(encoding="utf-8"), re.DOTALL)


def test_hostile_text_starts_no_command_and_no_markup(tmp_path):
    name = "::stop-commands::x\n::error::<script>alert(1)</script>\r##[error]=cmd()%0A"
    rows = [RUNS[0] | {"model": name}]
    project = BOARD.but('"Test"', json.dumps("::warning::title"), files={"runs.jsonl": jsonl(rows)})
    for options in ([], ["--json"], ["--format", "github"]):
        result = bundle(tmp_path, project, *options)
        assert (result.returncode, commands(result.stdout)) == (0, [])
    (command,) = commands(
        bundle(tmp_path, project.but(files={"runs.jsonl": jsonl(rows * 2)}), "--format", "github").stdout
    )
    assert command.startswith("::error file=eval/runs.jsonl,line=2,")
    assert r"x\n::error::<script>alert(1)</script>\r##\x5berror]=cmd()%250A" in command
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8").splitlines()
    assert {line for line in summary if not line.startswith("    ")} == {"", "### vac"}
