"""Results do not depend on the order of the rows, the number of threads, or the file's format."""

import csv
import io
import json
import random
import sys
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree as ET

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import naive
from random_methods import COLUMNS, check, random_case, verify
from support import jsonl
from vac_verifier.bundle import container, zips
from vac_verifier.derive import ledger, sums
from vac_verifier.rows import json_rows, parquet_rows, source

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def fits_every_format(value):
    if isinstance(value, str):
        return value == value.strip() != "" and "\x00" not in value and not value.startswith(("0001", "9999", "2262"))
    return isinstance(value, float) or abs(value) < 2**53


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_xml(rows):
    root = ET.Element("runs")
    for row in rows:
        ET.SubElement(root, "run", {name: str(value) for name, value in row.items() if value is not None})
    return ET.tostring(root, encoding="utf-8")


def as_parquet(rows):
    kinds = {"bool": pa.bool_(), "int": pa.int64(), "number": pa.float64(), "time": pa.timestamp("ns", "+02:00")}
    schema = pa.schema({"g": pa.string(), "n": pa.int32()} | {c: kinds.get(t, pa.string()) for c, t in COLUMNS.items()})
    rows = [row | {"t": row["t"] and naive.read_time(row["t"]).nanoseconds} for row in rows]
    pq.write_table(pa.Table.from_pylist(rows, schema), data := io.BytesIO(), row_group_size=300)
    return data.getvalue()


def as_zip(rows):
    methods = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD]
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for index, (suffix, spell) in enumerate({"jsonl": jsonl, "csv": as_csv, "parquet": as_parquet}.items()):
            archive.writestr(f"{index}.{suffix}", spell(rows[index::3]), methods[(index + rows[0]["n"]) % 3])
    return data.getvalue()


EACH = {"op": "array", "arg": "at"}
FORMATS = {
    "runs.jsonl": (jsonl, {}),
    "runs.json": (json.dumps, {"rows": [EACH]}),
    "runs.csv": (as_csv, {}),
    "runs.parquet": (as_parquet, {}),
    "runs.xml": (as_xml, {"rows": [{"op": "key", "arg": "run"}, EACH]}),
    "runs.zip": (as_zip, {"members": [{"glob": "*"}]}),
}


def respelled(case, file, rng):
    """The same rows, shuffled, in another file. A walk adds the column `at`, so the oracle is told of it."""
    spell, settings = FORMATS[file]
    rows = rng.sample(case.rows["runs"], len(case.rows["runs"]))
    runs = case.method["sources"]["runs"] | {"files": [{"glob": file}]} | settings
    return replace(
        case,
        method=case.method | {"sources": case.method["sources"] | {"runs": runs}},
        rows=case.rows | {"runs": [row | {"at": at} for at, row in enumerate(rows)]},
        files={"info.jsonl": case.files["info.jsonl"], file: spell(rows)},
    )


def without_positions(results):
    if isinstance(results, set):
        return results
    tables = {name: [row | {"at": None} for row in rows] for name, rows in results["tables"].items()}
    return results | {"tables": tables}


@pytest.mark.parametrize(("size", "seeds"), [(9, range(30)), (800, range(100, 105))])
def test_shuffled_rows_in_every_format(size, seeds, tmp_path):
    outcomes = Counter()
    for seed in seeds:
        case, rng = random_case(seed, size, keyed=True, usable=fits_every_format), random.Random(seed)
        expected = case.expected()
        for file, (_, settings) in FORMATS.items():
            other = respelled(case, file, rng)
            own = other.expected() if "rows" in settings else expected
            assert without_positions(own) == without_positions(expected)
            outcomes.update(check(tmp_path / f"seed-{seed}-{file}", other, own))
    assert outcomes["verified"] >= len(seeds) * len(FORMATS) * 0.4


@pytest.fixture
def small_pieces(monkeypatch):
    """So that a few hundred rows make many blocks, batches and slices."""
    for module, setting, size in [
        (container, "BLOCK", 5000),
        (zips, "BLOCK", 3000),
        (json_rows, "ARROW_FROM_BYTES", 4000),
        (parquet_rows, "_BATCH_ROWS", 70),
        (source, "_LOOSE_VALUES", 128),
        (sums, "_SLICE", 50),
        (ledger, "_SLICE", 30),
    ]:
        monkeypatch.setattr(module, setting, size)
    threads = pa.cpu_count()
    yield
    pa.set_cpu_count(threads)


@pytest.mark.usefixtures("small_pieces")
def test_any_number_of_threads_on_files_of_many_blocks(tmp_path):
    outcomes = Counter()
    for seed in range(200, 212):
        case = random_case(seed, 400, keyed=True, usable=fits_every_format)
        expected = case.expected()
        other = respelled(case, ["runs.jsonl", "runs.csv", "runs.parquet", "runs.zip"][seed % 4], random.Random(seed))
        for threads in (1, 2, 7):
            pa.set_cpu_count(threads)
            outcomes.update(check(tmp_path / f"seed-{seed}-{threads}", other, expected))
    assert outcomes["verified"] >= 15


@pytest.mark.usefixtures("small_pieces")
def test_refusals_before_a_broken_block_do_not_depend_on_the_threads(tmp_path):
    case = random_case(200, 400, keyed=True)
    case.method["sources"]["runs"]["dialects"] = [{"file": "runs.jsonl", "encoding": "cp1252"}]
    data = jsonl(row | {"n": "one"} if row["n"] % 50 == 0 else row for row in case.rows["runs"]).encode() + b"\x81"
    found = []
    for threads in (1, 2, 7):
        pa.set_cpu_count(threads)
        found.append(verify(tmp_path, case.method, case.files | {"runs.jsonl": data}, {}).refusals)
    assert {refusal.site for refusal in found[0]} >= {"cell-type", "text-encoding"}
    assert found[0] == found[1] == found[2]
