"""SPEC.md, sections 15 to 17, and the list of files that are only pinned."""

import json
from base64 import b64encode

import pytest
from small_projects import computing, table_over

import vac
from refusals.assumptions import RECORDED_BOARD, recorded
from refusals.case import BOARD, NOW, Project, both, put
from refusals.container import attached
from refusals.signatures import LOW_ORDER, OWNER, by_low_order_key, signed
from support import CLAIM, sites


@pytest.mark.parametrize(("count", "more"), [(5, ""), (6, " and 1 more"), (8, " and 3 more")])
def test_five_unread_files_are_named(count, more, tmp_path):
    report = vac.verify(attached(*"abcdefgh"[:count]).bundle(tmp_path))
    assert report.not_verified[-1] == f"Pinned, but not read: notes/a, notes/b, notes/c, notes/d, notes/e{more}."


@pytest.mark.parametrize(("size", "expected"), [(65_536, set()), (65_537, {"envelope-malformed"})])
def test_the_largest_envelope(size, expected, tmp_path):
    signed(OWNER)(bundle := BOARD.bundle(tmp_path))
    (bundle / "vac.sig.json").write_bytes((bundle / "vac.sig.json").read_bytes().ljust(size))
    assert sites(vac.verify(bundle)) == expected


def test_the_points_of_low_order_are_told_from_their_neighbours(tmp_path):
    bundle, found = BOARD.bundle(tmp_path), []
    for y in (LOW_ORDER[-1], LOW_ORDER[-1] + 1):
        by_low_order_key(y)(bundle)
        found.append(sites(vac.verify(bundle)))
    assert found == [{"key-low-order"}, {"signature-wrong"}]


@pytest.mark.parametrize("longer", ["", "x", "xx"])
def test_base64_needs_no_padding(longer, tmp_path):
    signed(OWNER, says={"note": longer}, encode=lambda data: b64encode(data).rstrip(b"="))(
        bundle := BOARD.bundle(tmp_path)
    )
    assert len(vac.verify(bundle).signatures) == 1


def test_a_malformed_record_is_refused_for_its_first_fault(tmp_path):
    recorded(probe=1, control="none")(bundle := RECORDED_BOARD.bundle(tmp_path))
    (refusal,) = vac.verify(bundle, at=NOW).refusals
    assert (refusal.site, "should be a valid string" in refusal.message) == ("record-malformed", True)


def test_an_earlier_bundle_is_refused_for_its_first_fault(tmp_path):
    both(put("claim.scope", "TODO(a)"), put("results.values.floor", 1))(old := BOARD.bundle(tmp_path / "old"))
    (refusal,) = vac.verify(BOARD.bundle(tmp_path / "new"), since=old).refusals
    assert (refusal.site, refusal.message.endswith('claim.scope: This is still a draft: "TODO(a)"')) == (
        "earlier-refused",
        True,
    )


def history(old, new, tmp_path):
    return vac.verify(new.bundle(tmp_path / "new"), since=old.bundle(tmp_path / "old"))


@pytest.mark.parametrize(("type_", "added", "backdated"), [("time", 1, 1), ("text", 2, 0)])
def test_a_new_row_is_backdated_by_the_first_time_column(type_, added, backdated, tmp_path):
    rows = [{"a": "x", "day": f"2026-03-0{day}"} for day in (1, 5, 3, 7)]
    old, new = (table_over(some, {"a": "text", "day": type_}, computing("count()")) for some in (rows[:2], rows))
    assert history(old, new, tmp_path).history.sources["s"].model_dump() == {
        "kept": 2,
        "added": added,
        "backdated": backdated,
    }


@pytest.mark.parametrize(("formula", "expected"), [("sum(id)", set()), ("sum(id * i)", {"row-changed"})])
def test_a_position_may_shift_unless_a_formula_reads_it(formula, expected, tmp_path):
    recipe = (
        f'{CLAIM}publish = ["t"]\n[sources.s]\nfiles = "s.json"\nrows = "doc[i]"\nkey = ["id"]\ncolumns.id = "int"\n'
    )
    recipe += f'[tables.t]\nfrom = "s"\n{computing(formula)}'
    old, new = (Project(recipe, {"s.json": json.dumps([{"id": id_} for id_ in ids])}) for ids in ([1], [2, 1]))
    assert sites(history(old, new, tmp_path)) == expected
