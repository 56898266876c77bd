"""In a program that has pandas, a verification must not wait for Arrow to import it."""

import subprocess
import sys

from spec.conformance import load_vectors
from support import ROOT

WATCHED = """
import sys
class Watch:
    def find_spec(self, name, *_):
        if name in ("pandas", "dateutil", "pyarrow.dataset"):
            print(name)
sys.meta_path.insert(0, Watch())
"""


def sought(script, *arguments):
    command = [sys.executable, "-c", WATCHED + script, *arguments]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def test_no_road_asks_for_pandas(tmp_path):
    vectors = [vector for vector in load_vectors() if vector.name.startswith("awkward.")]
    bundles = [vector.write(tmp_path / vector.name)[0] for vector in vectors]
    assert sought("import vac; assert all(map(vac.verify, sys.argv[1:]))", *bundles) == set()
    assert sought("import vac; assert vac.bundle(sys.argv[1], check=True)", ROOT / "bundles/drift-board") == set()
    assert sought("import pyarrow; pyarrow.array([1]); import pyarrow.acero")
