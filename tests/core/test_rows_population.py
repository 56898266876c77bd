"""Keys, counts and rosters: SPEC.md, "Populations"."""

from types import SimpleNamespace
from unittest import mock

import pytest
from one_source import column, read, said, source

from support import jsonl
from vac_verifier.budget import Budget, Meter
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings
from vac_verifier.rows.population import check_population

COLUMNS = {"x": "int", "team": "text"}
ROSTER = {"of": "all", "on": ["x"], "per": ["team"]}


def check(documents, spec, roster=(), most=1000):
    meter, findings = Meter(Budget()), Findings(most)
    members = read({"all.jsonl": jsonl({"x": x} for x in roster)}).rows.frame if roster else None
    ledger = check_population("s", spec, read({"f.jsonl": jsonl(documents)}, spec).rows, members, meter, findings)
    return SimpleNamespace(ledger=ledger, said=said(findings), unlisted=findings.unlisted, rows=meter.spent["rows"])


def teams(**members):
    return [{"team": team, "x": x} for team, each in members.items() for x in each]


def test_a_repeated_key_is_refused_where_it_comes_again():
    spec = source(COLUMNS, key=["team", "x"])
    assert check(teams(a=[1, 2], b=[1, 3]), spec).said == []
    assert check(teams(a=[5, 1, 2, 1, 1], b=[1, 3, 3]), spec).said == [
        ("key-repeated", "f.jsonl:4", "The key team=a, x=1 occurs 3 times, first at f.jsonl:2."),
        ("key-repeated", "f.jsonl:8", "The key team=b, x=3 occurs 2 times, first at f.jsonl:7."),
    ]


@pytest.mark.parametrize(
    ("count", "sites", "absent"), [(None, [], 0), (2, ["count-exceeded"], 0), (3, [], 0), (4, ["count-short"], 1)]
)
def test_count(count, sites, absent):
    found = check(teams(a=[1, 2, 3]), source(count=count))
    assert ([site for site, *_ in found.said], found.ledger.absent, found.rows) == (sites, absent, absent)


def test_missing_members_are_listed_in_order_of_per_and_then_on():
    spec = source(COLUMNS, roster=ROSTER, absent="Not run.")
    found = check(teams(c=[2], b=[1, 2, 3], a=[3, 1]), spec, [3, 2, 1, 1])
    assert (found.said, found.ledger.absent, found.ledger.absent_reason, found.rows) == ([], 3, "Not run.", 3)
    assert found.ledger.absent_members == teams(a=[2], c=[1, 3])


def test_a_stranger_does_not_stand_in_for_a_member():
    assert check(teams(a=[1, 9]), source(COLUMNS, roster=ROSTER), [1, 2]).said == [
        ("roster-exceeded", "f.jsonl:2", "The roster `all` has no such x."),
        ("roster-short", "sources.s", "No row for team=a, x=2, which the roster lists."),
    ]


def test_a_ledger_names_1000_absent_members_and_counts_all():
    found = check(teams(a=[0], b=[0]), source(COLUMNS, roster=ROSTER, absent="Not run."), range(601))
    assert found.ledger.absent == 1200
    assert found.ledger.absent_members == teams(a=range(1, 601), b=range(1, 401))


def test_missing_members_beyond_those_listed_are_counted():
    found = check(teams(a=[0]), source(COLUMNS, roster=ROSTER), range(1201), most=2)
    assert (len(found.said), found.unlisted) == (2, 1198)


@pytest.mark.parametrize(
    ("parent", "count", "absent"),
    [
        ({"team": "a", "x": 2}, None, 1),
        ({"team": "a", "x": 1}, None, 2),
        ({"team": "a", "x": 9}, None, 2),
        ({"team": "z", "x": 2}, None, 2),
        ({"x": 2}, None, 2),
        ({"x": 2}, 6, 5),
    ],
)
def test_a_childless_parent_that_is_a_missing_member_counts_once(parent, count, absent):
    columns = {name: column(type_, f"doc.{name}") for name, type_ in COLUMNS.items()}
    spec = source(columns, "doc.runs[i]", key=["team", "x", "i"], roster=ROSTER, absent="Not run.", count=count)
    assert check([{"team": "a", "x": 1, "runs": [0]}, parent], spec, [1, 2]).ledger.absent == absent


def test_childless_parents_are_refused_in_order_of_name():
    spec = source({"x": column("int", "doc.x")}, "doc.runs[i]", key=["x", "i"])
    assert [message for *_, message in check([{"x": 3}, {"x": 1, "runs": [0]}, {"x": 2}], spec).said] == [
        "There are no rows under x=2.",
        "There are no rows under x=3.",
    ]


def test_a_repeat_is_found_where_other_combinations_have_no_row():
    spec = source({"x": "int", "team": "int"}, key=["team", "x"])
    for times in (2, 3, 4):
        rows = [{"team": team, "x": x} for team, x in [(1, 2), (2, 1), *[(1, 1)] * times]]
        assert [site for site, *_ in check(rows, spec).said] == ["key-repeated"]


def test_no_more_than_1000_missing_members_are_ever_named():
    found = check(teams(a=[0], b=[0]), source(COLUMNS, roster=ROSTER), range(601), most=5000)
    assert (len(found.said), found.unlisted) == (1000, 200)


def test_groups_that_lack_nobody_are_not_searched():
    def searches(complete):
        rows = teams(**{f"t{n}": [1, 2] for n in range(complete)}, z=[1])
        with mock.patch.object(Frame, "written", autospec=True, side_effect=Frame.written) as written:
            assert check(rows, source(COLUMNS, roster=ROSTER), [1, 2]).ledger.absent_members == teams(z=[2])
        return written.call_count

    assert searches(20) == searches(1)
