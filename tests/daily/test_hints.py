"""A hint is offered when another derivation really gives what is shown."""

import statistics

import pytest

import vac
from support import CLAIM, build, forge, jsonl
from vac.hints import attach

RECIPE = f"""{CLAIM}
publish = ["all"]
[sources.rows]
files = "rows.jsonl"
key = ["id"]
columns = {{ id = "int", task = "text", ok = "bool", late = "bool" }}
[tables.all]
from = "rows"
exclude.late = {{ when = "late", reason = "Timed out." }}
by = []
columns.n = "count()"
columns.acc = "mean(ok)"
columns.percent = "100 * count(ok) / n"
columns.sd = "stdev(ok)"
columns.psd = "pstdev(ok)"
columns.se = "stderr(ok)"
[tables.tasks]
from = "rows"
by = ["task"]
columns.acc = "mean(ok)"
[tables.group]
from = "tasks"
by = []
columns.acc = "mean(acc)"
"""
# 500 rows count, of which 333 pass: 93 of 100 in one task, and 240 of 400 in the other. 20 of 40 late rows pass.
ROWS = [
    {"id": i, "task": "small" if i < 100 else "large", "ok": i < 93 or 100 <= i < 340 or i >= 520, "late": i >= 500}
    for i in range(540)
]
SCORES = [float(row["ok"]) for row in ROWS[:500]]


def refusal(folder, placeholder, shown, **options):
    recipe = f'{RECIPE}[[surfaces]]\nfiles = "page.md"\ntext = "is {placeholder}"'
    (found,) = build(folder, recipe, {"rows.jsonl": jsonl(ROWS), "page.md": f"is {shown}"}, **options).refusals
    assert found.code == "surface-mismatch"
    return found


@pytest.mark.parametrize(
    ("placeholder", "shown", "words"),
    [
        ("{all.acc:.2%}", f"{333 / 499:.2%}", "with a denominator of 499, not 500"),
        ("{all.percent:.2f}", f"{33300 / 540:.2f}", "with a denominator of 540, not 500"),
        ("{all.acc}", 333 / 487, "with a denominator of 487, not 500"),
        ("{all.acc:.1%}", f"{353 / 540:.1%}", "without the exclusion `late` of `all`"),
        ("{all.n}", 540, "without the exclusion `late` of `all`"),
        ("{all.acc:.3f}", "0.765", "as a macro average over `task`"),
        ("{all.percent:.1f}", "76.5", "as a macro average over `task`"),
        ("{group.acc:.4f}", f"{353 / 540:.4f}", "as a micro average, with each row of `tasks` weighted by its size"),
        ("{all.sd:.5f}", f"{statistics.pstdev(SCORES):.5f}", "with the population deviation"),
        ("{all.se}", statistics.pstdev(SCORES) / 500**0.5, "with the population deviation"),
        ("{all.psd}", statistics.stdev(SCORES), "with the sample deviation"),
        ("{all.acc:.2f}", "0.66", "if truncated"),
    ],
)
def test_the_cause_is_named_and_no_other(tmp_path, placeholder, shown, words):
    hint = refusal(tmp_path, placeholder, shown).hint
    assert f"would match {words}" in hint
    assert ", or " not in hint
    assert "vac sync" in hint


@pytest.mark.parametrize(
    ("placeholder", "shown"),
    [
        ("{all.acc:.2%}", "12.34%"),
        ("{all.acc:.1f}", "0.8"),
        ("{all.acc:.1f}", "0.6"),
        ("{all.acc:.0%}", "65%"),
        ("{all.acc:.1%}", "66.7%"),
        ("{all.acc}", "0.9"),
        ("{all.acc}", "1.2.3"),
    ],
)
def test_a_coincidence_is_no_hint(tmp_path, placeholder, shown):
    assert "would match" not in refusal(tmp_path, placeholder, shown).hint


def test_a_search_that_runs_out_changes_only_the_hint(tmp_path, monkeypatch):
    hinted = refusal(tmp_path, "{all.n}", 540)
    monkeypatch.setitem(attach._ALLOWANCE, "steps", 10)  # noqa: SLF001
    bare = refusal(tmp_path, "{all.n}", 540)
    assert "would match" not in bare.hint
    assert bare.model_copy(update={"hint": hinted.hint}) == hinted


def test_verify_gives_hints_and_a_summary_is_not_sent_to_sync(tmp_path):
    recipe = f"""{RECIPE}[sources.told]
files = "told.json"
key = []
columns.acc = "number"
[[surfaces]]
from = "told"
table = "all"
"""
    assert build(tmp_path, recipe, {"rows.jsonl": jsonl(ROWS), "told.json": '{"acc": 0.666}'})
    forge(tmp_path / "out", files={"told.json": '{"acc": 0.765}'})
    (found,) = vac.verify(tmp_path / "out").refusals
    assert "macro average" in found.hint
    assert "vac sync" not in found.hint


def repeats(folder, rows, recipe=RECIPE):
    report = build(folder, recipe, {"rows.jsonl": jsonl(rows)})
    assert {each.code for each in report.refusals} == {"duplicate-row"}
    (hint,) = {each.hint for each in report.refusals}
    return hint


def test_repeats_that_differ_by_an_undeclared_field(tmp_path):
    rows = [row | {"filter": name, "ms": row["id"] + len(name)} for name in ("strict", "flexible") for row in ROWS]
    assert "differ by `filter`" in repeats(tmp_path, rows)
    rows = [row | {"note": "x" if row["id"] < 300 else 1, "meta": {"seed": seed}} for seed in (1, 2) for row in ROWS]
    assert "differ by `meta.seed`" in repeats(tmp_path, rows)


def test_repeats_that_differ_by_a_declared_column(tmp_path):
    hint = repeats(tmp_path, [ROWS[0], ROWS[0] | {"task": "other"}])
    assert "differ by `task`" in hint
    assert "declare" not in hint


def test_a_true_repeat_is_not_explained_by_its_score_or_its_timing(tmp_path):
    rows = [row | {"ms": at} for at, row in enumerate([*ROWS, ROWS[0] | {"ok": False}])]
    assert "differ by" not in repeats(tmp_path, rows)


def test_repeats_in_a_csv_file(tmp_path):
    files = {"rows.csv": "ID,task,ok,late,Filter\n1,a,true,false,x\n1,a,true,false,y\n"}
    (found,) = build(tmp_path, RECIPE.replace("rows.jsonl", "rows.csv"), files).refusals
    assert "differ by `Filter`" in found.hint
