"""Credentials in what is about to be published. Logs and configs often hold live ones."""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vac.bundler.stage import Stage, read_blocks
from vac.bundler.tokens import ANY, FORMATS, OVERLAP, PACKED, holds_token, overlapping, with_a_token
from vac.recipe.translate import tidy_glob
from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.bundle.zips import BLOCK, DAMAGE, Zip
from vac_verifier.column import true_rows
from vac_verifier.refusals import Findings
from vac_verifier.rows.parquet_rows import parquet_tables
from vac_verifier.rows.reading import line_feeds

# What documentation and redaction leave in a token's place.
_DUMMY = re.compile(rb"EXAMPLE|[xX]{16}")
_DEEPEST = 3


class _Origin(NamedTuple):
    """Where some text is from. `line` is that of its start, or None if `place` already says where it is."""

    file: str
    place: str
    line: int | None


def check_no_secrets(recipe: Path, stage: Stage, cleared: list[str], meter: Meter, findings: Findings) -> None:
    """The recipe is not copied, but what it says goes into the manifest."""
    files = {recipe.name: partial(read_blocks, recipe)} | {name: partial(stage.blocks, name) for name in stage.suspects}
    names = sorted(files.keys() - set(map(tidy_glob, cleared)))
    pieces = chain.from_iterable(_pieces(files[name](), name, name, meter, _DEEPEST) for name in names)
    for (file, place, start), text in with_a_token(pieces):
        for hit in islice((hit for hit in re.finditer(ANY.encode(), text) if not _DUMMY.search(hit[0])), 100):
            form = hit.lastindex or 0
            line = "" if start is None else ":" + str(start + text.count(b"\n", 0, hit.start(form)))
            message = f"This holds what looks like {list(FORMATS)[form - 1]}, and a bundle gets published."
            hint = f'Revoke and remove it. If it is harmless, add "{file}" to `claim.not_secret`.'
            findings.add("secret-in-file", place + line, message, hint)


def redacted(text: str) -> str:
    """A pattern may match only the start of its token, so the rest of the word goes too."""
    return re.sub(ANY + r"[\w+/-]*", " [a credential]", text, flags=re.ASCII)


def _pieces(
    blocks: Iterator[bytes], file: str, place: str, meter: Meter, depth: int
) -> Iterator[tuple[_Origin, bytes]]:
    """Compressed files are searched within, as far as they can be read."""
    meter.progress(f"searching {place} for credentials", 0, 0)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if not depth or not head.startswith(PACKED):
        line, previous = 1, b""
        for text in overlapping(_charged(blocks, meter, place)):
            line += line_feeds(previous[:-OVERLAP])
            yield _Origin(file, place, line), text
            previous = text
        return
    data = joined(blocks, meter, "seekable_bytes", place)
    with suppress(*DAMAGE, pa.ArrowException, OSError):
        if head.startswith(b"PAR1"):
            for part, text in _in_parquet(data, place, meter):
                yield _Origin(file, f"{place}, {part}", None), text
        elif head.startswith(b"PK"):
            archive = Zip(io.BytesIO(data))
            for member in archive.members:
                with suppress(*DAMAGE):
                    yield from _pieces(archive.blocks(member), file, f"{place}/{member.filename}", meter, depth - 1)
        else:
            stream = gzip.GzipFile(fileobj=io.BytesIO(data))
            yield from _pieces(iter(partial(stream.read, BLOCK), b""), file, place, meter, depth - 1)


def _charged(blocks: Iterator[bytes], meter: Meter, place: str) -> Iterator[bytes]:
    for block in blocks:
        meter.charge("bytes_read", len(block), place)
        yield block


def _in_parquet(data: bytes, place: str, meter: Meter) -> Iterator[tuple[str, bytes]]:
    """Its metadata, and the values that may hold a token."""
    import pyarrow.parquet  # noqa: PLC0415 - slow to load, and most projects hold none

    metadata, start = pyarrow.parquet.read_metadata(pa.BufferReader(data)), 1
    yield "metadata", b"\n".join((metadata.metadata or {}).values())
    for table in parquet_tables(data, None, place, meter):
        meter.charge("bytes_read", table.nbytes, place)
        for column in table.columns:
            for texts, rows in _suspect_values(column.chunk(0), pa.arange(0, len(table))):
                yield from ((f"row {start + row.as_py()}", text.as_py()) for text, row in zip(texts, rows, strict=True))
        start += len(table)


def _suspect_values(array: pa.Array, rows: pa.Array) -> Iterator[tuple[pa.Array, pa.Array]]:
    """For each leaf of a column, the first values that match, and the row of each."""
    array = array.storage if isinstance(array, pa.ExtensionArray) else array
    if isinstance(array, pa.MapArray):
        array = array.view(pa.list_(array.type.field(0)))
    if isinstance(array, pa.StructArray):
        yield from (leaf for field in array.flatten() for leaf in _suspect_values(field, rows))
    elif pa.types.is_nested(array.type):
        yield from _suspect_values(array.flatten(), rows.take(pc.list_parent_indices(array)))
    elif re.search("string|binary", str(array.type)):
        array = array.dictionary_encode()
        texts = array.dictionary.cast(pa.large_binary())
        hits = true_rows(holds_token(texts).take(array.indices))[:100]
        yield texts.take(array.indices.take(hits)), rows.take(hits)
