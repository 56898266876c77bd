"""SPEC.md, section 11: what a surface or the claim may show, and what it may not."""

import pytest

import vac
from refusals.case import Project
from support import CLAIM, build, codes, forge, jsonl, sites

PROJECT = Project(
    CLAIM
    + """publish = ["t"]
[values]
half = 0.5
near = 0.54
tie = 0.125
loss = -0.25
five = 5
many = 1234567
name = "GPT 4"
yes = true
day = 2026-03-04
sizes = [1, 2]
[sources.s]
files = "s.csv"
key = ["model"]
columns = { model = "text", k = "int", x = "number?" }
[tables.t]
from = "s"
exclude.gone = { when = "model == 'gone'", reason = "Withdrawn." }
columns.acc = "x / 3"
[tables.by_k]
from = "s"
by = ["k"]
columns.n = "count()"
""",
    {"s.csv": "model,k,x\ngpt-4,1,2\nb [v2],1,\ngone,5,3\n"},
)
OK, DIFFERS, ABSENT = set(), {"cell-differs"}, {"template-not-in-file"}


@pytest.fixture
def shown(tmp_path):
    def verify(template, text, encoding=None, **settings):
        file = {"path": "page"} | ({"encoding": encoding} if encoding else {})
        surface = {"files": [file], "text": template, **settings}
        bundle = PROJECT.bundle(tmp_path)
        forge(bundle, lambda m: m["method"].update(surfaces=[surface]), {"page": text.encode(encoding or "utf-8")})
        return vac.verify(bundle)

    return verify


@pytest.fixture
def claimed(tmp_path):
    def verify(statement):
        forge(PROJECT.bundle(tmp_path), lambda manifest: manifest["claim"].update(statement=statement))
        return vac.verify(tmp_path)

    return verify


def rows(*groups):
    return [(template, text, expected) for template, expected, *texts in groups for text in texts]


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    rows(
        ("F = {half}", OK, "F = 0.5", "F=.5;", "x.F  =\u00a0+0.50.", "F = 5e-1", "F = 0.5, G = 1", "F = 0.5000000001"),
        ("F = {half}", DIFFERS, "F = 0.54", "F = -0.5", "F = 0.5e1", "F = 0.5.1", "F = 0,5", "F = 0.5_4", "F = 0.5٤"),
        ("F = {half}", DIFFERS, "F = 0.500000001", "F = 1e999", "F = 0.5; F = 0.4", "F = 0.5\rF = 0.4"),
        ("F = {half}", DIFFERS, "F = 0.5\u200b4", "F = 0.5\u00ad\u20604"),
        ("F = {half}", DIFFERS, "F = 0.5%"),
        ("F = {half}%", OK, "F = 0.5%"),
        ("F = {half}", ABSENT, "F = half", "F =\n0.5", "f = 0.5", ""),
        ("F = {five}", OK, "F = 5.", "F = 5.0"),
        ("F = {five}", DIFFERS, "F = 5,000", "F = 5\u2009000", "F = 5’000", "F = 5.e3", "F = 5.000000000001"),
        ("{five} runs", OK, "5 runs", "(5 runs)", "3-5 runs"),
        ("{five} runs", DIFFERS, "15 runs", "0.5 runs", "1,005 runs", "−5 runs", "1e5 runs", "9\u200b5 runs"),
        ("{_}{five} runs", DIFFERS, "95 runs"),
        ("badge/a%20{five}%20runs", OK, "badge/a%205%20runs"),
        ("badge/a%20{five}%20runs", DIFFERS, "badge/a%2015%20runs"),
        ("Runs: 9{five}", ABSENT, "Runs: 95"),
        ("Share: 0.{five}", ABSENT, "Share: 0.5"),
        ("Runs: {five}0", ABSENT, "Runs: 50"),
        ("{many:,}", OK, "1,234,567", "1234567"),
        ("{many:,}", DIFFERS, "1,234,568", "12,34,567"),
        ("{five},{half},{_}", OK, "5,0.5,12"),
        ("2026,{half}", OK, "2026,0.5", "2026,0.5,12"),
        ("d: {loss:+.2f}", OK, "d: -0.25", "d: −0.25"),
        ("d: {loss:+.2f}", DIFFERS, "d: 0.25", "d: +0.25"),
        ("{{{five}}}", OK, "{5}"),
    ),
)
def test_a_number_is_the_whole_numeral(shown, template, text, expected):
    assert sites(shown(template, text)) == expected


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    rows(
        ("{tie:.2f}", OK, "0.12", "0.13", "0.125", "0.1250", "0.12500000000000003", "1.3e-1"),
        ("{tie:.2f}", DIFFERS, "0.11", "0.14", "0.1"),
        ("{tie:.0%}", OK, "12%", "13 %", "12.5%"),
        ("{tie:.0%}", DIFFERS, "14%", "0.125%"),
        ("{tie:.0%}", ABSENT, "13"),
        ("{near:.0f}", OK, "1", "0.5", "0.54"),
        ("{near:.0f}", DIFFERS, "0", "0.99", "1.00", "0.50", "99e-2"),
        ("{tie:.0%}", DIFFERS, "12.9%", "13.0%"),
        ("{near:.12f}", DIFFERS, "0.540000000001"),
        ("{t[gpt-4].acc}", OK, "0.6666666666666666"),
        ("{t[gpt-4].acc}", DIFFERS, "0.667"),
        ("{t[gpt-4].acc:f}", OK, "0.666667"),
    ),
)
def test_a_number_is_held_to_its_format_and_to_every_place_it_shows(shown, template, text, expected):
    assert sites(shown(template, text)) == expected


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    rows(
        ("By {name}", OK, "By GPT 4", "By  GPT\u00a0 4 ", "By GPT 4 | x"),
        ("By {name}", DIFFERS, "By GPT 4o", "By GPT 4 mini"),
        ("By {name}.", OK, "By GPT 4. And so on."),
        ("Passed: {yes}", OK, "Passed: True"),
        ("Passed: {yes}", DIFFERS, "Passed: false", "Passed: 1"),
        ("On {day}", OK, "On 2026-03-04", "On 2026-03-04T01:00+01:00"),
        ("On {day}", DIFFERS, "On 2026-03-05", "On 4 March"),
    ),
)
def test_values_that_are_no_numbers(shown, template, text, expected):
    assert sites(shown(template, text)) == expected


ROW = "| {model} | {acc:.1%} |"
GPT, NULL = "| gpt-4 | 66.7% |\n", "| b [v2] | — |\n"


@pytest.mark.parametrize(
    ("template", "text", "expected"),
    rows(
        (ROW, OK, GPT + NULL, "| Model | Acc |\n|---|---|\n" + NULL + GPT + GPT, "|gpt-4   |\u00a0 66.7%|x|b [v2]|—|"),
        (ROW, DIFFERS, GPT + "| b [v2] | 0.0% |", NULL + "| gpt-4 | — |", GPT + NULL + "| gpt-4 | 96.7% |"),
        (ROW, {"row-not-shown"}, GPT, NULL + "| gpt-4 | 66.7% or more |", NULL + "| gpt-4 | 66.7%\n|"),
        (ROW, {"row-not-derived"}, GPT + NULL + "| gone | 100.0% |", GPT + NULL + "| GPT-4 | 99.0% |"),
        ("| {model} | {acc:.2f} of {k} |", DIFFERS, "| gpt-4 | 0.67 of 1 |\n" + NULL),
        ("| {model} | {acc:.2f} of {x} |", OK, "| gpt-4 | 0.67 of 2 |\n" + NULL),
        ("{model}\t{acc:.2f}", OK, "gpt-4\t0.67\r\nb [v2]\t—\r\n"),
        ("{model}\t{acc:.2f}", ABSENT, "gpt-4|0.67\nb [v2]|—\n"),
        ("{model},{acc:.2f},{k}", OK, "gpt-4,0.67,1\nb [v2],—,1\n"),
    ),
)
def test_rows_and_null_cells(shown, template, text, expected):
    assert sites(shown(template, text, table="t", null="—")) == expected


def test_an_empty_cell_can_stand_for_null(shown):
    assert shown(ROW, GPT + "| b [v2] |  |", table="t", null="")


@pytest.mark.parametrize(("text", "expected"), [("1: 2; 5: 1", OK), ("1: 1; 5: 2", DIFFERS)])
def test_a_number_can_tell_rows_apart(shown, text, expected):
    assert sites(shown("{k}: {n}", text, table="by_k")) == expected


def test_partial_excuses_only_rows_that_are_not_derived_and_lists_them(shown):
    def partly(text):
        return shown(ROW, text + "| other | 99.0% |", table="t", null="—", partial="From a paper.")

    report = partly(GPT + NULL)
    assert report
    assert "page:3 shows model=other, which is not derived: From a paper." in report.not_verified
    assert sites(partly(GPT)) == {"row-not-shown"}
    assert sites(partly(GPT.replace("66", "96") + NULL)) == DIFFERS


def test_what_a_wildcard_skips_is_listed(shown):
    report = shown("| {_} | {half} |", "| 99% | 0.5 |")
    assert report
    assert any(line.startswith("page:") and '"99%"' in line for line in report.not_verified)


def test_each_cell_is_reported_with_its_place(shown):
    (cell,) = shown("{t[gpt-4].acc:.1%}", "\ufeff\r\n\n66.7%", "utf-16-le").cells
    assert (cell.file, cell.line, cell.key) == ("page", 3, {"model": "gpt-4"})
    assert (cell.shown, cell.exact, cell.agrees) == ("66.7%", "0.66666666666666667", True)


def test_a_list_cannot_be_shown_on_a_surface(shown):
    assert sites(shown("Sizes: {sizes}", "Sizes: 1, 2")) == {"template-unmatchable"}


@pytest.mark.parametrize(
    ("statement", "filled"),
    [
        ("{tie:.2f} {tie:.1%} {loss:.0f} {half:+} {many:,}", "0.12 12.5% 0 +0.5 1,234,567"),
        ('{t[gpt-4].acc:.0%} and {t["b [v2]"].acc:.0%}', "67% and (no value)"),
        ("{by_k[1].n}/{five}, {five}x, {half}-{near}", "2/5, 5x, 0.5-0.54"),
        ("{name}: {yes}, {sizes}, {{{day}}}", "GPT 4: true, 1, 2, {2026-03-04T00:00:00Z}"),
        ("GPT-4, Qwen2.5-7B, F1 and pass@1", "GPT-4, Qwen2.5-7B, F1 and pass@1"),
    ],
)
def test_the_claim_is_filled_in(claimed, statement, filled):
    report = claimed(statement)
    assert report
    assert report.claim.statement == filled
    assert not any(line.startswith("claim.") for line in report.not_verified)


@pytest.mark.parametrize(
    "statement",
    [
        *["99%", "(99)", "$5", "-.5", "3x", "９９", "٩٩", "½", "Ⅻ", "`99", "`a`99"],
        *["9{five}", "{five}9", "a{five}9", "a9{five}", "0.{five}", "{five},000"],
        *["{five}{five}", "{five}.{five}", "{five}\u200b{five}", "{five}e3", "{five}e{five}"],
    ],
)
def test_a_number_that_nothing_derives_is_refused(claimed, statement):
    assert sites(claimed(f"It is {statement} now.")) == {"claim-numeral"}


@pytest.mark.parametrize(
    "word", ["`99%`", "`600 of 600`", "acc=0.99", "top-99%", "improved—12", "accuracy,0.99", "准确率0.99", "\u31640.99"]
)
def test_a_figure_that_passes_is_listed_as_not_verified(claimed, word):
    report = claimed(f"It is {word} now.")
    assert report
    assert f'claim.statement says "{word}".' in report.not_verified


@pytest.mark.parametrize("placeholder", ["{t[gone].acc}", "{t.acc}", "{t[gpt-4][1].acc}", "{by_k[1.0].n}"])
def test_a_placeholder_names_one_counted_row(claimed, placeholder):
    assert sites(claimed(placeholder)) == {"placeholder-row"}


@pytest.mark.parametrize(("shown", "verdict"), [(1e-17, "verified"), (1e-6, "refused")])
def test_places_absorb_a_floats_noise_around_zero(shown, verdict, tmp_path):
    tables = '[tables.t]\nfrom = "s"\nby = []\ncolumns.sd = "pstdev(x)"\n'
    tables += '[[surfaces]]\nfrom = "said"\ntable = "t"\nplaces.sd = 4\n'
    sources = "".join(
        f'[sources.{name}]\nfiles = "s.jsonl"\nkey = []\ncolumns.{column} = "number"\n'
        for name, column in (("s", "x"), ("said", "sd"))
    )
    report = build(
        tmp_path, f'{CLAIM}publish = ["t"]\n{sources}{tables}', {"s.jsonl": jsonl([{"x": 0.1, "sd": shown}])}
    )
    assert (report.verdict, codes(report) - {"surface-mismatch"}) == (verdict, set())
