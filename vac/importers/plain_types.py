"""The type that a plain column's values have, and the columns that tell rows apart."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from itertools import chain, combinations, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vac.importers.logged import token
from vac_verifier import arrays
from vac_verifier.arrays import BOOL, FLOAT, INT64, TEXT, scalar
from vac_verifier.column import Column, distinct
from vac_verifier.rows.cells import PADDING, read_numeral
from vac_verifier.values import read_time

_NULL_WORDS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "-", "inf", "-inf", "Infinity"]
Spelling = tuple[str, str | None]
"""A decimal mark, and the mark that groups thousands."""
SPELLINGS: list[Spelling] = [(m, group) for group in (None, *",. '\u00a0\u202f") for m in ".," if m != group]
_LONGEST_LABEL = 200
_MOST_TRIES = 40
_TRIED_FIRST = 50_000
_ARROW_TYPES = {bool: BOOL, int: INT64, float: FLOAT, str: TEXT}
_AS_ONES = bytes.maketrans(b"23456789", b"11111111")


@dataclass
class Typed:
    """`type` is a recipe's, or `mixed`, `nested` or `empty` for a column that cannot be declared."""

    type: str
    nulls: int = 0
    values: Any = None
    """What `as_labels` gives, for a column that may be part of a key."""
    null_words: list[str] = field(default_factory=list)
    spellings: list[Spelling] = field(default_factory=lambda: SPELLINGS)
    """Those in which every cell can be read."""
    is_padded: bool = False


def typed(pieces: list[Any], *, textual: bool) -> Typed:
    try:
        parts = [_array(piece) for piece in pieces]
        filled = [array for array in parts if array.null_count < len(array)]
        kinds = {array.type for array in filled}
        if len(kinds) > 1 and not all(map(_is_numeric, kinds)):
            raise _Undeclarable("mixed")
        kind = pa.float64() if len(kinds) > 1 else next(iter(kinds), pa.null())
        whole = pa.chunked_array(
            [array.cast(kind) if array.null_count < len(array) else pa.nulls(len(array), kind) for array in parts],
            kind,
        )
    except _Undeclarable as found:
        return (str(found) == "mixed" and _with_null_words(pieces)) or Typed(str(found))
    except (pa.ArrowException, OverflowError):
        return Typed("mixed")
    return _of_cells(whole) if textual and kinds else _of_values(whole)


class _Undeclarable(Exception):
    pass


def condensed(piece: Any) -> Any:
    """What `typed` needs of some values that are not a CSV file's cells. A transcript is most of a log."""
    try:
        array = _array(piece)
    except _Undeclarable as found:
        return [[]] if str(found) == "nested" else piece
    except (pa.ArrowException, OverflowError):
        return piece
    if array.type == TEXT and _has_long_text(array):
        # Arrow leaves room for the whole of each text, which only a copy gives back.
        return pa.concat_arrays([pc.utf8_slice_codeunits(array, 0, _LONGEST_LABEL + 1)])
    return array


def _has_long_text(array: Any) -> bool:
    return (pc.max(pc.binary_length(array)).as_py() or 0) > _LONGEST_LABEL


def _array(piece: Any) -> Any:
    if isinstance(piece, list):
        kinds = set(map(type, piece)) - {type(None)}
        if kinds & {dict, list}:
            raise _Undeclarable("nested")
        if len(kinds) > 1 and kinds != {int, float}:
            raise _Undeclarable("mixed")
        kind = float if len(kinds) > 1 else next(iter(kinds), None)
        return arrays.array(piece, _ARROW_TYPES[kind]) if kind else pa.nulls(len(piece))
    if pa.types.is_nested(piece.type):
        raise _Undeclarable("nested")
    piece = piece.dictionary_decode() if pa.types.is_dictionary(piece.type) else piece
    is_text = pa.types.is_string(piece.type) or pa.types.is_string_view(piece.type)
    return piece.cast(TEXT) if is_text else piece


def _with_null_words(pieces: list[Any]) -> Typed | None:
    """Numbers or booleans, among which some word stands for null."""
    values = list(chain.from_iterable(piece if isinstance(piece, list) else piece.to_pylist() for piece in pieces))
    words = {value for value in values if isinstance(value, str)}
    if not words or not words <= {"", *_NULL_WORDS}:
        return None
    found = typed([[None if isinstance(value, str) else value for value in values]], textual=False)
    found.null_words = sorted({*words, *found.null_words})
    return found


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _all(flags: Any) -> bool:
    return pc.all(flags).as_py() is not False


def as_labels(values: pa.ChunkedArray) -> pa.DictionaryArray:
    chunks = values.dictionary_encode().chunks
    return pa.DictionaryArray.from_arrays(pa.concat_arrays([chunk.indices for chunk in chunks]), chunks[-1].dictionary)


def _of_values(array: Any) -> Typed:
    kind, nulls = array.type, array.null_count
    if nulls == len(array):
        return Typed("empty", nulls)
    if pa.types.is_boolean(kind):
        return Typed("bool", nulls)
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Typed("time", nulls, as_labels(array))
    if pa.types.is_integer(kind):
        return Typed("int", nulls, as_labels(array))
    if _is_numeric(kind):
        floats = array.cast(pa.float64())
        odd = floats.filter(pc.invert(pc.is_finite(floats)))
        words = sorted(filter(None, map(token, pc.unique(odd).to_pylist())))
        is_whole = not words and _all(pc.equal(pc.floor(floats), floats))
        return Typed(
            "int" if is_whole else "number",
            nulls + len(odd),
            as_labels(floats) if is_whole else None,
            sorted(set(words)),
        )
    return _of_text(array) if kind == TEXT else Typed("mixed")


def _of_text(array: Any) -> Typed:
    if _has_long_text(array):
        return Typed("text", array.null_count)
    labels = as_labels(array)
    texts = labels.dictionary
    if _all(pc.match_substring_regex(texts, r"^\d{4}-\d\d-\d\d")):
        moments = list(map(read_time, texts.to_pylist()))
        # Two spellings of one instant would be one value of a key.
        if None not in moments and len(set(moments)) == len(moments):
            return Typed("time", array.null_count, labels)
    return Typed("text", array.null_count, labels)


def _of_cells(cells: Any) -> Typed:
    trimmed = pc.utf8_trim(cells, PADDING)
    is_padded = not _all(pc.equal(trimmed, cells))
    trimmed = pc.if_else(pc.equal(trimmed, scalar("", TEXT)), scalar(None, TEXT), trimmed)
    if trimmed.null_count == len(trimmed):
        return Typed("empty", len(trimmed))
    is_word = pc.is_in(trimmed, arrays.array(_NULL_WORDS, TEXT))
    others = trimmed.filter(pc.invert(is_word))
    texts = pc.unique(pa.chunked_array(map(_with_ones, others.chunks), TEXT)).drop_null()
    if len(texts) and (found := _of_numerals(texts)):
        words = trimmed.filter(is_word)
        found.nulls, found.null_words = trimmed.null_count + len(words), sorted(pc.unique(words).to_pylist())
        found.values = as_labels(trimmed) if found.type == "int" else None
        return found
    found = _of_text(trimmed)
    found.is_padded = is_padded
    return found


def _with_ones(texts: Any) -> Any:
    """Which digit it is, other than 0, decides no type, and without that a million numerals are only a few."""
    valid, offsets, data = texts.buffers()
    ones = pa.py_buffer(bytes(data or b"").translate(_AS_ONES))
    return pa.Array.from_buffers(TEXT, len(texts), [valid, offsets, ones], offset=texts.offset)


def _of_numerals(texts: Any) -> Typed | None:
    if _all(pc.is_in(pc.utf8_lower(texts), arrays.array(["true", "false"], TEXT))):
        return Typed("bool")
    if _all(pc.match_substring_regex(texts, r"^(0|-?[1-9][0-9]{0,99})$")):
        return Typed("int")
    if _all(pc.match_substring_regex(texts, r"^[0-9]+$")):
        return None  # Leading zeros make these codes.
    if not _all(pc.match_substring_regex(texts, "[0-9]")):
        return None
    # Only a digit's place decides whether a numeral can be read, unless it is a leading zero.
    shapes = pc.unique(pc.replace_substring_regex(texts, r"\B0", "1"))
    spellings = [each for each in SPELLINGS if all(read_numeral(s.as_py(), *each) is not None for s in shapes)]
    return Typed("number", spellings=spellings) if spellings else None


def stray_text(values: Any) -> str | None:
    """What makes a column text, if most of its cells are numerals."""
    is_numeral = pc.match_substring_regex(values.dictionary, r"^[-+]?[0-9]*[.,]?[0-9]+$").take(values.indices)
    if 2 * (pc.sum(is_numeral).as_py() or 0) <= len(values) - values.null_count:
        return None
    odd = values.filter(pc.invert(is_numeral))
    return str((odd if len(odd) else values.drop_null())[0].as_py())


def look_alikes(values: Any) -> list[str]:
    """Labels that differ only in case, spaces, punctuation at the end or Unicode form."""
    seen: dict[str, str] = {}
    for label in values.dictionary.to_pylist():
        plain = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split()).rstrip(".")
        if seen.setdefault(plain, label) != label:
            return [seen[plain], label]
    return []


def looks_like_index(name: str) -> bool:
    """Whether an integer column says which row this is, and not how it went."""
    words = "id|idx|index|key|run|seed|epoch|trial|attempt|step|repeat|rep|fold|no|nr|number|year|day|round|version"
    return bool(re.search(rf"(^|_)({words})$|^(task|item|question|sample|problem|case|doc|example|i|t)$", name))


def candidate_keys(columns: dict[str, Any]) -> list[list[str]]:
    """Up to three of the smallest sets of columns that no two rows share. The search is bounded."""
    if not columns:
        return []
    rows = len(next(iter(columns.values())))
    counts = {name: len(labels.dictionary) for name, labels in columns.items()}

    def is_key(names: tuple[str, ...]) -> bool:
        return all(_differ([columns[name][:most] for name in names]) for most in (_TRIED_FIRST, rows))

    useful = [name for name in columns if counts[name] > 1 or rows == 1][:12]
    for size in range(1, len(useful) + 1):
        roomy = (names for names in combinations(useful, size) if math.prod(map(counts.__getitem__, names)) >= rows)
        if found := list(islice(filter(is_key, islice(roomy, _MOST_TRIES)), 3)):
            return list(map(list, found))
        if size == 1 and not is_key(tuple(useful)):
            break
    return []


def _differ(columns: list[Any]) -> bool:
    rows = len(columns[0])
    return len(distinct([Column("text", each.indices, each.dictionary) for each in columns], rows).examples) == rows
