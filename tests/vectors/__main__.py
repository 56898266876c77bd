"""`python -m vectors [FOLDER]`, with tests/ on the path."""

import sys
from pathlib import Path

from spec import switches
from spec.conformance import VECTORS

board = switches.install()

from support import write_files  # noqa: E402 - after the switches
from vectors.generate import vector_files  # noqa: E402

files, folder = vector_files(board), Path(sys.argv[1]) if sys.argv[1:] else VECTORS
for stale in VECTORS.iterdir() if folder == VECTORS else []:
    stale.unlink()
write_files(folder, files)
