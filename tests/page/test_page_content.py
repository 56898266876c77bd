"""What a page says, and what it must not."""

import re

import pytest
from markupsafe import Markup
from page_support import BOARD, RUNS, examine, hostile, runs, words

from support import CLAIM, forge
from vac.api import examine_bundle
from vac.page import Link, Section, render_document, render_page
from vac_verifier.report import Assumption, History, Refusal, Report, SourceHistory

CHAIN = """
[tables.models]
from = "runs"
exclude.outage = { when = "answered < floor", reason = "Rate-limited." }
by = ["model"]
columns.score = "mean(acc)"

[tables.board]
from = "models"
by = []
columns.overall = "mean(score)"
"""


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    return examine(tmp_path_factory.mktemp("board"), runs(1, 1, 0.25, model="down") + runs(0, 1, 1, 1, model="up"))


@pytest.mark.parametrize("bare", [False, True])
def test_verdict_comes_first_and_counts_stand_beside_the_numbers(board, bare):
    page = render_page(board.report if bare else board)
    text = words(page)
    assert text.startswith("Verified ")
    assert "down outage 0.1875 0.0625 2 1 up 0.375 0.072168… 3 1" in text
    assert "board 5 of 7 rows included, 2 excluded" in text
    assert "down: its numbers are from earlier runs. Latest: t=2, acc=0.375, answered=0.25" in text
    expected = ["A claim.", "score = mean(acc)", "They are invented.", "model=up, t=0 (outage)", "floor = 0.5"]
    for part in (*expected, *board.report.not_verified, board.report.bundle, board.report.method):
        assert part in text
    assert ("<svg" in page) != bare


def test_exclusion_in_an_unpublished_table_is_shown_with_the_number(tmp_path):
    text = words(render_page(examine(tmp_path, runs(1, 0, 0, 1), CHAIN)))
    assert "2 of 4 rows excluded as outage upstream, in models, when answered < floor. Rate-limited." in text


def test_absent_rows_are_shown_with_the_number(tmp_path):
    sources = RUNS + 'count = 5\nabsent = "Lost in a crash."\n'
    text = words(render_page(examine(tmp_path, runs(1, 1), sources=sources)))
    assert "3 rows absent from the source runs, which has 2. Lost in a crash." in text


def test_rows_without_a_key_are_named_by_their_place(tmp_path):
    tables = '[tables.board]\nfrom = "runs"\ncolumns.twice = "2 * acc"\n'
    page = render_page(examine(tmp_path, runs(1, 1), tables, RUNS.replace('["model", "t"]', "[]")))
    assert "runs.jsonl · @row 2" in words(page)


def test_report_with_tables_alone():
    tables = {"totals": [{"rate": "0.25"}], "ragged": [{"id": "a", "x": 1}, {"id": "b", "y": 2}], "none": []}
    text = words(render_page(Report(verdict="verified", format="vac/0.1", tables=tables)))
    for part in ("rate 0.25", "id x y a 1 — b — 2", "no counted rows", "vac/0.1"):
        assert part in text


def test_numbers_that_a_statement_does_not_bind_are_flagged_beside_it(board):
    def above_the_tables(**changes):
        return words(render_page(board.report.model_copy(update=changes)).partition('id="tables"')[0])

    assert "not verified" not in above_the_tables()
    assert "not verified" in above_the_tables(format="vac/0.2")
    assert "not verified" in above_the_tables(claim=board.report.claim.model_copy(update={"statement": "`99%`"}))


def test_refused_page_shows_no_result(tmp_path):
    claim = CLAIM.replace("A claim.", "It scores {board[m].score}.")
    assert "It scores 0.1875." in render_page(examine(tmp_path, runs(1, 1), claim=claim))
    forge(tmp_path / "out", lambda manifest: manifest["results"]["ledger"]["sources"]["runs"].update(rows=3))
    refused = examine_bundle(tmp_path / "out")
    assert refused.report.tables
    page = render_page(refused)
    assert words(page).startswith("Refused No number in this bundle is verified.")
    assert "ledger-mismatch" in page
    assert refused.report.refusals[0].hint in words(page)
    for part in ("Verified", "0.1875", "<svg", "<table"):
        assert part not in page


def test_every_refusal_is_listed_or_counted():
    fields = {"code": "duplicate-row", "kind": "contradicted", "obligation": "POP-1", "site": "s", "hint": "Fix it."}
    refusals = [Refusal(where=f"<i>:{line}", message="Twice.", **fields) for line in range(1000)]
    notes = ["Not run, because its input was refused: table `board`."]
    text = words(render_page(Report(verdict="refused", refusals=refusals, unlisted_refusals=7, not_verified=notes)))
    for part in ("refused for 1,007 reasons", "<i>:0 Twice.", "<i>:999 Twice.", "7 more reasons", *notes):
        assert part in text


@pytest.mark.parametrize("verdict", ["verified", "refused"])
def test_signatures_assumptions_and_history(verdict):
    assumptions = [
        Assumption(name="frozen", statement="Same.", status="attested", command=["a", "b c"], probed="P", expires="E"),
        Assumption(name="fair", statement="Fair.", status="unbound", unbound="Semantic."),
        Assumption(name="fresh", statement="New.", status="refused"),
    ]
    history = History(since="sha256:old", sources={"runs": SourceHistory(kept=5, added=2, backdated=1)})
    report = Report(verdict=verdict, signatures=["SHA256:key"], assumptions=assumptions, history=history)
    page = render_page(report)
    section = words("<body>" + re.search(r'<section id="assumptions">.*?</section>', page, re.DOTALL)[0])
    assert "attested frozen Same. Probe: a 'b c' Probed: P. Expires: E." in section
    assert "unbound fair Fair. No probe: Semantic. refused fresh New." in section
    assert "verified" not in section.lower()
    assert "SHA256:key" in page
    assert "runs: 5 rows kept, 2 added, 1 backdated" in words(page)
    assert not re.search("Signe[rd]", page)
    assert "Signer Ada" in words(render_page(report.model_copy(update={"signer": "Ada"})))


def test_hostile_names_stay_text(tmp_path):
    page = render_page(hostile(tmp_path))
    for markup in ("<script", "<img", "two\nlines"):
        assert markup not in page
    for name in ("<script>alert(1)</script>", "=cmd()", r"two\nlines", "$x^2$ {{7*7}}"):
        assert name in words(page)


def test_a_name_cannot_reverse_the_numbers_beside_it(tmp_path):
    page = render_page(examine(tmp_path, runs(1, 0, model="a\u202eb")))
    assert "\u202e" not in page
    assert r"a\u202eb" in page


def test_long_table_keeps_its_outages_and_says_what_is_left_out(tmp_path):
    rows = [row for number in range(250) for row in runs(1, number < 249, model=f"m{number:03}")]
    text = words(render_page(examine(tmp_path, [row | {"answered": int(row["answered"])} for row in rows], BOARD)))
    assert "m249 outage 0.125" in text
    assert "m199" not in text
    for note in (
        "not a fair sample",
        "Left off this page: 50 more rows",
        "Only 24 of 250 groups are drawn",
        "Only 20 of 250 rows",
    ):
        assert note in text


def test_wide_reports_are_cut_and_say_so():
    tables = {f"t{number}": [{f"c{column}": column for column in range(45)}] for number in range(103)}
    text = words(render_page(Report(verdict="verified", tables=tables)))
    assert "5 more columns" in text
    assert "3 more tables" in text


def test_another_site_can_add_links_and_sections(board):
    sections = [Section("Plain", "<b>text</b>"), Section("Marked", Markup("<b>markup</b>"))]
    page = render_page(board, navigation=[Link("<All>", '../"index.html')], sections=sections)
    for part in ('<a href="../&#34;index.html">&lt;All&gt;</a>', "&lt;b&gt;text", "<b>markup</b>"):
        assert part in page
    assert "&lt;script&gt;" in render_document("Index", "<script>")
