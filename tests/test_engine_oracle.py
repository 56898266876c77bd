"""The verifier accepts exactly what `naive.py` derives, on seeded methods and rows."""

import math
import os
import random
from collections import Counter

import pytest

import naive
from random_methods import call, check, constant, literal, name, one_table, random_case, source
from support import jsonl
from vac_verifier.derive.expressions import OPERATIONS
from vac_verifier.rows.json_rows import ARROW_FROM_BYTES

TIMES = int(os.environ.get("VAC_SEEDS", "1"))


def test_small_sources(tmp_path):
    outcomes, operations, members = Counter(), set(), set()
    for seed in range(400 * TIMES):
        case = random_case(seed)
        expected = case.expected()
        outcomes.update(check(tmp_path / f"seed-{seed}", case, expected))
        if isinstance(expected, dict):
            formulas = [column["formula"] for table in case.method["tables"].values() for column in table["columns"]]
            operations.update(node["op"] for formula in formulas for node in naive.nodes(formula))
            members.update(member for part in expected["ledger"].values() for each in part.values() for member in each)
    assert 180 * TIMES < outcomes["verified"] < 320 * TIMES
    assert outcomes.keys() >= {"null-value", "order-tie", "lookup-failed", "requirement-failed", "duplicate-row"}
    assert outcomes.keys() >= {"population-short", "population-excess"}
    assert operations >= OPERATIONS.keys()
    assert members >= {"absent_members", "excluded_digest", "lookup_unmatched", "groups"}


def test_sources_large_enough_for_arrow(tmp_path):
    outcomes = Counter()
    for seed in range(20 * TIMES):
        # One number beyond 2^53 sends a whole chunk down the slow road.
        case = random_case(seed, 800, usable=lambda v, s=seed: s % 4 == 0 or isinstance(v, str) or abs(v) < 2**53)
        assert len(case.files["runs.jsonl"]) > ARROW_FROM_BYTES
        outcomes.update(check(tmp_path / f"seed-{seed}", case, case.expected()))
    assert 5 * TIMES < outcomes["verified"] < 20 * TIMES


@pytest.mark.parametrize(("last", "rounded"), [(10**1000 // 3**1000, False), (10**1000 // 3**1000 + 1, True)])
def test_terms_are_rounded_just_where_the_common_denominator_passes_1000_digits(last, rounded, tmp_path):
    last = last if math.gcd(last, 3) == 1 else last + (1 if rounded else -1)
    rows = [{"n": n, "a": a, "d": d} for n, (a, d) in enumerate([(1, 3), (1, 3), (-2, 3), (1, 3**1000), (-1, 3**1000)])]
    rows += [{"n": 5, "a": 1, "d": last}, {"n": 6, "a": -1, "d": last}]
    total = call("sum", call("div", name("a"), name("d")))
    case = one_table(rows, dict.fromkeys("nad", "int"), {"total": (total, "number")}, by=[])
    expected = case.expected()
    assert expected["tables"]["out"] == [{"total": "-0." + "0" * 49 + "1" if rounded else 0}]
    assert check(tmp_path, case, expected) == {"verified"}


def test_one_group_of_ratios_is_rounded_and_another_is_not(tmp_path):
    rng = random.Random(1)
    rows = [{"n": n, "g": int(n < 20), "a": rng.randint(-9, 9), "d": rng.randint(1, 10**9)} for n in range(400)]
    assert math.lcm(*(row["d"] for row in rows[20:])) > 10**1500
    ratio = call("div", name("a"), name("d"))
    columns = {op: (call(op, ratio), "number") for op in ["sum", "mean", "stdev", "pstdev", "stderr", "median"]}
    # A result shows 17 digits, so the later ones are brought forward.
    for op in list(columns):
        shifted = call("mul", name(op), literal("int", 10**50))
        columns[f"{op}_tail"] = call("sub", shifted, call("floor", shifted)), "number"
    case = one_table(rows, dict.fromkeys("ngad", "int"), columns, by=["g"])
    assert check(tmp_path, case, case.expected()) == {"verified"}


def test_sums_of_floats_are_exact_to_the_last_digit(tmp_path):
    rng = random.Random(2)
    rows = [{"n": n, "g": n % 25, "x": rng.uniform(-10, 10) * 10.0 ** (n % 25 - 12)} for n in range(3000)]
    shifted = call("mul", call("sum", name("x")), literal("int", 10**40))
    columns = {
        "total": (call("floor", shifted), "int"),
        "spread": (call("floor", call("mul", call("stdev", name("x")), literal("int", 10**70))), "int"),
    }
    case = one_table(rows, {"n": "int", "g": "int", "x": "number"}, columns, by=["g"])
    assert check(tmp_path, case, case.expected()) == {"verified"}


def test_a_ledger_lists_a_thousand_and_digests_all(tmp_path):
    rows = [{"n": n * 7 % 1501, "g": n % 40} for n in range(1501)]
    rules = {"most": {"when": call("ne", name("g"), literal("int", 0)), "reason": "Unfit."}}
    case = one_table(rows, {"n": "int", "g": "int"}, {"kept": (call("count"), "int")}, by=[], exclude=rules)
    case.method["sources"]["runs"] |= {"roster": {"of": "runs", "on": ["n"], "per": ["g"]}, "absent": "Not run."}
    expected = case.expected()
    assert len(expected["ledger"]["tables"]["out"]["excluded_rows"]) == 1000
    assert len(expected["ledger"]["sources"]["runs"]["absent_members"]) == 1000
    assert check(tmp_path, case, expected) == {"verified"}


def test_childless_parents(tmp_path):
    outcomes = Counter()
    for seed in range(40 * TIMES):
        rng = random.Random(seed)
        document = {g: [{"n": n} for n in range(rng.choice([0, 1, 3]))] for g in rng.sample(["p", "q", "q!", "é"], 3)}
        rows = [{"g": g, "i": row["n"], **row} for g, found in document.items() for row in found]
        case = one_table(rows, {"n": "int"}, {"runs": (call("count"), "int")}, by=["g"])
        runs = case.method["sources"]["runs"]
        runs |= {"key": ["g", "n"], "rows": [{"op": "map", "arg": "g"}, {"op": "array", "arg": "i"}]}
        runs |= rng.choice([{}, {"count": 7}]) | rng.choice([{}, {"absent": "Not run."}, {"absent": "Lost."}])
        case.files["runs.jsonl"] = jsonl([document])
        case.childless["runs"] = [{"g": g} for g, found in document.items() if not found]
        if rng.random() < 0.6:
            case.rows["info"] = [{"g": g} for g in rng.sample(["p", "q", "q!", "é", "z"], 4)]
            case.files["info.jsonl"] = jsonl(case.rows["info"])
            case.method["sources"]["info"] = source("info.jsonl", {"g": "text"}, ["g"])
            runs["roster"] = {"of": "info", "on": ["g"]}
        outcomes.update(check(tmp_path / f"seed-{seed}", case, case.expected()))
    assert min(outcomes["verified"], outcomes["population-short"]) > 5 * TIMES


@pytest.mark.parametrize(
    ("formula", "type_", "most"),
    [
        (call("exp", name("x")), "number", 1000),
        (call("comb", name("x"), literal("int", 2)), "int", 10_000),
        (call("mul", name("x"), name("x")), "int", 10**2000 - 1),
    ],
    ids=["exp", "comb", "digits"],
)
def test_limits_hold_only_where_a_value_is_evaluated(formula, type_, most, tmp_path):
    def outcome(label, x, columns, **table):
        case = one_table([{"n": 0, "x": 2}, {"n": 1, "x": x}], {"n": "int", "x": "int"}, columns, **table)
        case.method["values"] = {"most": constant("int", most)}
        return check(tmp_path / label, case, case.expected())

    too_large, count = call("gt", name("x"), name("most")), {"kept": (call("count"), "int")}
    rules = {"exclude": {"large": {"when": too_large, "reason": "Unfit."}}, "by": []}
    assert outcome("within", most, {"y": (formula, type_)}) == {"verified"}
    assert outcome("beyond", most + 1, {"y": (formula, type_)}) == {"limit-exceeded"}
    assert outcome("lazy", most + 1, {"y": (call("if", too_large, name("x"), formula), type_)}) == {"verified"}
    assert outcome("marked", most + 1, {"y": (call("sum", formula), type_)}, **rules) == {"verified"}
    required = {"positive": call("gt", formula, literal("int", 0))}
    assert outcome("required", most + 1, count, require=required, **rules) == {"verified"}
