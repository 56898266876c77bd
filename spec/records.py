"""The committed results: one JSON object a line, so that a change shows in review."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
OBLIGATIONS, SITES, MUTANTS = (ROOT / "spec" / f"{name}.jsonl" for name in ("obligations", "sites", "mutants"))

Record = dict[str, Any]


def read(path: Path) -> dict[str, Record]:
    """By id."""
    lines = path.read_bytes().splitlines() if path.exists() else []
    return {record["id"]: record for record in map(json.loads, lines)}


def write(path: Path, records: Iterable[Record]) -> None:
    path.write_bytes("".join(json.dumps(record) + "\n" for record in records).encode())
