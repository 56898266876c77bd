"""A publisher who can pin every hash again, against one board; then damage of every kind."""

import json
import os
import random
import shutil
import subprocess
import tomllib

import pyarrow as pa
import pytest

import vac
from refusals.archives import Entry, archived, entries_of, gzipped, tarred, zipfile, zipped
from refusals.case import (
    BOARD,
    DELETE,
    RUNS,
    assign,
    both,
    manifest_of,
    one_source,
    parquet,
    pin,
    put,
    respell,
    runs,
)
from support import build, codes, forge, jsonl, run_vac, sites, write_files

DRIFT = BOARD.but('key = ["model", "t"]', 'key = ["model", "t"]\ncount = 4').but(
    "mean(acc)",
    "last(acc)",
    add='[[surfaces]]\nfiles = "**/*.py"\ntext = "REL_FLOOR = {floor}"\n',
    files={"board.py": "REL_FLOOR = 0.5\n", "site/page.py": "REL_FLOOR=0.50\n", "other.py": "pass\n"},
)
SCORE, LEDGER = "results.tables.board.0.score", "results.ledger.tables.board"


def floor(value):
    return both(put("method.values.floor.value", value), put("results.values.floor", value))


def rewritten(**options):
    return lambda bundle: (bundle / "vac.json").write_text(json.dumps(manifest_of(bundle), **options))


def link(bundle):
    (bundle / "evidence/runs.jsonl").rename(bundle.parent / "rows")
    (bundle / "evidence/runs.jsonl").symlink_to(bundle.parent / "rows")


FORGERIES = {
    "changed row": (pin("runs.jsonl", runs(2, acc=0.95)), "result-mismatch"),
    "row turned into an outage": (pin("runs.jsonl", runs(0, rel=0.1)), "ledger-mismatch"),
    "dropped row": (pin("runs.jsonl", jsonl(RUNS[:3])), "population-short"),
    "row repeated in another's place": (pin("runs.jsonl", jsonl([*RUNS[:3], RUNS[2]])), "duplicate-row"),
    "floor changed in the results": (put("results.values.floor", "0.4"), "result-mismatch"),
    "floor changed in the whole manifest": (floor("0.4"), "surface-mismatch"),
    "floor changed in one copy": (pin("site/page.py", "REL_FLOOR = 0.54\n"), "surface-mismatch"),
    "floor raised everywhere": (
        both(floor("0.85"), pin("board.py", "REL_FLOOR = 0.85"), pin("site/page.py", "REL_FLOOR = 0.85")),
        "ledger-mismatch result-mismatch",
    ),
    "changed result": (put(SCORE, "0.95"), "result-mismatch"),
    "deleted result": (put(SCORE, DELETE), "result-mismatch"),
    "deleted results": (put("results", {}), "ledger-mismatch result-mismatch"),
    "exclusion deleted from the method": (
        put("method.tables.board.exclude", DELETE),
        "ledger-mismatch result-mismatch",
    ),
    "exclusion deleted from the ledger": (put(f"{LEDGER}.rules", {}), "ledger-mismatch"),
    "hidden latest run": (put(f"{LEDGER}.groups.1.latest", DELETE), "ledger-mismatch"),
    "earlier run as the latest": (
        put(f"{LEDGER}.groups.1.latest", {"qualifies": True, "row": {"acc": "0.25", "rel": "0.8", "t": 1}}),
        "ledger-mismatch",
    ),
    "number as text in a row": (pin("runs.jsonl", runs(1, acc="0.75")), "row-invalid"),
    "number as text in the results": (put(f"{LEDGER}.observed", "4"), "ledger-mismatch"),
    "column as text in the results": (put("method.tables.board.columns.0.type", "text"), "result-mismatch"),
    "extra file": (lambda bundle: write_files(bundle, {"evidence/best.md": "99%"}), "unlisted-file"),
    "extra file, pinned": (pin("best.md", "99%"), "unlisted-file"),
    "link": (link, "unsafe-path"),
    "repeated key in a row": (pin("runs.jsonl", jsonl(RUNS).replace('"acc"', '"acc": 1, "acc"', 1)), "row-invalid"),
    "repeated key in the manifest": (respell(b'"score":', b'"score":1,"score":'), "manifest-invalid"),
    "indented manifest": (rewritten(indent=2), "manifest-invalid"),
    "manifest with spaces": (rewritten(), "manifest-invalid"),
}


def test_the_board_verifies_and_shows_its_outage(tmp_path):
    report = vac.verify(DRIFT.bundle(tmp_path))
    assert report
    assert report.tables == {"board": [{"model": "a", "score": "0.75"}, {"model": "b", "score": "0.25"}]}
    assert [group.latest.qualifies for group in report.ledger.tables["board"].groups] == [True, False]
    assert [cell.file for cell in report.cells] == ["board.py", "site/page.py"]


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_refused(name, tmp_path):
    flaw, expected = FORGERIES[name]
    flaw(bundle := DRIFT.bundle(tmp_path / "bundle"))
    report = vac.verify(bundle)
    assert (report.verdict, codes(report)) == ("refused", set(expected.split()))


def test_a_new_copy_of_the_floor_fails_the_next_bundle(tmp_path):
    first = build(tmp_path, DRIFT.recipe, DRIFT.files)
    second = build(tmp_path, DRIFT.recipe, {"tools/new.py": "\nREL_FLOOR = 0.4\n"})
    assert [(refusal.code, refusal.where) for refusal in second.refusals] == [("surface-mismatch", "tools/new.py:2")]
    assert vac.verify(tmp_path / "out").bundle == first.bundle


def checked_out(tmp_path, *committed):
    def git(*arguments):
        settings = ["-c", "user.name=T", "-c", "user.email=t@example.org", "-c", "core.autocrlf=true"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", *settings, *arguments], cwd=tmp_path, env=environment, check=True, capture_output=True)

    DRIFT.bundle(tmp_path / "origin/bundle")
    git("init", "origin")
    git("-C", "origin", "add", *committed)
    git("-C", "origin", "commit", "-m", "Publish")
    git("clone", "origin", "clone")
    return tmp_path / "clone/bundle"


def test_a_checkout_that_converts_line_ends_is_refused_with_that_cause(tmp_path):
    bundle = checked_out(tmp_path, "bundle/vac.json", "bundle/evidence")
    assert sites(vac.verify(bundle)) == {"digest-line-ends", "file-missing"}
    shutil.copy(tmp_path / "origin/bundle/.gitattributes", bundle)
    report = vac.verify(bundle)
    assert sites(report) == {"digest-line-ends"}
    assert all("line ends" in refusal.message and ".gitattributes" in refusal.hint for refusal in report.refusals)


def test_the_bundles_own_attributes_keep_it_whole_in_a_checkout(tmp_path):
    assert vac.verify(checked_out(tmp_path, "bundle"))


EVERYTHING = (
    DRIFT.but("publish =", 'publisher = "P"\nsubject.a = "b"\nreplay = "make"\nprotected = "other.py"\npublish =')
    .but("count = 4", 'count = 4\nroster = { of = "models", on = ["model"], per = ["t"] }')
    .but(
        'from = "runs"', 'from = "runs"\nlookup = { from = "models", on = ["model"] }\nrequire.big = "size in [7, 70]"'
    )
    .but(
        add="""[sources.own]
files.arm = { a = "own.zip" }
members = "*.csv"
key = ["model"]
time_format = "%d/%m/%Y"
columns.model = { type = "text", one_of = ["a", "b"] }
columns.score = { type = "number?", min = 0, map = { low = 0.25 }, null = "NA" }
columns.day = "time"
[[surfaces]]
from = "own"
table = "board"
places.score = 2
partial = "Old models."
""",
        files={"own.zip": zipped([Entry("a.csv", b"model;score;day\na;0,75;1/2/2026\nb;low;1/2/2026\n")])},
    )
)
WRONG = [None, True, 7, "x", [], {}, DELETE]


def members(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, member in inner:
        yield ".".join(map(str, (*path, name))), member
        yield from members(member, (*path, name))


@pytest.mark.parametrize("wrong", WRONG, ids=["null", "boolean", "number", "text", "array", "object", "deleted"])
def test_every_member_of_a_manifest_can_be_wrong(wrong, tmp_path):
    bundle = EVERYTHING.bundle(tmp_path)
    honest, verified = (bundle / "vac.json").read_bytes(), []
    for path, member in members(json.loads(honest)):
        if type(member) is not type(wrong):
            put(path, wrong)(bundle)
            report = vac.verify(bundle)
            assert bool(report) != bool(report.refusals)
            verified += [path] * bool(report)
            (bundle / "vac.json").write_bytes(honest)
    # To leave out an optional part of the claim or the method is to state another.
    assert [path for path in verified if wrong is not DELETE or not path.startswith(("claim", "method"))] == []


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(name)} = {toml(member)}" for name, member in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.parametrize("wrong", [True, "", [[]]], ids=["boolean", "text", "array"])
def test_every_key_of_a_recipe_can_be_wrong(wrong, tmp_path):
    project = EVERYTHING.write(tmp_path / "project")
    for path, _ in members(tomllib.loads(EVERYTHING.recipe)):
        assign(recipe := tomllib.loads(EVERYTHING.recipe), path, wrong)
        write_files(project, {"vac.toml": "".join(f"{name} = {toml(part)}\n" for name, part in recipe.items())})
        report = vac.bundle(project, tmp_path / "out")
        assert bool(report) != bool(report.refusals)
        assert "recipe-syntax" not in sites(report)
        assert all(refusal.where and refusal.hint for refusal in report.refusals), path


def damaged(data, times):
    generator = random.Random(len(data))
    for _ in range(times):
        copy, at = bytearray(data), generator.randrange(len(data))
        flipped = bytes([data[at] ^ 1 << generator.randrange(8)])
        copy[at : at + generator.choice([1, 1, 1, 1, 4, 40])] = generator.choice(
            [flipped, flipped, flipped, b"", b"\xff" * 4, b"\0" * 4, generator.randbytes(1)]
        )
        if copy != data:
            yield bytes(copy)


@pytest.mark.parametrize(
    ("encode", "wrap"),
    [
        (zipped, bytes),
        (lambda entries: zipped(entries, zipfile.ZIP_ZSTANDARD), bytes),
        (lambda entries: archived("tar.gz", entries), bytes),
        (tarred, gzipped),
    ],
    ids=["zip", "zstandard", "gzip", "tar"],
)
def test_a_damaged_archive_is_refused_or_says_the_same(encode, wrap, tmp_path):
    honest, path, verdicts = vac.verify(DRIFT.bundle(tmp_path / "bundle")), tmp_path / "archive", set()
    for data in damaged(encode(entries_of(tmp_path / "bundle")), 150):
        path.write_bytes(wrap(data))
        report = vac.verify(path)
        # Nothing in a bare tar guards the manifest's prose, and other prose has another bundle id.
        assert report.refusals or (report.artifacts, report.tables) == (honest.artifacts, honest.tables)
        assert report.refusals or report.bundle == honest.bundle or encode is tarred
        verdicts.add(report.verdict)
    assert "refused" in verdicts


ROWS = [{"x": n, "y": f"é{n}", "t": "2026-03-04T09:30:00Z"} for n in range(3)]
COLUMNS = 'x = "number", y = "text", t = "time"'
SOURCES = {
    "s.jsonl": (jsonl(ROWS), ""),
    "s.json": (json.dumps({"rows": ROWS}), 'rows = "doc.rows[i]"'),
    "s.csv": ("x,y,t\n" + "".join('{x},"{y}",{t}\r\n'.format(**row) for row in ROWS), ""),
    "s.xml": (
        '<?xml version="1.0" encoding="utf-8"?><r>'
        + "".join('<e x="{x}" y="{y}" t="{t}"/>'.format(**row) for row in ROWS)
        + "</r>",
        'rows = "doc.e[i]"',
    ),
    "s.parquet": (parquet(pa.Table.from_pylist(ROWS)), ""),
    "s.zip": (zipped([Entry("a.jsonl", jsonl(ROWS).encode())]), 'members = "*"'),
}


@pytest.mark.parametrize("name", SOURCES)
def test_a_damaged_source_gives_a_report(name, tmp_path):
    content, settings = SOURCES[name]
    bundle, seen = one_source(name, content, COLUMNS, settings).bundle(tmp_path), set()
    honest = (bundle / "vac.json").read_bytes()
    for data in damaged((bundle / "evidence" / name).read_bytes(), 150):
        forge(bundle, files={name: data})
        report = vac.verify(bundle)
        assert report.refusals or report.tables == {"t": [{"n": 3}]}
        seen |= codes(report)
        (bundle / "vac.json").write_bytes(honest)
    assert "row-invalid" in seen


def test_a_parquet_footer_that_contradicts_itself_does_not_abort_the_process(tmp_path):
    honest = parquet(pa.table({"x": [1]}))
    # The schema now calls the column required, while its statistics still count nulls.
    optional, required = b"\x25\x02\x18\x01x", b"\x25\x00\x18\x01x"
    assert honest.count(optional) == 1
    forge(one_source("s.parquet", honest).bundle(tmp_path), files={"s.parquet": honest.replace(optional, required)})
    result = run_vac("verify", tmp_path)
    assert result.returncode == 1, result.stderr
    assert "SRC-18" in result.stdout
