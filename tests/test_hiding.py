"""Ways to put a false number or an outage where a reader would miss it, each beside the honest form."""

import io
import zipfile

import pytest

import vac
from refusals.case import BOARD, RUNS, one_source, put
from support import build, codes, jsonl, sites
from vac.page import render_page
from vac.terminal.report import render

ROWS = BOARD.but(add='[[surfaces]]\nfiles = "R.md"\ntable = "board"\ntext = "| {model} | {score:.1%} |"\n')
HONEST = "| a | 62.5% |\n| b | 25.0% |\n"
PASSED_ON = BOARD.but('publish = ["board"]', 'publish = ["copy"]', add='[tables.copy]\nfrom = "board"\n')


def bundled(tmp_path, project, files=None, out="out"):
    return build(tmp_path, project.recipe, project.files | (files or {}), out)


def test_an_outage_in_an_unpublished_table_is_in_the_ledger_and_on_the_screen(tmp_path):
    report = bundled(tmp_path, PASSED_ON)
    ledger = report.ledger.tables["board"]
    assert (ledger.outages, [group.key for group in ledger.groups]) == (1, [{"model": "b"}])
    assert "Outage in board: the latest run of model=b is excluded" in render(report, "out")
    assert "<b>model=b</b>" in render_page(report)
    put("results.ledger.tables.board.groups", [])(tmp_path / "out")
    assert codes(vac.verify(tmp_path / "out")) == {"ledger-mismatch"}


@pytest.mark.parametrize("form", ["**{}%**", "{}%*", "`{}%`", "<b>{}%</b>", r"\textbf{{{}\%}}", "~{}%", "({}%)"])
def test_a_decorated_number_is_compared(form, tmp_path):
    assert bundled(tmp_path, ROWS, {"R.md": f"| a | {form.format('62.5')} |\n| b | 25.0% |\n"})
    assert sites(bundled(tmp_path, ROWS, {"R.md": f"{HONEST}| a | {form.format('99.0')} |\n"})) == {"cell-differs"}


def test_a_line_that_only_looks_like_a_row_is_listed(tmp_path):
    report = bundled(tmp_path, ROWS, {"R.md": f"| Model | pass@1 |\n{HONEST}| c | about 99% |\n"})
    assert report
    assert "R.md: lines like the checked rows, but unlike the template: 4." in report.not_verified


@pytest.mark.parametrize(
    ("shown", "value", "other"),
    [("–4", -4, 4), ("&minus;4", -4, 4), ("$-$4", -4, 4), ("4{,}000", 4000, 4), ("4_000", 4000, 4)],
)
def test_other_minus_signs_and_groupings_are_part_of_the_numeral(shown, value, other, tmp_path):
    def showing(pinned):
        project = BOARD.but(
            "[values]", f"[values]\nx = {pinned}", add='[[surfaces]]\nfiles = "R.md"\ntext = "x is {_}{x}"\n'
        )
        return bundled(tmp_path, project, {"R.md": f"x is {shown}\n"})

    assert showing(value)
    assert sites(showing(other)) == {"cell-differs"}


def test_sync_leaves_another_constant_alone(tmp_path):
    text = "FLOOR = 0.4\nMAX_FLOOR = 0.9\n"
    project = BOARD.but(add='[[surfaces]]\nfiles = "a.py"\ntext = "FLOOR = {floor}"\n', files={"a.py": text}).write(
        tmp_path
    )
    assert codes(vac.sync(project)) == {"surface-mismatch"}
    assert (project / "a.py").read_text() == "FLOOR = 0.5\nMAX_FLOOR = 0.9\n"


def test_a_row_that_a_summary_leaves_out_is_listed(tmp_path):
    said = '[sources.said]\nfiles = "said.csv"\nkey = ["model"]\ncolumns = { model = "text", score = "number" }\n'
    said += '[tables.some]\nfrom = "said"\nexclude.hide = { when = "model == \'c\'", reason = "None." }\n'
    project = BOARD.but(add=said + '[[surfaces]]\nfrom = "some"\ntable = "board"\n')
    report = bundled(tmp_path, project, {"said.csv": "model,score\na,0.625\nb,0.25\nc,0.99\n"})
    assert report
    assert "1 rows of the summary `some` are left out by its rule `hide`: None." in report.not_verified


def test_history_covers_a_table_that_only_a_page_shows(tmp_path):
    sizes = '[tables.sizes]\nfrom = "models"\nby = []\ncolumns.all = "sum(size)"\n'
    sizes += '[[surfaces]]\nfiles = "R.md"\ntext = "{sizes.all} B"\n'
    project = BOARD.but(add=sizes)
    assert bundled(tmp_path, project, {"R.md": "77 B"}, "old")
    assert bundled(tmp_path, project, {"R.md": "78 B", "models.csv": "model,size\na,7\nb,70\nc,1\n"}, "more")
    assert bundled(tmp_path, project, {"R.md": "70 B", "models.csv": "model,size\nb,70\n"}, "less")
    assert vac.verify(tmp_path / "more", since=tmp_path / "old")
    assert sites(vac.verify(tmp_path / "less", since=tmp_path / "old")) == {"row-dropped"}


def test_the_method_id_covers_what_changes_the_meaning_of_the_same_bytes(tmp_path):
    def method(content, settings):
        report = bundled(tmp_path, one_source("s.csv", content, 'x = "number", y = "int"', settings))
        assert report, report.refusals
        return report.method

    plain = method("x;y\n1.234;1\n", 'decimal = "."')
    assert method("X,Y\r\n0.5,1\r\n".encode("utf-16"), "") == plain
    assert method("x;y\n1.234;1\n", 'thousands = "."') != plain
    assert method("x,y\n0,1\nx,y\n1,1\n", "title_rows = 2") != plain


def test_the_method_id_covers_the_arms(tmp_path):
    def method(arms):
        project = BOARD.but(
            'files = "runs.jsonl"\nkey = ["model", "t"]', f'files.arm = {{ {arms} }}\nkey = ["model", "t"]'
        )
        return bundled(tmp_path, project, {"more.jsonl": jsonl([RUNS[0] | {"t": 9}])}).method

    assert (
        method('old = "runs.jsonl"') == method('old = "more.jsonl"') != method('old = "runs.jsonl", new = "more.jsonl"')
    )


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_zip_holds_nothing_but_its_members(side, tmp_path):
    assert bundled(tmp_path, BOARD, out="out.zip")
    with zipfile.ZipFile(other := io.BytesIO(), "w") as archive:
        archive.writestr("extra.sh", "true")
    data = (tmp_path / "out.zip").read_bytes()
    (tmp_path / "out.zip").write_bytes(other.getvalue() + data if side == "before" else data + b"junk")
    assert codes(vac.verify(tmp_path / "out.zip")) == {"container-invalid"}


def test_a_macs_litter_in_a_zip_of_rows_is_passed_over(tmp_path):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("a.json", '{"x": 1}')
        archive.writestr("__MACOSX/._a.json", "\0")
    ledger = bundled(tmp_path, one_source("s.zip", stream.getvalue(), settings='members = "**/*.json"')).ledger.sources[
        "s"
    ]
    assert (ledger.rows, ledger.passed_over) == (1, {"members": 1})


def test_a_surface_that_names_no_table_is_refused(tmp_path):
    assert bundled(tmp_path, ROWS, {"R.md": HONEST})
    put("method.surfaces.0.table", "other")(tmp_path / "out")
    assert sites(vac.verify(tmp_path / "out")) == {"table-unknown"}


SAID = '[sources.said]\nfiles = "said.csv"\nkey = ["model"]\n[[surfaces]]\nfrom = "said"\ntable = "board"\n'
SAID += '[sources.said.columns]\nmodel = "text"\n'
RECOMPUTED = SAID.replace('from = "said"', 'from = "shown"') + 'figure = { type = "number", at = "row.score" }\n'
RECOMPUTED += '[tables.shown]\nfrom = "said"\ncolumns.score = "0.625 if figure == 0.99 else figure"\n'


@pytest.mark.parametrize(
    ("recipe", "says"),
    [
        (RECOMPUTED, "score: 0.625 if figure == 0.99 else figure"),
        (SAID + 'score = { type = "number", map = { "0.99" = 0.625 } }', "'0.99' as 0.625"),
        (SAID + 'score = { type = "number", at = "row.score_2" }', "score: number at row.score_2"),
    ],
    ids=["formula", "map", "other-member"],
)
def test_a_summary_that_is_not_compared_as_it_stands_says_how_it_is_read(recipe, says, tmp_path):
    def notes(name, text, score):
        project = BOARD.but(add=text, files={"said.csv": f"model,score,score_2\na,{score},0.625\nb,0.25,0.25\n"})
        return " ".join(vac.verify(project.bundle(tmp_path / name)).not_verified)

    assert "summary" not in notes("plain", SAID + 'score = "number"', 0.625)
    assert says in notes("turned", recipe, 0.99)
