"""`vac explain`: every formula and row behind a number."""

import gc
from random import Random

import pytest
from daily_support import BOARD, NASTY, RUNS, assert_stays_text, board

import vac
from support import CLAIM, build, forge, jsonl, run_vac
from vac.explaining import Explanation, explain, listing
from vac_verifier.values import describe

CHAIN = f"""{BOARD}
[tables.overall]
from = "standings"
exclude.fresh = {{ when = "points is None", reason = "Only one run." }}
by = []
columns.mean = "mean(accuracy)"
[tables.beside]
from = "runs"
lookup = {{ from = "standings", on = ["model"] }}
columns.gap = "acc - accuracy"
"""


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return board(tmp_path_factory.mktemp("chain"), CHAIN)


def lines(rows):
    return [row.line for row in rows]


def test_the_overview_has_every_table(chain):
    found = explain(chain)
    assert [name for name, table in found.tables.items() if table.published] == ["standings"]
    assert (found.tables["overall"].rules, found.stages) == ({"fresh": 1}, [])
    assert "overall (not published): 1 of 2 rows counted" in run_vac("explain", chain).stdout


def test_one_group_has_its_own_rows_and_the_inherited_reason(chain):
    found = explain(chain, "standings", "b")
    own, above = found.stages
    assert [(group.values["accuracy"], group.included, group.excluded) for group in found.groups] == [("0.875", 1, 1)]
    assert (lines(own.counted_rows), lines(own.excluded_rows)) == ([3], [4])
    assert (own.excluded_rows[0].file, own.excluded_rows[0].rules) == ("runs.jsonl", ["outage"])
    assert (own.rules["outage"].table, own.rules["outage"].reason) == ("usable", "Absent, not wrong.")
    assert (above.listed_under, above.excluded, above.excluded_rows) == ("standings", 1, [])
    assert explain(chain, "standings", "a").stages[0].rules["outage"].rows == 0


def test_an_unpublished_table_is_traced_through_those_above(chain):
    found = explain(chain, "overall")
    assert [(s.table, [row.values["model"] for row in s.excluded_rows]) for s in found.stages] == [
        ("overall", ["b"]),
        ("standings", ["b"]),
        ("usable", []),
    ]
    assert {"mean(accuracy)", "last(acc)", "reliability < floor", "0.5"} <= {s.text for s in found.lineage["mean"]}


def test_a_lookup_is_followed_to_the_rows_that_it_matched(chain):
    own, looked_up, _ = explain(chain, "beside", ["b", "1"]).stages
    assert [row.values["gap"] for row in own.counted_rows] == [0]
    assert (lines(looked_up.counted_rows), lines(looked_up.excluded_rows)) == ([3], [4])


@pytest.mark.parametrize(
    ("table", "key", "says"),
    [
        ("standing", [], "Did you mean `standings`"),
        ("standings", ["c"], "Known here: a, b"),
        ("standings", ["a", "1"], "one value too many"),
        ("overall", ["a"], "no key"),
    ],
)
def test_a_wrong_name_is_an_error(chain, table, key, says):
    with pytest.raises(vac.VacError, match=says):
        explain(chain, table, key)


def test_every_excluded_row_is_listed_and_json_is_the_model(tmp_path, monkeypatch):
    runs = [{"model": NASTY, "day": day, "acc": day / 7, "reliability": int(day < 60)} for day in range(1300)]
    bundle = board(tmp_path, runs=runs)
    text = run_vac("explain", bundle, "standings").stdout
    assert text.count("[outage: Absent, not wrong.]") == 1240
    assert "runs.jsonl:1300 " in text
    assert "and 10 more" in text
    assert_stays_text(text)
    streamed = run_vac("explain", bundle, "standings", "--json").stdout
    assert_stays_text(streamed)
    monkeypatch.setattr(listing, "_BLOCK", 100)
    assert Explanation.model_validate_json(streamed) == explain(bundle, "standings")


def test_numbers_are_written_as_results_write_them(tmp_path):
    numbers = [0.1, -2.0, 1e-4, 9.9e-5, -1e-7, 1e15 + 0.5, 1e22, 1 / 3]
    runs = [RUNS[0] | {"day": day, "acc": number} for day, number in enumerate(numbers)]
    bundle = board(tmp_path, BOARD.replace('["standings"]', '["usable"]'), runs)
    assert [row.values for row in explain(bundle, "usable").stages[0].counted_rows] == vac.verify(bundle).tables[
        "usable"
    ]


def test_a_refused_bundle_is_said_to_be_so_first_and_last(tmp_path):
    bundle = board(tmp_path)
    forge(bundle, files={"runs.jsonl": jsonl(RUNS[:3])})
    result = run_vac("explain", bundle, "standings")
    output = result.stdout.splitlines()
    assert (result.returncode, output[0][:7], output[-1][:7]) == (1, "REFUSED", "REFUSED")
    assert "VERIFIED" not in result.stdout
    forge(bundle, files={"runs.jsonl": "{"})
    found = explain(bundle, "standings")
    assert (bool(found), found.table, found.refusals[0].code) == (False, None, "row-invalid")


def test_listed_numbers_are_written_as_results_write_them(tmp_path):
    random = Random(1)
    floats = [random.choice([-1, 1]) * random.random() * 10.0 ** random.randrange(-9, 19) for _ in range(2000)]
    floats += [1e-4, 9.999999999999999e-05, 999999999.9999999, 1e9 + 0.5, 3.0, 0.0, None]
    ints = [0, -7, 2**53 - 1, 2**53, -(2**53), 2**63 - 1, None]
    rows = [{"id": at, "x": x, "n": ints[at % len(ints)]} for at, x in enumerate(floats)]
    source = '[sources.s]\nfiles = "s.jsonl"\nkey = ["id"]\ncolumns = { id = "int", x = "number?", n = "int?" }\n'
    recipe = f'{CLAIM}publish = ["t"]\n{source}[tables.t]\nfrom = "s"\n'
    published = build(tmp_path, recipe, {"s.jsonl": jsonl(rows)}).tables["t"]
    assert [row.values for row in vac.explain(tmp_path / "out", "t").stages[0].counted_rows] == published
    text = run_vac("explain", tmp_path / "out", "t", "--all").stdout.splitlines()
    assert {f"    s.jsonl:{row['id'] + 1}  {describe(row)}" for row in published} <= set(text)


@pytest.mark.parametrize("was_on", [True, False])
def test_the_collector_is_left_as_it_was(tmp_path, was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(vac.VacError):
            explain(tmp_path / "nothing")
        assert gc.isenabled() == was_on
    finally:
        gc.enable()
