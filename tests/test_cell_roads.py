"""`CellReader.many` gives what `CellReader.one` gives, for every type and setting, whichever road it takes."""

import itertools
import math
import os
import random
from collections import Counter

import pyarrow as pa
import pytest

from random_methods import VALUES, constant
from vac_verifier.bundle.method import Dialect, SourceColumn
from vac_verifier.column import Column
from vac_verifier.rows.cells import ARROW_FROM_ROWS, CellReader, Invalid, read_numeral

TIMES = int(os.environ.get("VAC_SEEDS", "1"))
NUMERALS = [
    *(
        "1",
        "0",
        "2",
        "3",
        "0.5",
        "+1",
        "-0",
        "1.",
        ".5",
        "1e2",
        "1E-400",
        "1e400",
        "007",
        "0.1",
        "1,5",
        "1,000",
        "1.000",
    ),
    *(
        "9007199254740993",
        "9007199254740991.5",
        "\u22121",
        " 1",
        "1\n",
        "٣",
        "1_0",
        "0x1",
        "nan",
        "NaN",
        "inf",
        "N/A",
        "C",
    ),
    *("", " ", "true", "FALSE", "0." + "0" * 4000, "1e99999999999999999999", "0e99999999999999999999", "1e-4294967297"),
]
TIMES_TEXT = [
    *VALUES["time"],
    *("2023-02-29T00:00:00Z", "2024-01-01T24:00:00Z", "2024-01-01T23:59:60Z", "2024-13-01T00:00:00Z", "01/02/2024"),
    *("2024-01-01T00:00:00+24:00", "2024-01-01T00:00:00+00:60", "2024-01-01T00:00:00-23:59", "0000-01-01T00:00:00Z"),
    *(
        "1677-09-21T00:12:43.145224191Z",
        "1677-09-21T00:12:44+01:00",
        "2262-04-11T23:47:16-00:01",
        "2024-01-01T00:00:00Z\n",
    ),
    *("2262-04-11T23:47:16.9Z", "0001-01-01T00:00:00+01:00", "2024-01-01T00:00:00.1234567891Z", "N/A"),
]
RAW = {
    "bool": VALUES["bool"],
    "int": [*VALUES["int"], 1.0, 1.5, -0.0, 1e23],
    "number": [*VALUES["number"], math.nan, math.inf, -math.inf],
    "text": [*VALUES["text"], "a ", "\u00a0a", "a\t", "a\n", "\n", "N/A", "C"],
    "time": TIMES_TEXT,
    "numeral": NUMERALS,
    "other": [[], {}, True, 1, "1"],
}


def random_reader(rng, type_):
    spec, plain = {"type": type_, "at": [], "nullable": rng.random() < 0.6}, VALUES.get(type_)
    if rng.random() < 0.25:
        spec["null"] = rng.sample(["N/A", "NaN", "Infinity", "1", "a"], 2)
    for setting in ("min", "max", "one_of", "map") if plain else ():
        if rng.random() < 0.15:
            spec[setting] = {
                "one_of": constant(type_, plain[:5]),
                "map": [(text, constant(type_, rng.choice(plain))) for text in ("C", "a", "1")],
            }.get(setting) or constant(type_, rng.choice(plain))
    spelling = rng.choice(
        [{}, {}, {}, {"trim": True}, {"trim": False}, {"decimal": ",", "thousands": "."}, {"thousands": ","}]
    )
    dialect = Dialect(file="f", time_formats=rng.choice([{}, {"c": "%d/%m/%Y"}]), **spelling)
    return CellReader("c", SourceColumn.model_validate(spec), dialect, textual=rng.random() < 0.5)


def holders(raw):
    """The same values, as each reader might hand them over."""
    yield raw * -(-ARROW_FROM_ROWS // len(raw))
    kinds = set(map(type, raw)) - {type(None)}
    if kinds <= {str}:
        yield from (pa.array(raw, kind) for kind in (pa.string(), pa.large_string(), pa.string_view()))
        yield pa.DictionaryArray.from_arrays(range(1, len(raw) + 1), pa.array(["unused", *raw], pa.string()))
    if kinds in ({bool}, {float}, set()) or (kinds == {int} and all(abs(item or 0) < 2**63 for item in raw)):
        yield pa.array([None, *raw])[1:]


def compare_roads(reader, type_, raw):
    values, faults = [], []
    for item in raw:
        try:
            values.append(reader.one(item))
            faults.append(None)
        except Invalid as invalid:
            values.append(None)
            faults.append(invalid.args[0])
    expected = Column.of(type_, values).values()
    for held in holders(raw):
        rejected, times = {}, len(held) // len(raw)
        found = reader.many(held, rejected.__setitem__)
        column = found if isinstance(found, Column) else Column.of(type_, found)
        assert {row: each.args[0] for row, each in rejected.items()} == {
            row: site for row, site in enumerate(faults * times) if site
        }, raw
        assert column.values() == expected * times, raw
        # Equal values have to be one value to a key: -0.0 and 0.0, or two entries of a dictionary.
        assert len(column.codes()[0].unique()) == len(set(expected)), raw
        yield "fast" if found is column else "invalid" if rejected else "slow"


@pytest.mark.parametrize("type_", ["bool", "int", "number", "text", "time", "present"])
def test_random_settings_and_values(type_):
    rng, roads = random.Random(type_), Counter()
    for _ in range(250 * TIMES):
        pool = RAW[rng.choice([type_ if type_ in RAW else "number"] * 6 + ["numeral"] * 2 + [*RAW])]
        raw = rng.choices(pool[: rng.choice([4, 99])], k=rng.randint(1, 3)) + [None] * (rng.random() < 0.3)
        raw = [None] if rng.random() < 0.03 else raw
        roads.update(compare_roads(random_reader(rng, type_), type_.replace("present", "bool"), raw))
    assert roads["fast"] > 100
    assert roads["invalid"] > 50 or type_ == "present"


@pytest.mark.parametrize(("type_", "texts"), [("number", NUMERALS), ("int", NUMERALS), ("time", TIMES_TEXT)])
def test_each_text_that_arrow_might_parse(type_, texts):
    reader = CellReader("c", SourceColumn(type=type_, at=[]), Dialect(file="f"), textual=True)
    assert {road for text in texts for road in compare_roads(reader, type_, [text])} >= {"fast", "invalid"}


def test_arrow_reads_no_other_numerals_of_these_characters():
    reader = CellReader("x", SourceColumn(type="number", at=[]), Dialect(file="s.csv"), textual=True)
    for text in ("".join(each) for size in range(1, 7) for each in itertools.product("1+-.e", repeat=size)):
        try:
            found = reader._machine_values(pa.array([text], pa.string()))  # noqa: SLF001
        except pa.ArrowInvalid:
            assert read_numeral(text, ".", None) is None
        else:
            assert found[0].as_py() == read_numeral(text, ".", None) if found else read_numeral(text, ".", None)
