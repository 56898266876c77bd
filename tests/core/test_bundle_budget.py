"""The default budget is the one that SPEC.md states, and each kind of work costs what it did."""

import dataclasses
import io
import re
import tracemalloc

import pytest
from snapshots import needs

import vac
from refusals.case import one_source, pin
from support import ROOT, sites
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.zips import directory_size
from vac_verifier.refusals import OverBudget
from vac_verifier.sites import SITES
from vac_verifier.strict_json import most_values

SPEC = (ROOT / "SPEC.md").read_text(encoding="utf-8")
UNITS = {"MiB": 1024**2, "GiB": 1024**3, "million": 1_000_000, None: 1}


def stated(limit):
    before = "The first " if limit == "refusals" else rf"\*\*{SITES['limit-' + limit.replace('_', '-')][1]}\*\*\D*"
    figure, unit = re.search(before + r"([\d,]+)(?: (MiB|GiB|million))?", SPEC).groups()
    return int(figure.replace(",", "")) * UNITS[unit]


def test_the_defaults_are_the_figures_of_the_spec():
    defaults = dataclasses.asdict(Budget())
    assert defaults == {limit: stated(limit) for limit in defaults}


def test_a_value_counts_as_64_bytes_while_it_is_held():
    meter = Meter(Budget(column_bytes=64_000))
    for _ in range(2):
        meter.hold(1000, "file")
    with pytest.raises(OverBudget, match="limit-column-bytes"):
        meter.hold(1001, "file")


def test_ten_million_refused_cells_spend_the_default(tmp_path):
    def steps(bad):
        bundle = one_source("s.jsonl", '{"x":1}\n').bundle(tmp_path / str(bad))
        pin("s.jsonl", '{"x":"a"}\n' * bad + '{"x":111}\n' * (600 - bad))(bundle)
        with needs() as budget:
            assert sites(vac.verify(bundle, budget=Budget(refusals=1))) == {"cell-type"}
        return budget["steps"]

    assert (steps(600) - steps(500)) * 100_000 == Budget().steps


def test_a_manifest_costs_ten_steps_a_value_before_it_is_parsed(tmp_path):
    (tmp_path / "vac.json").write_text(str([0] * 100))
    assert sites(vac.verify(tmp_path, budget=Budget(steps=1000))) == {"manifest-format"}
    assert sites(vac.verify(tmp_path, budget=Budget(steps=999))) == {"limit-steps"}


def test_only_the_four_marks_count_as_values():
    assert most_values(b'{"a":[1,2]}') == 4
    assert [byte for byte in range(256) if most_values(bytes([byte]))] == sorted(b"[{,:")


def test_a_long_document_is_counted_whole_and_is_not_copied():
    data = b"," * 3_000_001
    tracemalloc.start()
    try:
        count, (_, peak) = most_values(data), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == len(data)
    assert peak < UNITS["MiB"]


def test_a_glob_costs_a_step_for_each_try_and_for_each_256_pairs_of_characters():
    paths = [f"{number:0256}" for number in range(100)]
    assert Glob("*" + "0" * 99, "files").cost(paths) == 100 + 100 * 100


def test_a_file_that_is_no_zip_has_no_directory_to_charge():
    assert directory_size(io.BytesIO(b"model,size\n" * 10)) == 0
