from spec.conformance import VECTORS
from support import write_files
from vectors.generate import vector_files

files = vector_files()
for stale in VECTORS.iterdir():
    stale.unlink()
write_files(VECTORS, files)
