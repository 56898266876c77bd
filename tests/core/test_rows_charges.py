"""What reading a source is charged. A higher charge could refuse a stored bundle, and a lower one admit a bomb."""

import io
import json
import zipfile

import pyarrow as pa
import pytest
from one_source import column, read, source
from snapshots import Snapshots

from refusals.case import parquet
from support import jsonl
from vac_verifier.budget import MIB

CHARGES = Snapshots("rows_charges")
LONG = 8 * MIB
PRESENT, TEXT = (source({"x": type_}, key=["x"]) for type_ in ("present", "text"))


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def plain_parquet(columns, **options):
    """With as little as can be that depends on the writer's version."""
    return {"f.parquet": parquet(pa.table(columns), compression="none", write_statistics=False, **options)}


def delta(columns):
    return plain_parquet(columns, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")


def opaque(array):
    return pa.ExtensionArray.from_storage(pa.opaque(array.type, "thing", "vendor"), array)


def long_csv(size, letter="a"):
    return {"f.csv": ["x,y\n", f'"1",{letter}'.encode().ljust(size - 2, b"a") + b"\r\n"]}


def long_json(size):
    return {"f.jsonl": b'{"x":1,"y":"'.ljust(size - 3, b"a") + b'"}\n'}


WALKED = source({"x": column("present", "row.x[0]")}, key=["x"])
SETTINGS = {
    "x": column("int", one_of=[1, 2, 3], null=["a", "b"], map={"c": 1}),
    **{f"y{n}": column("int?") for n in range(2)},
}
CASES = {
    "settings and labels": lambda: read(
        {"a.jsonl": '{"x":1}\n' * 320, "b.jsonl": '{"x":1}'},
        source(SETTINGS, files=[{"glob": "*", "labels": {"l": "a", "m": "b", "n": "c"}}]),
    ),
    "members": lambda: read(
        {"f.zip": zipped({"a.json": '{"x":1}', "b.json": '{"x":2}'})}, source(members=[{"glob": "*"}])
    ),
    "walks": lambda: read(
        {"f.json": json.dumps({"runs": {str(n): [{"y": {"x": 1}}] * (n % 5) for n in range(200)}})},
        source(rows="doc.runs[k][i].y", key=["k", "i"]),
    ),
    "refused cells": lambda: read({"f.jsonl": "{}\n" * 50}),
    "text of many kinds": lambda: read({"f.jsonl": [jsonl([{"x": "a" * n}]) for n in range(99)]}, TEXT),
    "text in small pieces": lambda: read({"f.jsonl": ['{"x":"a"}\n' * 64] * 256 + ['{"x":"a"}']}, TEXT),
    "text one short of being gathered": lambda: read({"f.jsonl": ['{"x":"a"}\n' * 43] * 381 + ['{"x":"a"}']}, TEXT),
    **{
        f"names of files of {rows} rows": lambda rows=rows: read(
            {"f.csv": ["x\n", *["1\n" * rows] * 4]}, source({"x": "int"})
        )
        for rows in (256, 257)
    },
    "xml": lambda: read({"f.xml": "<a>" + '<b x="1" y="2"/>' * 100 + "</a>"}, source(rows="doc.b[i]")),
    "csv header": lambda: read({"f.csv": "x" + "," * 40 + "\n1" + "," * 40}),
    "csv title": lambda: read(
        {"f.csv": "\n" * 999 + "x\n1\n"}, source(dialects=[{"file": "f.csv", "title_rows": 999}])
    ),
    "csv blank and refused rows": lambda: read({"f.csv": "x\n" + "\n" * 30 + "1,2\n" * 7}),
    "csv cut within quotes": lambda: read({"f.csv": ['x\n"a\n""\n""\n', '"\n']}, PRESENT),
    "csv of two blocks": lambda: read(long_csv(LONG, "é")),
    "csv of more": lambda: read(long_csv(LONG + 1, "é")),
    "csv of more in ascii": lambda: read({"f.csv": ["x\n", b'"' + b'"",\r' * 999 + b"a" * LONG + b'"']}, PRESENT),
    "json lines blank and refused": lambda: read({"f.jsonl": "\n" * 30 + "[1,2,3,4,5,6\n" * 70}),
    "json lines of two blocks": lambda: read(long_json(LONG), WALKED),
    "json lines of more": lambda: read(long_json(LONG + 1), WALKED),
    "json lines by arrow": lambda: read({"f.jsonl": jsonl([{"x": 1, "y": "a" * 300}] * 300)}),
    "json lines that arrow widens": lambda: read(
        {"f.jsonl": jsonl([{"x": 1, "y": [{f"f{n}": 1 for n in range(20)}]}] * 9 + [{"x": 1, "y": [{}] * 99}] * 200)}
    ),
    "parquet footer": lambda: read(plain_parquet({"x": [1]})),
    "parquet groups": lambda: read(
        plain_parquet({"x": range(40), "y": range(40), "z": range(40)}, row_group_size=10),
        source(dict.fromkeys("xyz", "int")),
    ),
    "parquet pages": lambda: read(
        plain_parquet({"x": pa.array([bytes(500)] * 999, pa.binary(500)), "y": range(999)}, use_dictionary=False),
        source({"x": "present", "y": "present"}, key=["x"]),
    ),
    "parquet dictionary": lambda: read(plain_parquet({"x": ["a" * 200_000, "b"]}), PRESENT),
    "parquet delta": lambda: read(delta({"x": ["a" * 200_000, "b"]}), PRESENT),
    "parquet list": lambda: read(plain_parquet({"x": [[1] * 20_000]}), PRESENT),
    "parquet delta in a list": lambda: read(delta({"x": [["a" * 1000] * 500]}), PRESENT),
    "parquet as values": lambda: read(
        plain_parquet({"x": [[{"text": "abc", "none": None, "n": 1}] * 9] * 200}), WALKED
    ),
    "parquet null text as values": lambda: read(plain_parquet({"x": pa.nulls(99, pa.string())}), WALKED),
    "parquet extension as values": lambda: read(plain_parquet({"x": opaque(pa.array([[1] * 9] * 500))}), WALKED),
}


@pytest.mark.parametrize("name", CASES)
def test_charge(name):
    found = CASES[name]()
    CHARGES.check(name, needs=found.needs, refused=sorted({site for site, *_ in found.said}))


def test_no_snapshot_outlives_its_case():
    assert CHARGES.records.keys() <= CASES.keys()
