"""Credentials in what is about to be published. Logs and configs often hold live ones."""

import gzip
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vac.bundler.stage import Stage, read_blocks
from vac.recipe.translate import tidy_glob
from vac_verifier.budget import Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.bundle.paths import EVIDENCE
from vac_verifier.bundle.zips import BLOCK, DAMAGE, Zip
from vac_verifier.parallel import in_order
from vac_verifier.refusals import Findings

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


def check_no_secrets(recipe: Path, stage: Stage, cleared: list[str], meter: Meter, findings: Findings) -> None:
    """The recipe is not copied, but what it says goes into the manifest."""
    copies = [artifact.path.removeprefix(EVIDENCE) for artifact in stage.artifacts]
    files = {recipe.name: partial(read_blocks, recipe)} | {name: partial(stage.blocks, name) for name in copies}
    for name in sorted(files.keys() - set(map(tidy_glob, cleared))):
        meter.progress(f"searching {name} for credentials", 0, 0)
        for where, what in _search(files[name](), name, meter, _DEEPEST):
            hint = f'Revoke and remove it. If it is harmless, add "{name}" to `claim.not_secret`.'
            findings.add(
                "secret-in-file", where, f"This holds what looks like {what}, and a bundle gets published.", hint
            )


def _search(blocks: Iterator[bytes], name: str, meter: Meter, depth: int) -> Iterator[tuple[str, str]]:
    """Compressed files are searched within, as far as they can be read."""
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if not depth or not head.startswith((b"PK\3\4", b"\x1f\x8b", b"PAR1")):
        yield from ((f"{name}:{line}", what) for line, what in _in_text(blocks, name, meter))
        return
    data = joined(blocks, meter, "seekable_bytes", name)
    with suppress(*DAMAGE, pa.ArrowException, gzip.BadGzipFile):
        if head.startswith(b"PAR1"):
            yield from _in_parquet(data, name, meter)
        elif head.startswith(b"PK"):
            archive = Zip(io.BytesIO(data))
            for member in archive.members:
                with suppress(*DAMAGE):
                    yield from _search(archive.blocks(member), f"{name}/{member.filename}", meter, depth - 1)
        else:
            yield from _search(
                iter(partial(gzip.GzipFile(fileobj=io.BytesIO(data)).read, BLOCK), b""), name, meter, depth - 1
            )


def _in_text(blocks: Iterable[bytes], name: str, meter: Meter) -> Iterator[tuple[int, str]]:
    def windows() -> Iterator[tuple[int, bytes]]:
        line, tail = 1, b""
        for block in blocks:
            meter.charge("bytes_read", len(block), name)
            # Without its zero bytes, a token in UTF-16 is the same as in ASCII.
            window = tail + block.replace(b"\0", b"")
            yield line, window
            tail = window[-_OVERLAP:]
            line += window.count(b"\n", 0, len(window) - len(tail))

    def found(window: tuple[int, bytes]) -> list[tuple[int, str]]:
        line, text = window
        return [(line + text.count(b"\n", 0, at), what) for at, what in _tokens(text)]

    return chain.from_iterable(in_order(found, windows()))


def _tokens(text: bytes) -> list[tuple[int, str]]:
    # Arrow's RE2 rules a block out many times faster than `re` can, but does not say where a match is.
    if len(text) > 4096 and not pc.match_substring_regex(pa.scalar(text, pa.binary()), _ANY).as_py():
        return []
    hits = (hit for hit in re.finditer(_ANY.encode(), text) if not _DUMMY.search(hit[0]))
    return [(hit.start(hit.lastindex or 0), list(_FORMATS)[(hit.lastindex or 0) - 1]) for hit in islice(hits, 100)]


def _in_parquet(data: bytes, name: str, meter: Meter) -> Iterator[tuple[str, str]]:
    import pyarrow.parquet  # noqa: PLC0415 - slow to load, and most projects hold none

    file, start = pyarrow.parquet.ParquetFile(pa.BufferReader(data)), 1
    yield from ((f"{name}, metadata", what) for _, what in _tokens(b"\n".join((file.metadata.metadata or {}).values())))
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(8192, [group]):
            meter.charge("bytes_read", batch.nbytes, name)
            for texts, rows in (leaf for column in batch.columns for leaf in _texts(column, pa.arange(0, len(batch)))):
                hits = pc.match_substring_regex(texts, _ANY)
                for text, row in zip(texts.filter(hits)[:100].to_pylist(), rows.filter(hits).to_pylist(), strict=False):
                    yield from ((f"{name}, row {start + row}", what) for _, what in _tokens(text))
            start += len(batch)


def _texts(array: pa.Array, rows: pa.Array) -> Iterator[tuple[pa.Array, pa.Array]]:
    """Each leaf of a column that holds text, with the row of each of its values."""
    if isinstance(array, pa.MapArray):
        array = pa.ListArray.from_arrays(array.offsets, array.values)
    if isinstance(array, pa.StructArray):
        yield from (leaf for field in array.flatten() for leaf in _texts(field, rows))
    elif pa.types.is_nested(array.type):
        yield from _texts(array.flatten(), rows.take(pc.list_parent_indices(array)))
    elif isinstance(array, pa.DictionaryArray | pa.ExtensionArray):
        yield from _texts(array.dictionary_decode() if isinstance(array, pa.DictionaryArray) else array.storage, rows)
    elif re.search("string|binary", str(array.type)):
        yield array.cast(pa.large_binary()), rows
