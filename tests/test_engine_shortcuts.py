"""The engine's quicker roads, at their edges: each is really taken, and gives what the plain one gives."""

import random
from collections import Counter
from decimal import Context, Decimal
from fractions import Fraction

import pyarrow as pa
import pytest

import vac
from random_methods import call, check, literal, name, one_table, random_case, verify
from vac_verifier import arrays
from vac_verifier.budget import Budget, Meter
from vac_verifier.column import Column, distinct
from vac_verifier.derive import aggregates, ledger, sums
from vac_verifier.derive.arithmetic import Arithmetic

RATIO = call("div", name("x"), name("y"))
TYPES = {"n": "int", "g": "int", "x": "number", "y": "number", "i": "int", "b": "bool"}


@pytest.fixture
def taken(monkeypatch):
    """Counts the terms that `formula_sums` added, under True, and those that it declined."""
    seen = Counter()

    def watched(*args, **kwargs):
        found = sums.formula_sums(*args, **kwargs)
        seen[found is not None] += 1
        return found

    monkeypatch.setattr(aggregates, "formula_sums", watched)
    return seen


@pytest.fixture
def small_pieces(monkeypatch):
    for module, size in ((sums, "_BLOCK"), (sums, "_SLICE"), (ledger, "_SLICE")):
        monkeypatch.setattr(module, size, 7)


def summed(rows, term, ops=("sum", "mean", "stderr"), **table):
    """A result shows 17 digits, so the later ones are brought forward."""
    columns = {op: (call(op, term), "number") for op in ops}
    columns |= {f"{op}_digits": (call("floor", call("mul", name(op), literal("int", 10**70))), "int") for op in ops}
    rows = [{"n": n, "g": 0, "x": 1, "y": 1, "i": 1, "b": True} | row for n, row in enumerate(rows)]
    return one_table(rows, TYPES, columns, by=["g"], **table)


def arithmetic(rng, depth):
    if depth == 0:
        return rng.choice([*map(name, "xxyyib"), literal("number", -0.3), literal("int", 1000)])
    op = rng.choice(["add", "sub", "mul", "div", "div", "neg", "abs"])
    return call(op, *(arithmetic(rng, rng.randrange(depth)) for _ in range(1 if op in {"neg", "abs"} else 2)))


@pytest.mark.usefixtures("small_pieces")
def test_sums_of_arithmetic(tmp_path, taken):
    outcomes = Counter()
    for seed in range(60):
        rng = random.Random(seed)
        # Group 3 is excluded whole, and group 0 is large enough to have its terms rounded.
        rows = [
            {
                "g": rng.choice([0] * 12 + [1, 2, 3, 4]),
                "x": rng.uniform(-1, 1) * 10.0 ** rng.randint(-12, 12),
                "y": rng.choice([rng.uniform(-9, 9), 2, 0.1]),
                "i": rng.choice([-1, 1]) * rng.randint(1, 10 ** (25 if seed % 4 == 0 else 9)),
                "b": rng.random() < 0.9,
            }
            for _ in range(120)
        ]
        term = call(rng.choice(["add", "sub", "mul", "div"]), name("x"), arithmetic(rng, 3))
        rule = {"when": call("eq", name("g"), literal("int", 3)), "reason": "Unfit."}
        case = summed(rows, term, rng.choice([["sum", "mean"], ["mean", "stdev", "pstdev"]]), exclude={"third": rule})
        outcomes.update(check(tmp_path / str(seed), case, case.expected()))
    assert taken[True] > 40
    assert min(taken[False], outcomes["null-value"]) > 1


@pytest.mark.usefixtures("small_pieces")
def test_small_pieces_change_nothing(tmp_path):
    outcomes = Counter()
    for seed in range(40):
        case = random_case(seed, 30)
        outcomes.update(check(tmp_path / str(seed), case, case.expected()))
    assert outcomes["verified"] > 10


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize(("last", "rounded"), [(2**1000 - 2, False), (2**1000, True)], ids=["below", "at"])
def test_a_common_denominator_of_exactly_1001_digits_is_too_long(last, rounded, tmp_path):
    """The other terms, in an earlier block, have 5^1000. With 2^1000 the whole is 10^1000."""
    rows = [{"x": sign, "y": 5**1000} for sign in (1, -1) * 4] + [{"x": 1, "y": last}, {"x": 2, "y": 4}]
    total = call("sub", call("sum", RATIO), call("div", literal("int", 1), literal("int", last)))
    case = summed(rows, RATIO, ["sum"])
    is_exact = call("eq", total, literal("number", 0.5))
    case.method["tables"]["out"]["columns"].append({"name": "is_exact", "formula": is_exact, "type": "bool"})
    expected = case.expected()
    assert expected["tables"]["out"][0]["is_exact"] is not rounded
    assert check(tmp_path, case, expected) == {"verified"}


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("groups", [7, 8, 30])
def test_floats_in_more_groups_than_a_slice_has_rows(groups, tmp_path):
    rng = random.Random(groups)
    case = summed([{"g": n % groups, "x": rng.random() * 10.0 ** rng.randint(-9, 10)} for n in range(90)], name("x"))
    assert check(tmp_path, case, case.expected()) == {"verified"}


def test_a_factor_that_cancels_is_no_part_of_the_common_denominator(tmp_path, taken):
    rng = random.Random(3)
    rows = [{"x": (factor := rng.randint(1, 10**12)), "y": 3 * factor} for _ in range(300)]
    case = summed(rows, RATIO)
    assert case.expected()["tables"]["out"][0]["sum"] == 100
    assert check(tmp_path, case, case.expected()) == {"verified"}
    assert taken == {True: 1}


@pytest.mark.parametrize(
    ("rows", "ops", "quick", "outcome"),
    [
        ([{"x": x} for x in (1, 1, 2, 3, *[1] * 9)], ["sum"], True, "verified"),
        ([{"x": x} for x in (1, 1, 2, 2, *range(9))], ["sum"], False, "verified"),
        ([{"x": 1}, {"x": 2**512 - 1}], ["sum"], True, "verified"),
        ([{"x": 1}, {"x": -(2**512)}], ["sum"], False, "verified"),
        ([{"x": 1}, {"y": 2**512}], ["sum"], False, "verified"),
        ([{"x": 1}, {"y": 0}], ["sum"], False, "null-value"),
        ([{"x": 1}, {"y": None}], ["sum"], False, "null-value"),
        ([{"x": 1}, {"x": 2}], ["sum", "max"], None, "verified"),
    ],
    ids=["varied", "repeating", "short", "long", "long divisor", "zero divisor", "null", "values wanted"],
)
def test_where_arithmetic_is_left_to_evaluate(rows, ops, quick, outcome, tmp_path, taken):
    case = summed(rows, RATIO, ops)
    case.method["sources"]["runs"]["columns"]["y"]["nullable"] = True
    assert check(tmp_path, case, case.expected()) == {outcome}
    assert taken == ({} if quick is None else {quick: 1})


def test_a_zero_divisor_within_a_divisor_is_a_null(tmp_path):
    case = summed([{"x": 1}, {"y": 0}], call("div", name("i"), RATIO))
    assert check(tmp_path, case, case.expected()) == {"null-value"}


def codes_within(budget, folder, case):
    assert verify(folder, case.method, case.files, case.expected())
    return {refusal.site for refusal in vac.verify(folder, budget=budget).refusals}


@pytest.mark.parametrize(("y", "sites"), [(10**10 - 1, set()), (10**10, {"limit-digits"})])
def test_the_limit_on_digits_holds_for_terms_that_cancel(y, sites, tmp_path):
    rows = [{"n": n, "x": x, "y": y} for n, x in enumerate([10**10, -(10**10)])]
    total = call("sum", call("mul", name("x"), name("y")))
    case = one_table(rows, dict.fromkeys("nxy", "int"), {"total": (total, "int")}, by=[])
    assert codes_within(Budget(digits=20), tmp_path, case) == sites


@pytest.mark.parametrize(("terms", "sites"), [(2, set()), (20, {"limit-steps"})])
def test_sums_of_arithmetic_are_charged(terms, sites, tmp_path, taken):
    term = name("n")
    for _ in range(5):
        term = call("add", term, term)
    columns = {f"s{k}": (call("sum", call("add", term, literal("int", k))), "int") for k in range(terms)}
    case = one_table([{"n": n} for n in range(400)], {"n": "int"}, columns, by=[])
    assert codes_within(Budget(steps=100_000), tmp_path, case) == sites
    assert taken.keys() == {True}


@pytest.mark.parametrize("value", [999999999.9999999, -1e9, 1.2345678901234567e-8, 9.999999999999999e-9, 0.0])
def test_many_floats_at_the_ends_of_the_decimal_range(value):
    size, exact = 200_000, Fraction(repr(value))
    column, ids = Column("number", pa.repeat(value, size)), pa.repeat(pa.scalar(1, pa.int32()), size)
    empty, (common, total, squares) = sums.column_sums(column, ids, 2, squared=True)
    assert empty[1:] == (0, 0)
    assert (Fraction(total, common), Fraction(squares, common**2)) == (size * exact, size * exact**2)


@pytest.mark.parametrize("value", [2**31 - 1, 2**31, -(2**31), 2**62 - 1, 2**62, -(2**62) - 1])
@pytest.mark.parametrize("squared", [False, True])
def test_integer_sums_never_wrap(value, squared):
    found = sums.column_sums(Column.of("int", [value] * 2), pa.array([0, 0], pa.int32()), 1, squared=squared)
    assert found == [(1, 2 * value, 2 * value**2 * squared)]


def test_roots_are_those_of_the_decimal_module():
    rng, roots = random.Random(4), Arithmetic(Meter(Budget()), "test")
    halves = [(rng.randrange(10**49, 3 * 10**49) * 10 + 5) ** 2 for _ in range(200)]
    numbers = [0, 1, 4, 10**100 - 1, 10**99, *(half + off for half in halves for off in (-100, 0, 100))]
    numbers += [rng.randrange(10 ** rng.randint(1, 120)) for _ in range(500)]
    for number in numbers:
        for scale in (1, 10, 10**301, 3):
            argument = Context(prec=100).divide(Decimal(number), scale)
            assert roots.sqrt(Fraction(number, scale)) == Fraction(Context(prec=50).sqrt(argument)), (number, scale)


@pytest.mark.parametrize(("width", "count"), [(30, 2), (31, 2), (32, 2), (33, 2), (62, 2), (63, 2), (65, 2), (41, 3)])
def test_ids_stay_distinct_past_32_and_64_bits(width, count):
    rows = [(value,) * width for value in range(count)]
    rows += [tuple(int(at == place) for at in range(width)) for place in range(width)] * 2
    ids, examples = distinct([Column.of("int", values) for values in zip(*rows, strict=True)], len(rows))
    assert len(examples) == len(set(rows))
    assert [rows[row] for row in examples.take(ids).to_pylist()] == rows


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        (arrays.BOOL, [True, False] * 5),
        (arrays.INT32, [2**31 - 1, -1]),
        (arrays.INT64, [2**63 - 1, -(2**63), 0]),
        (arrays.FLOAT, [0.1, 2, -5e-324]),
        (arrays.TEXT, ["", "é\U0001f600", "a\x00b"]),
    ],
)
def test_arrays_are_those_that_arrow_makes(type_, values):
    for each in ([], [None], values, [None, *values, None]):
        made = arrays.array(each, type_)
        made.validate(full=True)
        assert made.equals(pa.array(each, type_))


def test_the_engine_hands_arrow_no_python_value(tmp_path, monkeypatch):
    """Each would import pandas where it is installed."""
    calls, repeat = [], pa.repeat
    for module in (pa, pa.lib):
        for maker in ("array", "scalar"):
            monkeypatch.setattr(module, maker, lambda *args, **_: calls.append(args))
    monkeypatch.setattr(pa, "repeat", lambda value, size: repeat(value.cast(value.type), size))
    for seed in range(60):
        case = random_case(seed)
        check(tmp_path / str(seed), case, case.expected())
    assert calls == []
