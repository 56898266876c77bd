"""The headers of pages are read as Arrow wrote them, whatever the codec, version and encoding."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from refusals.case import parquet
from vac_verifier.budget import Budget, Meter
from vac_verifier.rows.parquet_pages import layout_of
from vac_verifier.rows.parquet_rows import parquet_tables

TEXTS = [None if n % 7 == 0 else "p" * (n * n % 41) + str(n) for n in range(1500)]
TABLE = pa.table({"flat": TEXTS, "none": pa.nulls(1500, pa.string()), "lists": [[text] * 2 for text in TEXTS]})


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_the_pages_add_up_to_the_column(encoding, version, codec):
    options = {"use_dictionary": False, "column_encoding": encoding} if encoding else {}
    options |= {"data_page_size": 2000, "write_batch_size": 300, "write_page_checksum": True}
    data, meter = parquet(TABLE, compression=codec, data_page_version=version, **options), Meter(Budget())
    footer = pq.read_metadata(pa.BufferReader(data))
    layouts = [layout_of(data, footer.schema.column(n), footer.row_group(0).column(n), meter, "") for n in range(3)]
    assert [layout.values for layout in layouts] == [1500, 1500, 3000]
    assert layouts[0].is_delta == ("DELTA" in str(encoding))
    assert layouts[0].page_bytes > footer.row_group(0).column(0).total_uncompressed_size / 2
    assert [row for table in parquet_tables(data, None, "", meter) for row in table.to_pylist()] == TABLE.to_pylist()
