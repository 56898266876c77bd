"""How much of a Parquet file is held at once, and what is made of it."""

import pyarrow as pa
import pytest
from one_source import column, limit_passed, read, records, source, tasks

from refusals.case import parquet
from vac_verifier.budget import MIB, Budget, Meter
from vac_verifier.rows import parquet_rows
from vac_verifier.rows.parquet_rows import parquet_tables
from vac_verifier.rows.reading import LargeTask


def batches(data):
    return parquet_tables(data, None, "f", Meter(Budget()))


def test_a_batch_has_at_most_65536_rows():
    assert [len(table) for table in batches(parquet(pa.table({"x": pa.arange(0, 65_537)})))] == [65_536, 1]


def test_a_batch_of_delta_encoded_text_could_not_pass_256_mib():
    """One page holds it all, and any value might be as long as that."""
    table = pa.table({"x": ["a" * 64_000] + ["b"] * 4999, "n": [1] * 5000})
    options = {"use_dictionary": False, "column_encoding": {"x": "DELTA_BYTE_ARRAY"}, "write_statistics": False}
    data = parquet(table, compression="none", **options)
    first, rest = batches(data)
    page = pa.parquet.read_metadata(pa.BufferReader(data)).row_group(0).column(0).total_uncompressed_size
    assert len(first) == pytest.approx(256 * MIB / page, abs=5)
    assert len(first) + len(rest) == 5000


def repeated(width, rows):
    """A small file that holds one wide value many times."""
    value = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), pa.array([bytes(width)], pa.binary(width)))
    schema = pa.schema([pa.field("x", value.type, nullable=False)])
    return parquet(pa.table([value], schema), store_schema=False, write_statistics=False)


def test_a_batch_of_over_64_mib_is_done_with_before_the_next_is_read():
    def is_large(rows):
        (task,) = tasks("parquet", repeated(2**14, rows), source({"x": "present"}))
        return isinstance(task, LargeTask)

    assert [is_large(2**12), is_large(2**12 + 1)] == [False, True]


def test_only_the_columns_that_are_read_are_decoded():
    data = parquet(pa.table({"first": [1], "y": [{"x": 2, "z": 3}], "x": [4], "last": [5]}))
    assert records("parquet", data).documents.to_pylist() == [{"x": 4}]
    assert records("parquet", data, source({"x": column("int?", "row.x[0]")})).documents == [{"x": 4}]
    assert records("parquet", data, source({"absent": "int?"})).documents.to_pylist() == [{"first": 1}]


def test_repeated_text_stays_a_dictionary_unless_it_is_delta_encoded():
    options = {"use_dictionary": ["x"], "column_encoding": {"y": "DELTA_BYTE_ARRAY"}}
    (table,) = batches(parquet(pa.table({"x": ["a"], "y": ["a"]}), **options))
    assert list(map(pa.types.is_dictionary, table.schema.types)) == [True, False]


def test_nested_values_are_those_of_json():
    maps = pa.array([[("a", 1), ("b", 2)], None, []], pa.map_(pa.string(), pa.int64()))
    data = parquet(pa.table({"list": [None, [], [1, 2]], "map": maps}))
    assert records("parquet", data, source(rows="doc[k]")).documents == [
        {"list": None, "map": {"a": 1, "b": 2}},
        {"list": [], "map": None},
        {"list": [1, 2], "map": {}},
    ]


def test_a_map_may_not_repeat_a_key():
    def file(keys):
        data = parquet(pa.table({"m": pa.MapArray.from_arrays([0, 2], keys, [1, 2])}))
        return read({"f.parquet": data}, source({"x": column("int", "row.m.a")}))

    assert file(["a", "b"]).values["x"] == [1]
    assert [site for site, *_ in file(["a", "a"]).said] == ["parquet-damaged"]


@pytest.mark.parametrize("end", [b"\xff\xff\xff\xffPAR1", b"\xff\xff\xff\xffelse"])
def test_a_footer_that_cannot_be_there_is_damage_and_no_bomb(end):
    assert [site for site, *_ in read({"f.parquet": bytes(100) + end}).said] == ["parquet-damaged"]


def test_a_footer_is_charged_as_four_values_a_byte_but_never_beyond_the_file():
    assert read({"f.parquet": bytes(92) + b"\0\0\0\1PAR1"}).needs["column_bytes"] == 100 * 4 * 64
    assert read({"f.parquet": b"x" * 1000}).needs["column_bytes"] == 0


def test_no_page_is_decompressed_before_it_is_charged():
    data = parquet(pa.table({"x": range(1000)}), compression="gzip", use_dictionary=False)
    damaged = {"f.parquet": data.replace(b"\x1f\x8b\x08", b"bad", 1)}
    assert [site for site, *_ in read(damaged).said] == ["parquet-damaged"]
    assert limit_passed(damaged, document_bytes=1000) == "limit-document-bytes"


def test_a_row_that_is_larger_than_a_batch_comes_alone(monkeypatch):
    monkeypatch.setattr(parquet_rows, "_BATCH_BYTES", 100)
    assert [len(table) for table in batches(repeated(200, 3))] == [1, 1, 1]
