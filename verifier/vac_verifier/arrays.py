"""Python values into Arrow.

`pa.array` and `pa.scalar` import pandas wherever it is installed, and search for it each time where it is not. So does
a bare Python value given to a kernel, to `fill_null` or to `pa.repeat`. The core uses these instead.
"""

from array import array as packed
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import pyarrow as pa

BOOL, INT32, INT64, FLOAT, TEXT = pa.bool_(), pa.int32(), pa.int64(), pa.float64(), pa.large_string()
_PACKING = {BOOL.id: "B", INT32.id: "i", INT64.id: "q", FLOAT.id: "d"}


def array(values: Sequence[Any], type_: pa.DataType = INT64) -> pa.Array:
    valid, blank = None, "" if type_ == TEXT else 0
    if None in values:
        valid = array([value is not None for value in values], BOOL).buffers()[1]
        values = [blank if value is None else value for value in values]
    parts = end_to_end(list(map(str.encode, values))) if type_ == TEXT else [packed(_PACKING[type_.id], values)]
    made = pa.Array.from_buffers(
        pa.uint8() if type_ == BOOL else type_, len(values), [valid, *map(pa.py_buffer, parts)]
    )
    # Either way a copy, in memory that Arrow owns and has aligned.
    return made.cast(BOOL) if type_ == BOOL else pa.concat_arrays([made])


def end_to_end(texts: Sequence[bytes]) -> list[Any]:
    """Their offsets and their bytes, as Arrow's large types hold them."""
    return [packed("q", accumulate(map(len, texts), initial=0)), b"".join(texts)]


@lru_cache
def scalar(value: Any, type_: pa.DataType = INT64) -> pa.Scalar:
    return array([value], type_)[0]


TRUE, FALSE, NULL, ZERO, ONE = scalar(True, BOOL), scalar(False, BOOL), pa.NA, scalar(0), scalar(1)
