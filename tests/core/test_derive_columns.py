"""Columns hold exact values, in a machine type wherever one can, and are numbered without overflow."""

from fractions import Fraction
from unittest import mock

import pyarrow as pa
import pytest

from vac_verifier.arrays import INT32, array
from vac_verifier.column import Column, distinct, row_of_each, sparse_distinct, weight

HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("type_", "value", "is_plain"),
    [("int", 2**63 - 1, True), ("int", 2**63, False), ("number", 2**53 - 1, True), ("number", 2**53, False)],
)
def test_a_machine_type_is_used_just_where_it_is_exact(type_, value, is_plain):
    column = Column.of(type_, [value])
    assert (column.values(), column.pool is None) == ([value], is_plain)


def test_how_values_are_written():
    assert [repr(each) for each in Column.of("number", [True, HALF]).written()] == ["1", "'0.5'"]
    assert Column.of("int", [2**53, None]).written() == [str(2**53), None]


def test_parts_are_joined_in_their_own_type_or_as_numbers():
    small, large, number = Column.of("int", [1]), Column.of("int", [2**70]), Column.of("number", [HALF])
    assert Column.concat([small]) is small
    with mock.patch.object(Column, "values", side_effect=AssertionError("through Python")):
        assert Column.concat([small, small]).data.to_pylist() == [1, 1]
    joined = [Column.concat(parts) for parts in ([large, large], [small, large], [small, number])]
    assert [(each.type, each.values()) for each in joined] == [
        ("int", [2**70, 2**70]),
        ("int", [1, 2**70]),
        ("number", [1, HALF]),
    ]


def test_what_a_value_outside_arrow_weighs():
    assert list(map(weight, [None, "abc", 2**798, Fraction(2**399 + 1, 2**399)])) == [32, 35, 132, 132]
    assert Column.of("int", [2**798] * 3).nbytes == 3 * 4 + 132


def test_ids_leave_no_more_room_than_they_need():
    assert row_of_each(array([2, 0], INT32), 4).to_pylist() == [1, None, 0, None]
    assert Column.of("text", ["a", None, "b"]).codes() == (array([0, 2, 1], INT32), 3)
    assert distinct([], 1).examples.to_pylist() == [0]


def coded(bound, size=2):
    """A column whose first and last rows have the least and the greatest of so many codes."""
    return mock.Mock(codes=lambda: (array([0] * (size - 1) + [bound - 1], INT32), bound))


@pytest.mark.parametrize(
    ("bounds", "renumbered"),
    [
        ([2, 4], []),
        ([3, 3], [pa.int32()]),
        ([2**31 - 1, 1], [pa.int32()]),
        ([2**16, 2**15], [pa.int64()]),
        ([2**31 - 1, 2**31 - 1, 2], [pa.int64()]),
        ([2**21, 2**21, 2**21], [pa.int64(), pa.int32()]),
        ([2**30, 2**30, 2**30], [pa.int64(), pa.int64()]),
    ],
)
def test_ids_are_widened_and_renumbered_only_as_they_outgrow_their_room(bounds, renumbered):
    with mock.patch.object(Column, "codes", autospec=True, side_effect=Column.codes) as codes:
        ids, examples = sparse_distinct(list(map(coded, bounds)))
    assert examples.take(ids).to_pylist() == [0, 1]
    assert [call.args[0].data.type for call in codes.call_args_list] == renumbered
