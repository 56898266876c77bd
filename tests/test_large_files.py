"""Files of more than one block: hashed on several threads, and settled from their start."""

import json
import threading

import pyarrow as pa
import pytest

import vac
from refusals.case import BOARD
from support import CLAIM, build, sites
from vac_verifier.budget import Budget
from vac_verifier.bundle.zips import BLOCK

RECIPE = BOARD.recipe.replace("[claim]", '[claim]\nattachments = "files/*"')
SIZES = {"a": 3 * BLOCK, "b": 0, "c": BLOCK + 1, "d": BLOCK, "e": BLOCK + 1}
FILES = BOARD.files | {f"files/{name}": b"\n" + b"." * (size - 1) if size else b"" for name, size in SIZES.items()}


@pytest.fixture(params=[1, 4], autouse=True)
def threads(request):
    before = pa.cpu_count()
    pa.set_cpu_count(request.param)
    yield request.param
    pa.set_cpu_count(before)


@pytest.fixture
def bundle(tmp_path):
    assert build(tmp_path, RECIPE, FILES)
    return tmp_path / "out"


def found(report):
    return [(refusal.site, refusal.where.removeprefix("evidence/files/")) for refusal in report.refusals]


@pytest.mark.parametrize("form", ["out", "out.zip", "out.tar.gz"])
def test_only_the_large_files_of_a_directory_go_to_other_threads(form, threads, tmp_path):
    assert build(tmp_path, RECIPE, FILES, form)
    elsewhere = set()

    def watch(path, *_):
        if threading.current_thread() is not threading.main_thread() and "files/" in path:
            elsewhere.add(path[-1])

    assert vac.verify(tmp_path / form, progress=watch)
    assert elsewhere == (set("ace") if form == "out" and threads > 1 else set())


def test_findings_keep_the_containers_order(bundle):
    files = bundle / "evidence/files"
    (files / "a").write_bytes(FILES["files/a"][:-1] + b"!")
    (files / "b").write_bytes(b"!")
    (files / "c").write_bytes(FILES["files/c"].replace(b"\n", b"\r\n"))
    (files / "e").unlink()
    assert found(vac.verify(bundle)) == [
        *(("file-missing", "e"), ("digest-differs", "a"), ("digest-differs", "b"), ("digest-line-ends", "c"))
    ]


def test_each_file_is_charged_once_and_before_it_is_read(bundle):
    need = sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file())
    assert vac.verify(bundle, budget=Budget(bytes_read=need))
    assert sites(vac.verify(bundle, budget=Budget(bytes_read=need - 1))) == {"limit-bytes-read"}
    read = set()
    report = vac.verify(bundle, budget=Budget(bytes_read=4 * BLOCK), progress=lambda path, *_: read.add(path))
    assert found(report) == [("limit-bytes-read", "c")]
    assert "evidence/files/c" not in read


@pytest.mark.parametrize("name", "bcd")
def test_a_file_that_grows_after_it_is_listed_is_refused_and_the_rest_are_hashed(name, bundle):
    (bundle / "evidence/files/e").write_bytes(FILES["files/a"])

    def grow(path, *_):
        if path == "vac.json":
            (bundle / "evidence/files" / name).write_bytes(FILES[f"files/{name}"] + b".")

    assert found(vac.verify(bundle, progress=grow)) == [("file-size-changed", name), ("digest-differs", "e")]


PADDING = "é" * BLOCK
ROW = {"x": 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("rows", "document", "walks"),
    [
        ("doc.s[i]", {"s": {"a": ROW}, "pad": PADDING}, ["map"]),
        ("doc.s[i]", {"pad": PADDING, "s": {"a": ROW}}, ["map"]),
        ("doc.s[i].t[j]", {"s": [{"t": {}, "pad": PADDING}, {"t": {"a": ROW}}]}, ["array", "map"]),
        ("doc.s[-1][i]", {"s": [[ROW, PADDING], {"a": ROW}]}, ["map"]),
    ],
    ids=["early", "late", "both", "from-the-end"],
)
def test_a_bracket_is_settled_by_the_whole_document(rows, document, walks, encoding, tmp_path):
    source = f'[sources.s]\nfiles = "s.json"\nrows = "{rows}"\nkey = ["i"]\ncolumns = {{ x = "int" }}\n'
    source += 'absent = "None."\n' * (len(walks) - 1)
    recipe = f'{CLAIM}publish = ["t"]\n{source}[tables.t]\nfrom = "s"\nby = []\ncolumns.n = "sum(x)"\n'
    assert not build(tmp_path, recipe, {"s.json": json.dumps(document, ensure_ascii=False).encode(encoding)}).refusals
    steps = json.loads((tmp_path / "out/vac.json").read_bytes())["method"]["sources"]["s"]["rows"]
    assert [step["op"] for step in steps if step["arg"] in ("i", "j")] == walks
