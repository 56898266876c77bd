"""SPEC.md, section 13: each limit at its boundary, and bombs under the default budget."""

import io
import struct

import pyarrow as pa

from refusals.archives import CONTAINERS, Entry, packed, zipfile, zipped
from refusals.case import BOARD, Case, both, formula, one_source, parquet, pin, put, tree, untouched
from refusals.surfaces import FLOOR, template
from support import forge, jsonl
from vac import Budget

LONG_ROW = '{"x": 1, "pad": "' + "p" * 5000 + '"}'
PARQUET = parquet(pa.table({"x": [1]}))
ZIP = zipped([Entry(f"{n}.jsonl", b'{"x": 1}') for n in range(10)])
IN_ZIP = one_source("s.zip", ZIP, settings='members = "*.jsonl"')


def boundary(limit, need, project=BOARD, pack=untouched, name="boundary"):
    """The same bundle verifies with just what it needs, and is refused with one less."""
    enough, too_little = ({"budget": Budget(**{limit: amount})} for amount in (need, need - 1))
    site = f"limit-{limit.replace('_', '-')}"
    return Case(site, pack, project, name=name, twin=pack, options=too_little, twin_options=enough, says=limit)


def between(limit, too_little, enough):
    """For the limits whose charges are left to each verifier."""
    low, high = ({"budget": Budget(**{limit: amount})} for amount in (too_little, enough))
    return Case(f"limit-{limit.replace('_', '-')}", untouched, name="small", options=low, twin_options=high)


def manifest_of_size(size):
    def pad(bundle):
        room = size - (bundle / "vac.json").stat().st_size
        forge(bundle, lambda manifest: manifest["claim"].update(scope=manifest["claim"]["scope"] + "." * room))

    return pad


def zip_bomb(bundle):
    """Five members that each declare 4 GiB."""
    data = bytearray(zipped([Entry(f"{n}.jsonl", b'{"x": 1}') for n in range(5)]))
    at = 0
    while (at := data.find(b"PK\1\2", at + 1)) > 0:
        struct.pack_into("<I", data, at + 24, 2**32 - 2)
    pin("s.zip", bytes(data))(bundle)


def endless_line(bundle):
    """A few kilobytes that hold a line of 520 MiB."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        member = zipfile.ZipInfo("a.jsonl")
        member.compress_type = zipfile.ZIP_ZSTANDARD
        with archive.open(member, "w") as file:
            file.writelines([b" " * 2**20] * 520)
    pin("s.zip", stream.getvalue())(bundle)


def repeated_text(bundle):
    """A few kilobytes that hold 60 GB of text."""
    texts = pa.DictionaryArray.from_arrays(pa.repeat(0, 60_000), ["t" * 1_000_000])
    lists = pa.ListArray.from_arrays([0, len(texts)], texts)
    pin("s.parquet", parquet(pa.table({"x": lists}), compression="zstd", store_schema=False))(bundle)


def squaring(bundle):
    steps = [{"name": f"c{n + 1}", "type": "int", "formula": tree(f"c{n} * c{n}")} for n in range(60)]
    first = {"name": "c0", "type": "int", "formula": tree("count() + 9")}
    put("method.tables.board.columns", [first, *steps])(bundle)


def roster_product(bundle):
    """10,000 rows that call for 100 million."""
    rows = [{"model": f"m{n}", "t": n, "acc": 1, "rel": 1} for n in range(10_000)]
    models = "model,size\n" + "".join(f"{row['model']},1\n" for row in rows)
    forge(bundle, files={"runs.jsonl": jsonl(rows), "models.csv": models})


def hostile_glob(glob, name):
    return both(pin("s.zip", zipped([Entry(name)])), put("method.sources.s.members.0.glob", glob))


def long_line(name, text, line):
    return Case("template-not-in-file", both(template(text), pin("a.py", line)), FLOOR, name=f"bomb-{name}")


def scoring(text):
    return BOARD.but("mean(acc)", text)


LISTS = one_source("s.parquet", parquet(pa.table({"x": [["t"]]})), 'x = "text"', 'rows = "doc.x[i]"').but(
    'x = "text"', 'x = { type = "text", at = "row" }'
)
ROSTER = BOARD.but(
    'files = "runs.jsonl"',
    'files = "runs.jsonl"\nroster = { of = "models", on = ["model"], per = ["t"] }\nabsent = "?"',
)

CASES = {
    "limit-exceeded": [
        boundary("manifest_bytes", 5000, pack=manifest_of_size(5000)),
        # A directory lists `evidence` too.
        *(boundary("files", 4 + (kind == "directory"), pack=packed(kind), name=kind) for kind in CONTAINERS),
        boundary("files", 10, IN_ZIP, name="members"),
        boundary("document_bytes", len(LONG_ROW), one_source("s.json", LONG_ROW), name="json"),
        boundary("document_bytes", len(LONG_ROW), one_source("s.jsonl", LONG_ROW), name="line"),
        boundary("document_bytes", len(LONG_ROW), one_source("s.jsonl", f"{LONG_ROW}\r\n" * 2), name="lines"),
        boundary("document_bytes", 5004, one_source("s.csv", 'x,y\n1,"' + "p\n" * 2500 + '"\n2,\n'), name="record"),
        boundary("document_bytes", 5002, one_source("s.csv", "x," + "y" * 5000 + "\n1,2\n"), name="header"),
        boundary("document_bytes", 5008, FLOOR.but(files={"a.py": "F = 0.5\n" + "#" * 5000}), name="surface"),
        boundary("seekable_bytes", len(PARQUET), one_source("s.parquet", PARQUET), name="parquet"),
        boundary("seekable_bytes", len(ZIP), IN_ZIP, name="zip"),
        boundary("rows", 6),
        boundary(
            "rows", 12, BOARD.but('key = ["model"]', 'key = ["model"]\ncount = 8\nabsent = "Lost."'), name="absent"
        ),
        boundary("published_rows", 2),
        boundary("published_rows", 3, FLOOR.but(files={"a.py": "F = 0.5\n" * 3}), name="shown"),
        boundary("expression_nodes", 20),
        boundary("digits", 31, scoring("count() * 1000000000000000 * 1000000000000000")),
        boundary("comb", 20, scoring("comb(10 * count(), 3)")),
        boundary("exp", 20, scoring("exp(-10 * count())")),
        between("bytes_read", 1000, 10_000),
        between("column_bytes", 10, 1_000_000),
        between("steps", 100, 100_000),
        Case("limit-document-bytes", repeated_text, LISTS, name="bomb-parquet"),
        Case("limit-bytes-read", zip_bomb, IN_ZIP, name="bomb-zip-members"),
        Case("limit-document-bytes", endless_line, IN_ZIP, name="bomb-zip-member"),
        Case("limit-digits", squaring, name="bomb-squaring"),
        Case("limit-comb", formula("comb(1e15 * count(), 1e14) / 2"), name="bomb"),
        Case("limit-exp", formula("exp(1e15 * count())"), name="bomb"),
        Case("limit-rows", roster_product, ROSTER, name="bomb-roster"),
        Case("limit-rows", put("method.sources.runs.count", 2**52), name="bomb-count"),
        Case("limit-steps", put("claim.statement", "}}" * 2_000_000), name="bomb-braces"),
    ],
    "surface-missing": [
        long_line("wildcards", "a{_}a{_}a{_}a{_}a{_}b{floor}", "a" * 1_000_000),
        long_line("spaces", "a{_} = {floor}", "a" + " " * 1_000_000 + "b"),
        long_line("commas", ",{floor}x", "x" + ",1" * 500_000),
        long_line("points", ".{floor}x", "x" + ".1" * 500_000),
        long_line("digits", "1{floor}x", "x" + "1" * 1_000_000),
    ],
    "missing-file": [
        Case("glob-unmatched", hostile_glob("*a" * 400 + "*b*", "a" * 60_000), IN_ZIP, name="bomb-stars"),
        Case("glob-unmatched", hostile_glob("**/a/" * 48 + "b/**", "a/" * 30_000 + "a"), IN_ZIP, name="bomb-folders"),
    ],
}
