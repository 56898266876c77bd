"""The limits that checking is measured against: `rivals.py sha256|duckdb PATTERN`. Each prints JSON."""

import hashlib
import json
import sys
from pathlib import Path

_COLUMNS = "model: 'TEXT', run: 'BIGINT', status: 'TEXT', passed: 'BOOLEAN', score: 'DOUBLE'"
_QUERY = """
SELECT model, avg(accuracy), avg(score) FROM (
    SELECT model, avg(passed::INT) AS accuracy, avg(score) AS score
    FROM {} WHERE status != 'error' GROUP BY model, run
) GROUP BY model
"""


def sha256(paths: list[Path]) -> dict[str, object]:
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return {"digests": digests}


def duckdb(paths: list[Path]) -> dict[str, object]:
    """No hash, no key and no strictness."""
    from duckdb import execute  # type: ignore[import-not-found,unused-ignore]  # noqa: PLC0415 - not on hashing's clock

    execute("SET enable_progress_bar = false")
    [path] = paths
    rows = f"read_csv('{path}')" if path.suffix == ".csv" else f"read_ndjson('{path}', columns = {{{_COLUMNS}}})"
    return {"models": {model: means for model, *means in execute(_QUERY.format(rows)).fetchall()}}


if __name__ == "__main__":
    rival, pattern = sys.argv[1:]
    print(json.dumps({"sha256": sha256, "duckdb": duckdb}[rival](sorted(Path().glob(pattern)))))
