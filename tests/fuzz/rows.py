"""Files of rows."""

import io
import random

import pyarrow as pa
import pyarrow.parquet as pq

from fuzz.common import encoded, may_refuse
from random_methods import source
from refusals.case import parquet
from test_csv_reader import by_python, read
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.method import Dialect, Source
from vac_verifier.refusals import Findings
from vac_verifier.rows.parquet_rows import read_parquet
from vac_verifier.rows.reading import Input, Wanted

BUDGET = Budget(document_bytes=2**22, column_bytes=2**24, rows=100_000, steps=2_000_000)


def csv_file(data):
    """Wherever the blocks are cut, what is accepted is what Python's `csv` reads."""
    rows, blank, refusals = read(data, ["a"], random.Random(data), delimiter=",")
    if {site for site, _ in refusals} - {"csv-row-width"} or len(refusals) >= 100:
        return False
    text = data.decode("utf-8-sig")
    assert (rows, blank, refusals) == (by_python(text, ["a"], ",", 0) if text else ([], 0, []))
    return not refusals


def csv_seeds():
    return encoded('a,b\n1,"x\n""y"\r\n,\n\n2,\r3,é', '\ufeff"a"\n \n""\n1\n', "b,a\n1\n", 'a\n1"2\n')


@may_refuse
def parquet_file(data):
    """What is accepted has the rows that Arrow reads with no checks before it."""
    file = Input("f", {}, "parquet", Dialect(file="f"), iter([data]), Meter(BUDGET))
    wanted = Wanted(Source.model_validate(source("f", {"a": "text"}, [])))
    wanted.flat = False
    documents = [each for task in read_parquet(file, wanted) for each in task(Findings(1)).documents]
    whole = pq.ParquetFile(io.BytesIO(data))
    if "a" in whole.schema_arrow.names and whole.schema_arrow.field("a").type == pa.string():
        assert documents == [row for batch in whole.iter_batches(columns=["a"]) for row in batch.to_pylist()]
    return True


def parquet_seeds():
    texts, plain = ["ab", None, "abc"], {"use_dictionary": False, "compression": "none", "store_schema": False}
    return [
        parquet(pa.table({"a": texts}), store_schema=False),
        parquet(pa.table({"a": texts}), column_encoding="DELTA_BYTE_ARRAY", data_page_version="2.0", **plain),
        parquet(pa.table({"a": [texts, []]}), column_encoding="DELTA_LENGTH_BYTE_ARRAY", **plain),
        parquet(pa.table({"a": pa.array([{"k": 1}], pa.map_(pa.string(), pa.int8()))}), **plain),
        b"PAR1",
    ]
