"""Which JSON Lines go to Arrow. The road decides speed, memory and the charge, and never the answer."""

import json

import pyarrow as pa
import pytest
from one_source import column, read, records, source

from support import jsonl
from vac_verifier.budget import MIB
from vac_verifier.rows.batch import field_of


def line(size, **members):
    """Of `size` bytes with its end."""
    start = json.dumps({"x": 1, **members, "pad": ""})
    return start[:-2] + "p" * (size - len(start) - 1) + '"}\n'


def by_arrow(text, spec=None):
    return isinstance(records("jsonl", text, spec).documents, pa.Table)


@pytest.mark.parametrize(
    ("size", "expected"), [(2**16 - 1, False), (2**16, True), (8 * MIB, True), (8 * MIB + 1, False)]
)
def test_arrow_reads_pieces_that_are_neither_small_nor_huge(size, expected):
    assert by_arrow(line(2**14) * (size // 2**14 - 1) + line(2**14 + size % 2**14)) == expected


@pytest.mark.parametrize("size", [100, 1000])
def test_arrow_reads_short_lines_and_long_ones(size):
    assert by_arrow(line(size, flag=True, none=None, inner={"list": [None, 0.5]}) * 700)


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("odd", ['{"x":\n1}\n{"x":1}{"x":1}\n', '\n{"x":1}{"x":1}\n', '{"x":1}{"x":1}\n'])
def test_as_many_values_as_lines_is_not_one_a_line(size, odd):
    found = read({"f.jsonl": line(size) * 700 + odd})
    assert {site for site, *_ in found.said} == {"json-syntax"}


def test_a_wide_schema_stays_with_python():
    def lines(fields):
        return line(2000, **{f"f{n}": n for n in range(fields - 2)}) * 40

    assert [by_arrow(lines(99)), by_arrow(lines(100))] == [True, False]


def test_a_list_of_wide_objects_stays_with_python():
    def lines(fields):
        return line(2000, y=[{f"f{n}": n for n in range(fields)}]) * 40

    assert [by_arrow(lines(23)), by_arrow(lines(24))] == [True, False]


def test_short_lines_that_lack_most_fields_stay_with_python():
    def lines(fields):
        return line(1000, **{f"f{n}": n for n in range(fields - 2)}) + '{"x":1}\n' * 10_000

    assert [by_arrow(lines(63)), by_arrow(lines(64))] == [True, False]


def test_a_field_of_two_types_stays_with_python():
    for other, expected in ((1.5, True), ("a", False)):
        assert by_arrow((line(100, y=1) + line(100, y=other)) * 400) == expected


def test_rare_fields_are_sought_in_lines_of_only_so_many_shapes():
    def lines(shapes):
        others = (line(200, y=":" * n) for n in range(shapes - 2))
        return line(200) * 400 + "".join(others) + line(200, z={"rare": 1})

    assert [by_arrow(lines(64)), by_arrow(lines(65))] == [True, False]


def test_rare_fields_are_sought_in_only_so_many_bytes_for_each_line():
    def lines(before):
        return line(600) * before + line(600, rare=1) + line(600) * (1199 - before)

    assert [by_arrow(lines(999)), by_arrow(lines(1000))] == [True, False]


@pytest.mark.parametrize("number", [2**53 - 1, 2**53 + 1, -(2**53) - 1])
def test_no_integer_is_rounded(number):
    text, spec = line(100, y={"z": 0}) * 700 + line(100, y={"z": number}), source({"z": column("int", "row.y.z")})
    assert read({"f.jsonl": text}, spec).values["z"][-1] == number
    assert by_arrow(text, spec) == (abs(number) < 2**53)


def test_too_long_a_number_is_refused_in_a_field_that_is_not_read():
    def text(digits):
        return line(100, y=1) * 700 + f'{{"x":1,"y":{"1" * digits}e-4299}}\n'

    assert read({"f.jsonl": text(4300)}).rows.frame.size == 701
    assert [found[:2] for found in read({"f.jsonl": text(4301)}).said] == [("json-syntax", "f.jsonl:701")]


def test_what_is_not_read_of_a_long_line_is_not_held():
    assert [list(document) for document in records("jsonl", line(500) * 2).documents] == [["x", "pad"]] * 2
    assert records("jsonl", line(500) + line(501)).documents == [{"x": 1}] * 2


def test_a_long_line_that_is_walked_keeps_every_member():
    found = read({"f.jsonl": line(600)}, source({"x": column("int", "doc.x")}, "doc[k]"))
    assert found.values["k"] == ["x", "pad"]


def test_a_path_into_arrows_columns_gives_null_where_there_is_nothing():
    paths = {"first": "row.y.a", "second": "row.y.b", "no": "row.y.c", "through": "row.x.a", "none": "row.z"}
    spec = source({name: column("int?", at) for name, at in paths.items()})
    text = jsonl([{"x": 1, "y": {"a": 2, "b": 3}, "pad": "p" * 400}] * 200)
    assert by_arrow(text, spec)
    values = read({"f.jsonl": text}, spec).values
    assert [set(values[name]) for name in paths] == [{2}, {3}, {None}, {None}, {None}]


def test_a_column_is_copied_only_if_it_is_in_several_parts():
    table = pa.table({"x": [1, 2]})
    assert field_of(table, ["x"]).buffers()[1].address == table["x"].chunk(0).buffers()[1].address
    assert field_of(pa.concat_tables([table, table]), ["x"]).to_pylist() == [1, 2, 1, 2]
