"""For every limit, input that passes it. Most would cost far more than the cap if nothing stopped them."""

# ruff: noqa: PLW0108 - a lambda puts off making the bytes until the test runs
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field

import pyarrow as pa

from capped.child import MEMORY_CAP
from capped.making import (
    MIB,
    as_tar_with,
    as_zip,
    declaring,
    delta_parquet,
    in_footer,
    listing,
    one_row_of,
    plain_parquet,
    repeated,
    row_groups,
    same_text,
    tar_header,
    understated,
    varint,
    with_lengths,
    zip_of,
)
from refusals import limits
from refusals.archives import Entry, packed, zipped
from refusals.case import BOARD, Project, both, formula, one_source, pin, put, respell, tree, untouched
from refusals.surfaces import FLOOR, template
from support import forge, jsonl


@dataclass(frozen=True)
class Bomb:
    """`make` and `twin` change a copy of the project's bundle.

    `limits` is for a default that takes a large file, or long, to reach.
    """

    name: str
    site: str
    make: Callable
    project: Project = BOARD
    _: KW_ONLY
    twin: Callable = untouched
    limits: dict = field(default_factory=dict)


def in_zip(name, content):
    return one_source("s.zip", zipped([Entry(name, content)]), settings='members = "**"')


JSON, JSONL = in_zip("a.json", b'{"x": 1}'), in_zip("a.jsonl", b'{"x": 1}\n')
CSV, XML = in_zip("a.csv", b"x\n1\n"), in_zip("a.xml", b'<a x="1"/>')
TEXTS = one_source("s.parquet", plain_parquet(["t"]), 'x = "text"')
NUMBERS = one_source("s.parquet", limits.PARQUET)
PRESENT = one_source("s.parquet", plain_parquet([[1]]), 'x = { type = "present", at = "row.x[0]" }')


def member(name, *arguments, **ends):
    return lambda bundle: pin("s.zip", zip_of({name: repeated(*arguments, **ends)}))(bundle)


def table(make):
    return lambda bundle: pin("s.parquet", make())(bundle)


def page(*arguments, **ends):
    return lambda bundle: both(pin("a.py", b"".join(repeated(*arguments, **ends))), as_zip())(bundle)


def in_manifest(before, *arguments, **ends):
    return lambda bundle: both(respell(before, b"".join([before, *repeated(*arguments, **ends)])), as_zip())(bundle)


def in_runs(rows):
    return lambda bundle: pin("runs.jsonl", jsonl({"model": "a", "t": n, "acc": n, "rel": 1} for n in range(rows)))(
        bundle
    )


def columns(formulas, **settings):
    listed = [{"name": f"c{n}", "type": "number", "formula": tree(text)} for n, text in enumerate(formulas)]
    return put("method.tables.board", {"from": "runs", "columns": listed, **settings})


def named_often(bundle):
    def edit(manifest):
        manifest["method"]["values"]["many"] = {"type": "int", "value": [0] * 100_000}
        manifest["method"]["tables"]["board"]["require"] = {f"r{n}": tree("t in many") for n in range(3000)}

    forge(bundle, edit)


def deep_faults(bundle):
    """Each number is a fault, whose path has 180 steps."""
    nest = {"op": "neg", "args": [0] * 1_000_000}
    for _ in range(90):
        nest = {"op": "neg", "args": [nest]}
    return both(put("method.tables.board.columns.0.formula", nest), as_zip())(bundle)


def wide_ranges(bundle):
    globs = [{"glob": f"{n}[" + "\u0100-\uffff" * 300 + "]"} for n in range(100)]
    put("method.sources.runs.files", globs)(bundle)


def deep_members(bundle):
    names = [Entry("a/" * 30_000 + str(n)) for n in range(200)]
    return both(
        pin("s.zip", zipped(names)), put("method.sources.s.members.0.glob", "**/" + "a/" * 90 + "b/**"), as_zip()
    )(bundle)


def wildcards(bundle):
    return both(template("a{_}" * 5000 + "b{floor}"), page(b"a", 20 * MIB, tail=b"b"))(bundle)


def shown_values(bundle):
    return both(template("{floor}|" * 99 + "{floor}"), page(b"0.5|" * 99 + b"0.5\n", 100_000))(bundle)


def decorated(bundle):
    """Each gap can be shared out among decorations in three ways."""
    both(template("{floor}*" * 60 + "{floor}x"), pin("a.py", "x " + "1***" * 60 + "1y"))(bundle)


def deep_folders(bundle):
    """Five million folders, whose paths would take gigabytes."""
    more = [Entry(f"{n}/" + "a/" * 500 + "a") for n in range(10_000)]
    return packed("zip", lambda entries: [*entries, *more])(bundle)


def long_footer():
    return b"PAR1" + bytes(30 * MIB) + (30 * MIB).to_bytes(4, "little") + b"PAR1"


def huge_page():
    """The page's header declares 2 GiB, and the footer 130 MiB."""
    data = plain_parquet(["t" * 130 * MIB], use_dictionary=False)
    # The size is the header's second field, and takes five bytes either way.
    return data[:7] + varint(2**31 - 1) + data[12:]


def hidden_bytes():
    texts = one_row_of(same_text(MIB, 100))
    return understated(plain_parquet(texts, use_dictionary=False), "total_uncompressed_size")


def wide_values():
    """A million nulls, each with room for 8,000 bytes."""
    return in_footer(plain_parquet(one_row_of(pa.nulls(1_000_000, pa.binary(77)))), 77, 8000)


def delta_list(size, times):
    return table(lambda: delta_parquet(one_row_of(same_text(size, times)), "x.list.element"))


def in_archive(name, make):
    return lambda bundle: both(pin(name, make()), as_zip())(bundle)


def structs(values):
    for _ in range(8):
        values = pa.StructArray.from_arrays([values], ["s"])
    return values


WIDE_LINE = jsonl([{"x": 1, "y": [{f"k{n}": 1 for n in range(20)}, *[{}] * 5000]}]).encode()
SPARSE = {"GNU.sparse.major": "1", "GNU.sparse.minor": "0"}
TAR = packed("tar.gz")
FEWER_STEPS = {"steps": 5_000_000}
"""For work that an honest mistake calls for too, so that the default allows up to a minute of it."""

BOMBS = [
    Bomb("zip-declares-much", "limit-bytes-read", limits.zip_bomb, limits.IN_ZIP),
    Bomb("zip-of-one-line", "limit-document-bytes", limits.endless_line, limits.IN_ZIP),
    Bomb("zip-directory", "limit-steps", in_archive("s.zip", lambda: listing(2_200_000)), limits.IN_ZIP, twin=as_zip()),
    Bomb(
        "zip-in-zip",
        "limit-seekable-bytes",
        in_archive("s.zip", lambda: bytes(80 * MIB)),
        limits.IN_ZIP,
        twin=as_zip(),
        limits={"seekable_bytes": 64 * MIB},
    ),
    Bomb("tar-declares-much", "limit-bytes-read", as_tar_with(tar_header(2**40), repeated(b"\0", 10 * MIB)), twin=TAR),
    Bomb(
        "tar-of-zeros",
        "limit-bytes-read",
        as_tar_with(tar_header(0), repeated(b"\0", 200 * MIB)),
        twin=TAR,
        limits={"bytes_read": 100 * MIB},
    ),
    Bomb(
        "tar-sparse-map",
        "limit-steps",
        as_tar_with(tar_header(1, **SPARSE), repeated(b"0\n", 20_000_000, b"9" * 12 + b"\n")),
        twin=TAR,
    ),
    Bomb("many-files-in-zip", "limit-files", in_archive("s.zip", lambda: listing(200_001)), limits.IN_ZIP),
    Bomb(
        "many-files-in-tar",
        "limit-files",
        as_tar_with(tar_header(0), repeated(tar_header(0).tobuf(), 200_000)),
        twin=TAR,
        limits={"files": 10_000},
    ),
    Bomb("manifest-long", "limit-manifest-bytes", in_manifest(b'"scope":"', b"a", 65 * MIB), twin=as_zip()),
    Bomb(
        "manifest-arrays",
        "limit-steps",
        in_manifest(b'"results":{', b"[[[[]]]],", 7_000_000, head=b'"a":[', tail=b"0],"),
    ),
    Bomb("manifest-faults", "limit-steps", in_manifest(b'"limitations":[', b"0,", 5_000_000)),
    Bomb("manifest-deep-faults", "limit-steps", deep_faults),
    Bomb("json-arrays", "limit-column-bytes", member("a.json", b"[[[[]]]],", 15_000_000, head=b"[", tail=b"0]"), JSON),
    Bomb("json-deep", "json-too-deep", member("a.json", b"[", 10_000_000), JSON),
    Bomb(
        "jsonl-maps",
        "limit-column-bytes",
        member("a.jsonl", b'{"":0},', 25_000_000, head=b'{"x":[', tail=b"0]}\n"),
        JSONL,
    ),
    Bomb("jsonl-blank-lines", "limit-steps", member("a.jsonl", b"\n", 400_000_000), JSONL),
    Bomb("jsonl-bad-lines", "limit-steps", member("a.jsonl", b"x\n", 50_000_000), JSONL, limits=FEWER_STEPS),
    Bomb(
        "xml-elements", "limit-column-bytes", member("a.xml", b'<b c=""/>', 12_000_000, head=b"<a>", tail=b"</a>"), XML
    ),
    Bomb("jsonl-empty-maps", "limit-steps", member("a.jsonl", WIDE_LINE, 2000), JSONL, limits=FEWER_STEPS),
    Bomb("xml-deep", "xml-too-deep", member("a.xml", b"<a>", 10_000_000), XML),
    Bomb("csv-wide-header", "limit-column-bytes", member("a.csv", b",", 1_000_000, head=b"x"), CSV),
    Bomb("csv-quoted-cells", "limit-column-bytes", member("a.csv", b'"",', 80_000_000, head=b"x\n"), CSV),
    Bomb(
        "csv-blank-rows",
        "limit-steps",
        member("a.csv", b"\n", 100_000_000, head=b"x" + b"," * 5000 + b"\n"),
        CSV,
        limits=FEWER_STEPS,
    ),
    Bomb("csv-bad-cells", "limit-steps", member("a.csv", b"a\n", 40_000_000, head=b"x\n"), CSV, limits=FEWER_STEPS),
    Bomb(
        "childless-parents",
        "limit-steps",
        member("a.json", b"[],", 4_000_000, head=b"[", tail=b"[]]"),
        in_zip("a.json", b'[[{"x": 1}]]').but('members = "**"', 'members = "**"\nrows = "doc[i][j]"'),
    ),
    Bomb("parquet-dictionary", "limit-document-bytes", limits.repeated_text, limits.LISTS),
    Bomb("parquet-run-length", "limit-rows", table(lambda: row_groups(pa.nulls(1_000_000, pa.int8()), 51)), NUMBERS),
    Bomb(
        "parquet-delta",
        "limit-bytes-read",
        table(lambda: delta_parquet(same_text(MIB, 100))),
        TEXTS,
        twin=table(lambda: delta_parquet(["t"])),
        limits={"bytes_read": 64 * MIB},
    ),
    Bomb(
        "parquet-delta-in-a-list",
        "limit-column-bytes",
        delta_list(MIB, 100),
        limits.LISTS,
        twin=delta_list(1, 1),
        limits={"column_bytes": 64 * MIB},
    ),
    Bomb("parquet-huge-page", "limit-document-bytes", table(huge_page), TEXTS),
    Bomb(
        "parquet-footer-hides-bytes",
        "limit-column-bytes",
        table(hidden_bytes),
        limits.LISTS,
        limits={"column_bytes": 64 * MIB},
    ),
    Bomb(
        "parquet-footer-hides-values",
        "limit-rows",
        table(lambda: understated(plain_parquet(one_row_of(pa.nulls(51_000_000, pa.bool_()))), "num_values")),
        PRESENT,
    ),
    Bomb("parquet-wide-values", "limit-column-bytes", table(wide_values), PRESENT),
    Bomb(
        "parquet-structs",
        "limit-column-bytes",
        table(lambda: plain_parquet(one_row_of(structs(pa.nulls(4_000_000, pa.bool_()))))),
        PRESENT,
    ),
    Bomb("parquet-long-footer", "limit-column-bytes", in_archive("s.parquet", long_footer), NUMBERS),
    Bomb("squaring", "limit-digits", limits.squaring),
    Bomb("comb", "limit-comb", formula("comb(1e15 * count(), 1e14) / 2")),
    Bomb("exp", "limit-exp", formula("exp(1e15 * count())")),
    Bomb("roster-product", "limit-rows", limits.roster_product, limits.ROSTER),
    Bomb("published-rows", "limit-published-rows", both(in_runs(100_001), columns(["acc"]))),
    Bomb("many-nodes", "limit-expression-nodes", columns(["acc + acc"] * 5000)),
    Bomb("many-steps", "limit-steps", both(in_runs(10_000), columns([f"coalesce({'ln(acc), ' * 1000}0)"]))),
    Bomb("list-named-often", "limit-steps", named_often),
    Bomb("glob-ranges", "limit-steps", wide_ranges),
    Bomb("glob-folders", "limit-steps", deep_members, limits.IN_ZIP),
    Bomb("template-wildcards", "limit-steps", wildcards, FLOOR),
    Bomb("template-braces", "limit-steps", put("claim.statement", "}}" * 2_000_000)),
    Bomb("surface-lines", "limit-column-bytes", page(b"ab\n", 40_000_000, head=b"F = 0.5\n"), FLOOR, twin=as_zip()),
    Bomb("surface-cells", "limit-column-bytes", page(b"ab|", 40_000_000, head=b"F = 0.5|"), FLOOR),
    Bomb("surface-values", "limit-steps", shown_values, FLOOR, limits=FEWER_STEPS),
]

BOUNDED_OTHERWISE = [
    Bomb(
        "zip-declares-little",
        "members-unreadable",
        lambda bundle: pin("s.zip", declaring(zip_of({"a.json": repeated(b" ", MEMORY_CAP // 2)}), 10))(bundle),
        JSON,
    ),
    Bomb(
        "parquet-many-lengths",
        "parquet-damaged",
        table(lambda: with_lengths("DELTA_LENGTH_BYTE_ARRAY", 0, 2**30)),
        TEXTS,
    ),
    Bomb("parquet-many-prefixes", "parquet-damaged", table(lambda: with_lengths("DELTA_BYTE_ARRAY", 0, 2**30)), TEXTS),
    Bomb("parquet-many-suffixes", "parquet-damaged", table(lambda: with_lengths("DELTA_BYTE_ARRAY", 1, 2**30)), TEXTS),
    Bomb("template-decorations", "template-not-in-file", decorated, FLOOR),
    Bomb("deep-folders", "file-unlisted", deep_folders, twin=packed("zip")),
]
"""These pass no limit. They are cheap because of how they are read."""
