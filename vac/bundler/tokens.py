"""What credentials look like, and a fast way to rule text out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import end_to_end
from vac_verifier.bundle.zips import BLOCK
from vac_verifier.parallel import in_order

T = TypeVar("T")

FORMATS = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:\s|\\[nr]){0,99}(?:[\w+/]{20}|Proc-Type|Version:|Comment:)",
    "an Anthropic key": r"sk-ant-[a-z]{2,8}[0-9]{2}-[\w-]{32}",
    "an OpenRouter key": r"sk-or-v1-[0-9a-f]{64}",
    "an OpenAI-style key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{32}|[A-Za-z0-9]{32})",
    "a Hugging Face token": r"hf_[A-Za-z0-9]{34}",
    "a GitHub token": r"g(?:h[pousr]_[A-Za-z0-9]{36}|ithub_pat_\w{60})",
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
ANY = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})(?:" + "|".join(f"({form})" for form in FORMATS.values()) + ")"
# RE2 skips to a pattern's first character at memchr's speed, but reads every byte if there is a choice of them.
# So each format must come to one of these rare characters outside any bracket, and is first searched for from there.
_RARE = "-_Igv"
_CUT = [re.split(f"([{_RARE}])", form, maxsplit=1) for form in FORMATS.values()]
_ENDINGS = [f"{rare}(?:{'|'.join(rest for _, first, rest in _CUT if first == rare)})" for rare in _RARE]
OVERLAP = 256
PACKED = (b"PK\3\4", b"\x1f\x8b", b"PAR1")


def overlapping(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Each block, after the end of the text before it."""
    text = b""
    for block in blocks:
        # Without its zero bytes, a token in UTF-16 is the same as in ASCII.
        text = text[-OVERLAP:] + block.replace(b"\0", b"")
        yield text


def with_a_token(texts: Iterable[tuple[T, bytes]]) -> Iterator[tuple[T, bytes]]:
    """The labelled texts that `ANY` matches. RE2 is many times faster than `re`, but does not say where."""
    return chain.from_iterable(in_order(_matching, _batches(texts)))


def _batches(texts: Iterable[tuple[T, bytes]]) -> Iterator[list[tuple[T, bytes]]]:
    """Arrow compiles a pattern anew at each call, which costs more than a small file does."""
    batch, size = [], 0
    for label, text in texts:
        batch.append((label, text))
        size += len(text)
        if size >= BLOCK:
            yield batch
            batch, size = [], 0
    yield batch


def _matching(batch: list[tuple[T, bytes]]) -> list[tuple[T, bytes]]:
    buffers = map(pa.py_buffer, end_to_end([text for _, text in batch]))
    texts = pa.Array.from_buffers(pa.large_binary(), len(batch), [None, *buffers])
    return list(compress(batch, holds_token(texts).to_pylist()))


def holds_token(texts: pa.Array) -> pa.Array:
    for ending in _ENDINGS:
        if (found := pc.match_substring_regex(texts, ending)).true_count:
            return pc.match_substring_regex(texts, ANY)
    return found
