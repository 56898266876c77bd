"""A Parquet file gives the rows that were put in it, however it is laid out."""

import io
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import CLAIM, build, codes, jsonl

STAMPS = {0: "1970-01-01T00:00:00Z", -1: "1969-12-31T23:59:59.999999999Z", 10**18 + 5: "2001-09-09T01:46:40.000000005Z"}
WIDE = 2**70
# An array, the type that reads it, and the values as results write them.
COLUMNS = {
    "bool": (pa.array([True, False, None]), "bool", [True, False, None]),
    "int8": (pa.array([-128, 127, None], pa.int8()), "int", [-128, 127, None]),
    "uint64": (pa.array([2**64 - 1, 2**53 + 1, 0], pa.uint64()), "number", [str(2**64 - 1), str(2**53 + 1), 0]),
    "float16": (pa.array([0.5, -0.0, None], pa.float16()), "number", ["0.5", 0, None]),
    "float32": (pa.array([0.1, 2, None], pa.float32()), "number", ["0.10000000149011612", 2, None]),
    "float64": (pa.array([1e23, 3.0, None]), "int", [str(10**23), 3, None]),
    "decimal": (
        pa.array([Decimal("0.1"), Decimal(WIDE), Decimal("0.3333333333333333333333")], pa.decimal256(50, 22)),
        "number",
        ["0.1", str(WIDE), "0.3333333333333333"],
    ),
    "string": (pa.array(["\U0001f600", "", None]), "text", ["\U0001f600", "", None]),
    "large_string": (pa.array(["a", "ab", None], pa.large_string()), "text", ["a", "ab", None]),
    "json": (pa.array(["{}", "1", None], pa.json_()), "text", ["{}", "1", None]),
    "dictionary": (pa.DictionaryArray.from_arrays([2, 0, None], ["a", "unused", "b"]), "text", ["b", "a", None]),
    "null": (pa.nulls(3), "text", [None] * 3),
    "date": (
        pa.array([date(1, 1, 1), date(2024, 2, 29), None]),
        "time",
        ["0001-01-01T00:00:00Z", "2024-02-29T00:00:00Z", None],
    ),
    "far": (
        pa.array([253402300799_999, -62135596800_000, None], pa.timestamp("ms", "Asia/Tokyo")),
        "time",
        ["9999-12-31T23:59:59.999Z", "0001-01-01T00:00:00Z", None],
    ),
    **{
        f"ns {zone}": (pa.array(STAMPS, pa.timestamp("ns", zone)), "time", list(STAMPS.values()))
        for zone in (None, "UTC", "-05:00", "No/Such_Zone")
    },
}
# How to nest a column, and the path that finds it again.
NESTS = {
    "flat": (lambda array: array, "row.v"),
    "struct": (lambda array: pa.StructArray.from_arrays([array], ["in"]), 'row.v["in"]'),
    "list": (lambda array: pa.ListArray.from_arrays(range(len(array) + 1), array), "row.v[-1]"),
    "large_list": (lambda array: pa.LargeListArray.from_arrays(range(len(array) + 1), array), "row.v[0]"),
    "list_view": (lambda array: pa.ListViewArray.from_arrays(range(len(array)), [1] * len(array), array), "row.v[0]"),
    "extension": (lambda array: opaque(pa.StructArray.from_arrays([array], ["k"])), "row.v.k"),
    "fixed_list": (lambda array: pa.FixedSizeListArray.from_arrays(array, 1), "row.v[0]"),
    "map": (lambda array: pa.MapArray.from_arrays(range(len(array) + 1), ["k"] * len(array), array), "row.v.k"),
}


def opaque(array):
    return pa.ExtensionArray.from_storage(pa.opaque(array.type, "thing", "vendor"), array)


def parquet(columns, **options):
    pq.write_table(pa.table(columns), data := io.BytesIO(), **options)
    return data.getvalue()


def bundle(folder, settings, data, file="runs.parquet"):
    recipe = f'{CLAIM}publish = ["out"]\n[tables.out]\nfrom = "runs"\n[sources.runs]\nfiles = "{file}"\n{settings}'
    return build(folder, recipe, {file: data})


@pytest.mark.parametrize("nest", NESTS)
def test_every_type_at_every_depth(nest, tmp_path):
    wrap, path = NESTS[nest]
    settings, columns = 'key = ["n"]\ncolumns.n = "int"\n', {"n": [0, 1, 2]}
    for index, (array, type_, _) in enumerate(COLUMNS.values()):
        columns[f"v{index}"] = wrap(array)
        settings += f"""columns.v{index} = {{ type = "{type_}?", at = '{path.replace(".v", f".v{index}")}' }}\n"""
    report = bundle(tmp_path, settings, parquet(columns, row_group_size=2))
    assert report, report.refusals
    found = {name: [row[f"v{index}"] for row in report.tables["out"]] for index, name in enumerate(COLUMNS)}
    assert found == {name: written for name, (_, _, written) in COLUMNS.items()}


@pytest.mark.parametrize(
    "options",
    [
        {"row_group_size": 77, "compression": "zstd"},
        {"data_page_size": 64, "write_batch_size": 16, "dictionary_pagesize_limit": 64, "data_page_version": "2.0"},
        {"use_dictionary": False, "store_schema": False},
        {"use_dictionary": False, "column_encoding": {"s": "DELTA_BYTE_ARRAY", "n": "DELTA_BINARY_PACKED"}},
        {"use_dictionary": False, "column_encoding": {"s": "DELTA_LENGTH_BYTE_ARRAY", "m.x": "BYTE_STREAM_SPLIT"}},
    ],
    ids=["groups", "pages", "plain", "delta", "delta-length"],
)
@pytest.mark.parametrize("rows", ["doc", "doc.tries[i]", "doc.scores[i]"])
def test_layouts_give_what_json_gives(rows, options, tmp_path):
    documents = [
        {
            "n": n,
            "s": None if n % 7 == 0 else f"prefix-{n % 90}",
            "m": None if n % 5 == 0 else {"x": n / 7, "tag": f"t{n % 3}"},
            "tries": None if n % 11 == 0 else [{"tag": f"t{n + i}"} if i else None for i in range(n % 4)],
            "scores": None if n % 13 == 0 else {f"k{i}": {"tag": f"t{n % 9}"} for i in range(n % 3)},
        }
        for n in range(400)
    ]
    columns = {name: [document[name] for document in documents] for name in documents[0]}
    columns["scores"] = pa.array(columns["scores"], pa.map_(pa.string(), pa.struct({"tag": pa.string()})))
    settings = f"""rows = "{rows}"
key = {["n"] if rows == "doc" else ["n", "i"]}
absent = "Never tried."
columns.n = {{ type = "int", at = "doc.n" }}
columns.s = {{ type = "text?", at = "doc.s" }}
columns.x = {{ type = "number?", at = "doc.m.x" }}
columns.outer = {{ type = "text?", at = "doc.m.tag" }}
columns.tried = {{ type = "present", at = "doc.tries" }}
columns.tag = "text?"
"""
    report = bundle(tmp_path / "parquet", settings, parquet(columns, **options))
    twin = bundle(tmp_path / "jsonl", settings, jsonl(documents), "runs.jsonl")
    assert report, report.refusals
    assert len(report.tables["out"]) > 300
    assert (report.tables, report.ledger) == (twin.tables, twin.ledger)


@pytest.mark.parametrize("nest", ["flat", "list"])
@pytest.mark.parametrize(
    ("type_", "good", "bad"),
    [
        ("time", pa.array([0], pa.timestamp("ms")), pa.array([253402300800_000], pa.timestamp("ms"))),
        ("time", pa.array([0], pa.date32()), pa.array([2**31 - 1], pa.date32())),
        ("time", pa.array([1], pa.timestamp("ns")), pa.array([1], pa.time64("ns"))),
        ("time", pa.array([1], pa.timestamp("ns")), pa.array([1])),
        ("int", pa.array([1]), pa.array([1], pa.timestamp("ns"))),
        ("int", pa.array([1]), pa.array([1], pa.duration("ns"))),
        ("int", pa.array([Decimal("1.0")]), pa.array([Decimal("1.5")])),
        ("text", pa.array(["a"]), pa.array([b"a"])),
        ("text", pa.array(["a"]), pa.array([b"\xff"]).view(pa.string())),
    ],
)
def test_a_value_that_does_not_fit_is_refused(type_, good, bad, nest, tmp_path):
    wrap, path = NESTS[nest]
    settings = f'key = []\ncolumns.v = {{ type = "{type_}", at = "{path}" }}'
    assert bundle(tmp_path / "good", settings, parquet({"v": wrap(good)}))
    assert codes(bundle(tmp_path / "bad", settings, parquet({"v": wrap(bad)}))) == {"row-invalid"}


@pytest.mark.parametrize("dictionary", [True, False])
def test_text_held_as_views(dictionary, tmp_path):
    options = {} if dictionary else {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    data = parquet({"v": pa.array(["b" * 20, "a"], pa.string_view())}, **options)
    assert bundle(tmp_path, 'key = ["v"]\ncolumns.v = "text"', data).tables["out"] == [{"v": "a"}, {"v": "b" * 20}]


def test_only_the_time_that_is_out_of_bounds_is_refused(tmp_path):
    settings = 'key = []\ncolumns.v = { type = "time", min = 1970-01-01T00:00:00Z }'
    assert bundle(tmp_path / "good", settings, parquet({"v": pa.array([1, 0], pa.timestamp("ns"))}))
    report = bundle(tmp_path / "bad", settings, parquet({"v": pa.array([1, -1], pa.timestamp("ns"))}))
    assert [(refusal.site, refusal.where) for refusal in report.refusals] == [("cell-below-min", "runs.parquet, row 2")]


@pytest.mark.parametrize(
    ("keys", "kind"), [(["a", "a"], pa.string()), ([1, 2], pa.int64()), ([b"a", b"b"], pa.binary())]
)
def test_the_keys_of_a_map_are_distinct_texts(keys, kind, tmp_path):
    def file(keys, kind):
        return parquet({"v": pa.MapArray.from_arrays([0, 2], pa.array(keys, kind), [1, 2])})

    settings = 'rows = "doc.v[k]"\nkey = ["k"]\ncolumns.x = { type = "int", at = "row" }'
    report = bundle(tmp_path / "good", settings, file(["a", "b"], pa.string()))
    assert report.tables["out"] == [{"k": "a", "x": 1}, {"k": "b", "x": 2}]
    assert codes(bundle(tmp_path / "bad", settings, file(keys, kind))) == {"row-invalid"}


@pytest.mark.parametrize("path", ["row.v", "row.v[0]"])
def test_rows_count_even_if_no_column_that_is_read_is_there(path, tmp_path):
    report = bundle(
        tmp_path, f'key = []\ncolumns.v = {{ type = "int?", at = "{path}" }}', parquet({"other": [1, 2, 3]})
    )
    assert (report.ledger.sources["runs"].rows, report.ledger.sources["runs"].nulls) == (3, {"v": 3})
