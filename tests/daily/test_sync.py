"""`vac sync` writes the derived values, and no other byte."""

import shutil

import pytest
from daily_support import BOARD, NASTY, RUNS, assert_stays_text

import vac
from support import codes, jsonl, run_vac, shared, sites, write_files
from vac.syncing import repair, sync


def surface(text, files="page.md", **settings):
    keys = {"files": files, "text": text, **settings}
    return "[[surfaces]]\n" + "".join(f"{key} = '''{value}'''\n" for key, value in keys.items())


FLOOR = surface("floor = {floor}")
ROWS = surface("| {model} | {accuracy:.1%} | {points:+.1f} pts{_} | {verdict} |", table="standings", null="—")
A, B = "| a | 75.0% | +25.0 pts | up |\n", "| b | 87.5% | — | new |\n"


@pytest.fixture
def project(tmp_path):
    def make(surfaces, page, runs=RUNS, recipe=BOARD, name="page.md"):
        return write_files(tmp_path / "project", {"vac.toml": recipe + surfaces, "runs.jsonl": jsonl(runs), name: page})

    return make


def assert_becomes(folder, expected):
    report = sync(folder)
    assert report, report.refusals
    assert (folder / "page.md").read_bytes() == (expected.encode() if isinstance(expected, str) else expected)
    assert vac.bundle(folder, folder.parent / "out")


def assert_left_alone(folder, reason):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    report = sync(folder)
    assert (bool(report), report.written, report.changes) == (False, False, [])
    assert reason in " ".join(f"{refusal.message} {refusal.hint}" for refusal in report.refusals)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_outage_board_verifies_afterwards(tmp_path):
    folder = shutil.copytree(shared("cases", "drift-board-outage"), tmp_path / "board", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    before = (folder / "RESULTS.md").read_bytes()
    assert codes(vac.bundle(folder, tmp_path / "out")) == {"surface-mismatch"}
    dry = run_vac("sync", folder, "--dry-run")
    assert (dry.returncode, (folder / "RESULTS.md").read_bytes()) == (0, before)
    assert "+| Gemini 3.1 Pro | 77.1% |" in dry.stdout
    assert [change.line for change in sync(folder).changes] == [18, 19, 20]
    assert vac.bundle(folder, tmp_path / "out")
    assert not sync(folder).written


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("|a|  70.0 %|\u22123.0 pts ! |down| x\n" + B, "|a|  75.0 %|+25.0 pts ! |up| x\n" + B),
        ("| a | — | — | up |\n" + B, A + B),
        ("| a | 75.0% | — pts | up |\n" + B, A + B),
        (A + "| b | 2.5% | -85.0 pts | down |\n", A + B),
        (A + "| b | 87.5% | -85.0 pts (sic) | new |\n", A + "| b | 87.5% | — pts (sic) | new |\n"),
        ("| a | 75% | 25.000 pts | a b c |\n" + B, "| a | 75% | 25.000 pts | up |\n" + B),
        ("1\u200b2 | a | 7\u200b0.0% | +25.0 pts | up |\n" + B, "1\u200b2 " + A + B),
        ("| a | 75.0% | +25.0 pts ||\n" + B, "| a | 75.0% | +25.0 pts |up|\n" + B),
    ],
)
def test_only_what_disagrees_is_rewritten(project, before, after):
    assert_becomes(project(ROWS, before), after)


def test_a_null_cell_gets_a_stand_in_for_a_wildcard_that_needs_text(project):
    rows = surface("| {model} | {_} {accuracy:.2f} |", table="standings", null="n/a")
    assert_becomes(project(rows, "| a | n/a |\n| b | x 0.88 |"), "| a | n/a 0.75 |\n| b | x 0.88 |")


@pytest.mark.parametrize(
    ("codec", "head", "declared"),
    [
        ("utf-8", b"\xef\xbb\xbf", None),
        ("utf-8", b"\xff\xe2\x82 \xf0\x9f", None),
        ("utf-16-le", b"\xff\xfe", None),
        ("utf-16-be", b"\xfe\xff", None),
        ("utf-16-le", b"\xff\xfe\x00\xd8", None),
        ("utf-32-be", b"\x00\x00\xfe\xff", None),
        ("cp1252", b"\x81\xe9", "cp1252"),
        ("cp932", b"\x87\x90\xfa\x4a", "cp932"),
    ],
)
def test_encodings_marks_line_ends_and_invalid_bytes_are_kept(project, codec, head, declared):
    def page(value):
        return head + f"floor = {value}\r\n± floor={value} floor = 0.50\rfloor = {value}\n\nend".encode(codec)

    settings = {"encoding": declared} if declared else {}
    assert_becomes(project(surface("floor = {floor}", **settings), page("0.125")), page("0.5"))


def test_a_value_beside_invalid_bytes(project):
    assert_becomes(project(surface("{floor}"), b"\xe2\x829\xe2 \xf0\x9f7\xff"), b"\xe2\x820.5\xe2 \xf0\x9f0.5\xff")


def test_several_surfaces_on_one_line_and_each_type(project):
    recipe = BOARD.replace("[values]", "[values]\nstrict = false\nsince = 2026-03-04\nmany = 1234567")
    surfaces = FLOOR + surface("{strict}, on {since}; {many:,} and {standings[a].accuracy:.0%}")
    folder = project(surfaces, "True, on 2025-01-01; 12 and 9% floor = 1", recipe=recipe)
    assert_becomes(folder, "False, on 2026-03-04; 1,234,567 and 75% floor = 0.5")


def test_the_mode_and_links_are_kept(project):
    folder = project(FLOOR + surface("top = {standings[a].accuracy}", "link.md"), "floor = 1\ntop = 1")
    (folder / "link.md").symlink_to("page.md")
    (folder / "page.md").chmod(0o751)
    assert_becomes(folder, "floor = 0.5\ntop = 0.75")
    assert (folder / "link.md").is_symlink()
    assert (folder / "page.md").stat().st_mode & 0o777 == 0o751


@pytest.mark.parametrize(
    ("value", "template", "page", "settings", "reason"),
    [
        ("a|b", "is {name}", "is x", {}, "not safe"),
        (r"a\u001b", "is {name}", "is x", {}, "not safe"),
        (r"a\"b", 'NAME = "{name}"', 'NAME = "x"', {}, "not safe"),
        ("<b>", "is {name}", "is x", {"files": "page.html"}, "not safe"),
        ("日本", "is {name}", "is x", {"encoding": "latin-1"}, "cannot be written in latin-1"),
        ("a; b", "is {name};", "is x;", {}, "would not be read"),
        ("n/a", "is {name};", "is x;", {"null": "n/a"}, "would not be read"),
        ("", "is {standings[b].points}", "is 3", {}, "has no `null`"),
        ("", "is {floor}", "is 40%", {}, "the template has none"),
    ],
)
def test_a_value_that_cannot_stand_there_is_not_written(project, value, template, page, settings, reason):
    recipe = BOARD.replace("[values]", f'[values]\nname = "{value}"')
    folder = project(surface(template, **settings), page, recipe=recipe, name=settings.get("files", "page.md"))
    assert_left_alone(folder, reason)


def test_surfaces_that_contradict_each_other(project):
    other = surface("floor = {standings[a].accuracy}")
    assert_left_alone(project(FLOOR + other, "floor = 1"), "two surfaces")
    assert_left_alone(project(FLOOR + other, "floor = 0.75"), "would not be read")


def test_an_edit_may_not_make_a_wrong_occurrence_of_another_surface(project):
    folder = project(surface("is {standings[a].verdict} ") + surface("up {floor}", "*.md"), "is down 3")
    write_files(folder, {"other.md": "up 0.5"})
    assert_left_alone(folder, "would not be read")


def test_evidence_is_never_rewritten(project):
    assert_left_alone(project(surface('"acc": {floor}', "runs.jsonl"), ""), "the source `runs` reads it")
    protected = BOARD.replace("publish =", 'protected = ["page.md"]\npublish =')
    assert_left_alone(project(FLOOR, "floor = 1", recipe=protected), "it is protected")
    assert_left_alone(project(surface("floor = {standings[a].accuracy}", "vac.toml"), ""), "it is the recipe")
    folder = project(surface('"acc": {floor}', "link.md"), "")
    (folder / "link.md").symlink_to("runs.jsonl")
    assert_left_alone(folder, "the source `runs` reads it")


def test_nothing_is_written_when_the_rows_are_refused(project):
    assert_left_alone(project(FLOOR, "floor = 1", runs=RUNS * 2), "occurs 2 times")


def test_missing_and_extra_rows_are_said_and_the_rest_is_repaired(project):
    folder = project(ROWS, A.replace("75", "10") + B.replace("b", "c"))
    assert sites(sync(folder, dry_run=True)) == {"row-not-derived", "row-not-shown"}
    result = run_vac("sync", folder)
    assert result.returncode == 1
    assert "model=b" in result.stdout
    assert (folder / "page.md").read_text(encoding="utf-8") == A + B.replace("b", "c")


def test_more_wrong_rows_than_a_report_lists(project):
    folder = project(FLOOR, "floor = 1\n" * 30)
    assert len(sync(folder, budget=vac.Budget(refusals=3)).changes) == 30


def test_a_file_that_changes_meanwhile_is_not_overwritten(project, monkeypatch):
    folder, run = project(FLOOR, "floor = 1"), repair.Repair.run
    monkeypatch.setattr(repair.Repair, "run", lambda self: (write_files(folder, {"page.md": "mine"}), run(self)))
    with pytest.raises(vac.VacError, match="changed while"):
        sync(folder)
    assert (folder / "page.md").read_text() == "mine"


def test_the_diff_stays_text(project):
    assert_stays_text(run_vac("sync", "--dry-run", project(FLOOR, NASTY.replace("\n", "\v") + " floor = 1")).stdout)
