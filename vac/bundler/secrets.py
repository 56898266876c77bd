"""Credentials in what is about to be published. Logs and configs often hold live ones."""

import gzip
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vac.bundler.stage import Stage, read_blocks
from vac.recipe.translate import tidy_glob
from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.bundle.zips import BLOCK, DAMAGE, Zip
from vac_verifier.column import true_rows
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Findings
from vac_verifier.rows.parquet_rows import parquet_tables

_FORMATS = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:\s|\\[nr]){0,99}(?:[\w+/]{20}|Proc-Type|Version:|Comment:)",
    "an Anthropic key": r"sk-ant-[a-z]{2,8}[0-9]{2}-[\w-]{32}",
    "an OpenRouter key": r"sk-or-v1-[0-9a-f]{64}",
    "an OpenAI-style key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{32}|[A-Za-z0-9]{32})",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}",
    "a GitLab token": r"glpat-[\w-]{20}",
    "an AWS access key": r"A[KS]IA[A-Z0-9]{16}(?:[^A-Za-z0-9+/]|$)",
    "a Google API key": r"AIza[\w-]{35}(?:[^\w+/-]|$)",
    "a Slack token": r"xox[abeprs]-[0-9]{8}[0-9]{0,8}-[\w-]{16}",
    "a Stripe key": r"[sr]k_live_[A-Za-z0-9]{24}",
    "a Groq key": r"gsk_[A-Za-z0-9]{48}",
    "an xAI key": r"xai-[A-Za-z0-9]{64}",
    "a Perplexity key": r"pplx-[A-Za-z0-9]{48}",
    "an NVIDIA key": r"nvapi-[\w-]{60}",
    "a Replicate token": r"r8_[A-Za-z0-9]{37}",
    "a LangSmith key": r"lsv2_[ps][tk]_[0-9a-f]{32}",
    "a PyPI token": r"pypi-AgE[\w-]{50}",
    "an npm token": r"npm_[A-Za-z0-9]{36}",
}
# Within a JSON string or a URL, the line end or space before a token is spelled with a letter or a digit.
_ANY = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})(?:" + "|".join(f"({form})" for form in _FORMATS.values()) + ")"
# What documentation and redaction leave in a token's place.
_DUMMY = re.compile(rb"EXAMPLE|[xX]{16}")
_OVERLAP = 256
_DEEPEST = 3


class _Piece(NamedTuple):
    """Some text of a file. `line` is that of its start, or None if `place` already says where it is."""

    file: str
    place: str
    line: int | None
    text: bytes


def check_no_secrets(recipe: Path, stage: Stage, cleared: list[str], meter: Meter, findings: Findings) -> None:
    """The recipe is not copied, but what it says goes into the manifest."""
    copies = [artifact.path.removeprefix(EVIDENCE) for artifact in stage.artifacts]
    files = {recipe.name: partial(read_blocks, recipe)} | {name: partial(stage.blocks, name) for name in copies}
    names = sorted(files.keys() - set(map(tidy_glob, cleared)))
    pieces = chain.from_iterable(_pieces(files[name](), name, name, meter, _DEEPEST) for name in names)
    for piece in chain.from_iterable(in_order(_suspect, _batches(pieces))):
        for hit in islice((hit for hit in re.finditer(_ANY.encode(), piece.text) if not _DUMMY.search(hit[0])), 100):
            form = hit.lastindex or 0
            line = "" if piece.line is None else ":" + str(piece.line + piece.text.count(b"\n", 0, hit.start(form)))
            message = f"This holds what looks like {list(_FORMATS)[form - 1]}, and a bundle gets published."
            hint = f'Revoke and remove it. If it is harmless, add "{piece.file}" to `claim.not_secret`.'
            findings.add("secret-in-file", piece.place + line, message, hint)


def redacted(text: str) -> str:
    """A pattern may match only the start of its token, so the rest of the word goes too."""
    return re.sub(_ANY + r"[\w+/-]*", " [a credential]", text, flags=re.ASCII)


def _batches(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    """Arrow compiles the pattern anew at each call, which costs more than a small file does."""
    batch, size = [], 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece.text)
        if size >= BLOCK:
            yield batch
            batch, size = [], 0
    yield batch


def _suspect(batch: list[_Piece]) -> list[_Piece]:
    # Arrow's RE2 rules text out many times faster than `re` can, but does not say where a match is.
    texts = pa.array([piece.text for piece in batch], pa.large_binary())
    return list(compress(batch, pc.match_substring_regex(texts, _ANY).to_pylist()))


def _pieces(blocks: Iterator[bytes], file: str, place: str, meter: Meter, depth: int) -> Iterator[_Piece]:
    """Compressed files are searched within, as far as they can be read."""
    meter.progress(f"searching {place} for credentials", 0, 0)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if not depth or not head.startswith((b"PK\3\4", b"\x1f\x8b", b"PAR1")):
        line, previous, tail = 1, b"", b""
        for block in blocks:
            meter.charge("bytes_read", len(block), place)
            line += previous.count(b"\n", 0, len(previous) - len(tail))
            # Without its zero bytes, a token in UTF-16 is the same as in ASCII.
            previous = tail + (block.replace(b"\0", b"") if b"\0" in block else block)
            tail = previous[-_OVERLAP:]
            yield _Piece(file, place, line, previous)
        return
    data = joined(blocks, meter, "seekable_bytes", place)
    with suppress(*DAMAGE, pa.ArrowException, OSError):
        if head.startswith(b"PAR1"):
            yield from (_Piece(file, f"{place}, {part}", None, text) for part, text in _in_parquet(data, place, meter))
        elif head.startswith(b"PK"):
            archive = Zip(io.BytesIO(data))
            for member in archive.members:
                with suppress(*DAMAGE):
                    yield from _pieces(archive.blocks(member), file, f"{place}/{member.filename}", meter, depth - 1)
        else:
            stream = gzip.GzipFile(fileobj=io.BytesIO(data))
            yield from _pieces(iter(partial(stream.read, BLOCK), b""), file, place, meter, depth - 1)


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
        hits = true_rows(pc.match_substring_regex(texts, _ANY).take(array.indices))[:100]
        yield texts.take(array.indices.take(hits)), rows.take(hits)
