"""Section 7: the documents of a Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from naive import Time
from second_checker import budget
from second_checker.findings import demand, distinct, refusing
from second_checker.values import within_years

ONLY_PRESENT = object()
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 1000, "ns": 1}


def check_names(fields):
    demand(distinct(field.name for field in fields), "SRC-19")
    for field in fields:
        type_ = getattr(field.type, "storage_type", field.type)
        check_names([type_.field(index) for index in range(type_.num_fields)])


def leaf(scalar):
    if isinstance(scalar, pa.TimestampScalar | pa.Date32Scalar):
        unit = NANOSECONDS[scalar.type.unit] if isinstance(scalar, pa.TimestampScalar) else 86_400 * 10**9
        return within_years(Time(scalar.value * unit)) or ONLY_PRESENT
    if pa.types.is_temporal(scalar.type):
        return ONLY_PRESENT
    value = scalar.as_py()
    if pa.types.is_decimal(scalar.type):
        return int(value) if value == int(value) else float(value)
    return ONLY_PRESENT if isinstance(value, bytes) else value


def plain(scalar):
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pa.ExtensionScalar | pa.DictionaryScalar):
        return plain(scalar.value)
    if isinstance(scalar, pa.StructScalar):
        return {name: plain(member) for name, member in scalar.items()}
    if isinstance(scalar, pa.MapScalar):
        if scalar.type.key_type not in {pa.string(), pa.large_string(), pa.string_view()}:
            return ONLY_PRESENT
        pairs = [(plain(pair[0]), plain(pair[1])) for pair in scalar.values]
        demand(distinct(key for key, _ in pairs), "SRC-18")
        return dict(pairs)
    return list(map(plain, scalar.values)) if isinstance(scalar, pa.ListScalar) else leaf(scalar)


def parquet_documents(data, names):
    """`names` are the columns that are read, or None for all."""
    budget.charge("seekable_bytes", len(data))
    with refusing("SRC-18", pa.ArrowException, OSError, UnicodeError):
        file = pq.ParquetFile(pa.BufferReader(data))
        check_names(file.schema_arrow)
        budget.charge("rows", file.metadata.num_rows)
        wanted = [name for name in file.schema_arrow.names if names is None or name in names]
        table = file.read(wanted, use_threads=False)
        table.validate(full=True)
        return [{name: plain(table[name][index]) for name in wanted} for index in range(table.num_rows)]
