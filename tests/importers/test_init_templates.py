import pytest
from publishing import STATED, verified

from support import ROOT, jsonl, write_files
from vac import VacError
from vac.importers import init
from vac.importers.template import TEMPLATES

NAMES = ["agent-cost", "drift-board"]


@pytest.mark.parametrize("name", NAMES)
def test_a_template_is_the_worked_example(name):
    def contents(folder):
        files = (path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc"))
        return {path.relative_to(folder): path.read_bytes() for path in files}

    assert contents(TEMPLATES / name) == contents(ROOT / "bundles" / name), "copy the example over the template"


@pytest.mark.parametrize("name", NAMES)
def test_starter_rows_are_called_synthetic(tmp_path, name):
    report = verified(tmp_path / "new", template=name)
    assert report.claim.statement.startswith("These are synthetic starter rows")
    assert (report.claim.title, report.claim.limitations) == (STATED["title"], STATED["limitations"])
    assert any(cell.file == "RESULTS.md" for cell in report.cells)


@pytest.mark.parametrize(
    ("name", "file", "row"),
    [
        ("agent-cost", "runs/mine.jsonl", {"task": "t", "attempt": 1, "outcome": "accepted", "cost": 2}),
        ("drift-board", "runs.jsonl", {"model": "m", "t": "2026-01-01", "acc": 1, "reliability": 1}),
    ],
)
def test_the_publishers_rows_get_no_synthetic_company(tmp_path, name, file, row):
    report = verified(tmp_path / "p", {file: jsonl([row])}, template=name)
    assert [artifact.path for artifact in report.artifacts] == [f"evidence/{file}"]
    assert "synthetic" not in report.claim.statement


@pytest.mark.parametrize("name", NAMES)
def test_a_page_of_the_publishers_is_left_alone(tmp_path, name):
    verified(tmp_path / "p", {"RESULTS.md": "mine"}, template=name)
    assert (tmp_path / "p/RESULTS.md").read_text() == "mine"


def test_a_roster_without_runs_gets_no_starter_rows(tmp_path):
    with pytest.raises(VacError, match=r"runs\.jsonl"):
        init(write_files(tmp_path, {"models.csv": "model\nmine\n"}), template="drift-board")
    assert [path.name for path in tmp_path.iterdir()] == ["models.csv"]
