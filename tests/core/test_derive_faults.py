"""What is said of groups that cannot be derived, and of rows that are excluded."""

import hashlib

from small_projects import computing, table_over

import vac
from refusals.case import pin
from support import jsonl


def refused(formulas, rows, tmp_path, **limits):
    """The report on rows with nulls, which took the place of rows with none."""
    bundle = table_over([{"x": 1}], {"x": "int?"}, computing(*formulas, by='by = ["n"]')).bundle(tmp_path)
    pin("s.jsonl", jsonl({"n": n, "x": None} for n in range(rows)))(bundle)
    return vac.verify(bundle, budget=vac.Budget(**limits))


def test_a_row_is_named_for_the_first_thousand_groups_with_a_null(tmp_path):
    report = refused(["sum(x)"], 1001, tmp_path, refusals=2000)
    named = ["such as" in each.message for each in report.refusals if each.site == "null-in-aggregate"]
    assert named == [True] * 1000 + [False]


def test_only_a_column_that_reads_a_refused_one_is_passed_over(tmp_path):
    formulas = ["sum(x)", "count()", "c1 + max(x)", "c0 + min(x)"]
    whole, cut = (refused(formulas, 3, tmp_path / str(most), refusals=most) for most in (99, 1))
    places = [each.where for each in whole.refusals if each.site == "null-in-aggregate"]
    assert places == ["tables.t.columns.c0"] * 3 + ["tables.t.columns.c2"] * 3
    assert (cut.refusals, cut.unlisted_refusals) == (whole.refusals[:1], len(whole.refusals) - 1)


def test_the_digest_of_an_excluded_row_with_no_key(tmp_path):
    rule = 'exclude.few = { when = "c0 < least", reason = "Too few." }'
    project = table_over([{}], {}, computing("count()"), more=f'[tables.u]\nfrom = "t"\n{rule}\n[values]\nleast = 2')
    digest = vac.verify(project.bundle(tmp_path)).ledger.tables["u"].excluded_digest
    assert digest == "sha256:" + hashlib.sha256(b'["few"]\n').hexdigest()
