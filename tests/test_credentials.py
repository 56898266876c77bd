"""A bundle gets published, so no credential may be copied into one."""

import gzip
import io
import json
import re

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from backports.zstd import zipfile
from hypothesis import given, settings
from hypothesis import strategies as st

from refusals.case import BOARD, parquet
from refusals.credentials import TOKEN
from support import build, codes
from vac.bundler.tokens import ANY, FORMATS, holds_token
from vac_verifier.bundle.zips import BLOCK

BODY = "aB3dE6gH9" * 12
SECRETS = [
    *(
        prefix + BODY
        for prefix in ("sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "github_pat_", "glpat-", "gsk_", "xai-")
    ),
    "AKIA" + "Q7RS" * 4,
    "AIza" + BODY[:35],
    "xoxb-" + "1234567890-" + BODY,
    "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + BODY,
    "-----BEGIN " + "PRIVATE KEY-----\n" + BODY,
]
HARMLESS = [
    "task-" + BODY,
    "sk-learn",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "sk-" + "x" * 48,
    "hf_hub_download",
    "A PEM file starts with -----BEGIN " + "PRIVATE KEY----- and so on.",
    "-----BEGIN PUBLIC KEY-----\n" + BODY,
]


def attach(tmp_path, content):
    return build(tmp_path, BOARD.but("[claim]", '[claim]\nattachments = "log"').recipe, BOARD.files | {"log": content})


@pytest.mark.parametrize("padding", [0, 5000])
@pytest.mark.parametrize("text", [*SECRETS, *HARMLESS], ids=lambda text: text[:14])
def test_a_token_is_named_by_its_line_and_never_printed(text, padding, tmp_path):
    report = attach(tmp_path, " " * padding + "\n" + json.dumps({"config": f"key:\n{text}"}))
    found = [(refusal.code, refusal.where) for refusal in report.refusals]
    assert found == ([("secret-found", "log:2")] if text in SECRETS else [])
    assert text[-16:] not in report.model_dump_json()
    assert (tmp_path / "out").exists() == (text in HARMLESS)


def zipped(text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", text)
    return stream.getvalue()


WRAPPINGS = {
    "log:2": lambda text: f"x\n{text}".encode("utf-16"),
    "log:3": lambda text: gzip.compress(f"\n\n{text}".encode()),
    f"log:{BLOCK - 9}": lambda text: "\n" * (BLOCK - 10) + text,
    "log/header.json:1": zipped,
    "log, row 2": lambda text: parquet(
        pa.table({"turns": [[{"said": "a"}, None], [{"said": text}]]}), compression="zstd"
    ),
}


@pytest.mark.parametrize("where", WRAPPINGS)
def test_a_token_is_found_however_the_file_is_packed(where, tmp_path):
    assert attach(tmp_path, WRAPPINGS[where]("nothing"))
    assert [(each.code, each.where) for each in attach(tmp_path, WRAPPINGS[where](TOKEN)).refusals] == [
        ("secret-found", where)
    ]


def test_a_token_in_the_recipe_would_reach_the_manifest(tmp_path):
    recipe = BOARD.but("[claim]", '[claim]\nreplay = ["HF_TOKEN=SECRET run"]').recipe
    assert build(tmp_path, recipe, BOARD.files)
    assert codes(build(tmp_path, recipe.replace("SECRET", TOKEN), BOARD.files)) == {"secret-found"}


@pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)
@settings(max_examples=20, deadline=None, database=None)
@given(data=st.data())
def test_the_fast_search_rules_out_no_token(form, data):
    token = data.draw(st.from_regex(re.compile(form.encode()), fullmatch=True))
    texts = pa.array([b"nothing", b"key: " + token, b"key" + token], pa.large_binary())
    assert holds_token(texts) == pc.match_substring_regex(texts, ANY)
    assert holds_token(texts)[1].as_py() or b"\v" in token


@pytest.mark.parametrize("before", [0, 1, 20, len(TOKEN) - 1, len(TOKEN), 300])
def test_a_token_is_found_once_wherever_a_block_ends(before, tmp_path):
    report = attach(tmp_path, "\n" * (2 * BLOCK - before) + TOKEN + "\n" * BLOCK)
    assert [(each.code, each.where) for each in report.refusals] == [("secret-found", f"log:{2 * BLOCK - before + 1}")]
