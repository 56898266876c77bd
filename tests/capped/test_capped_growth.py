"""Just below a limit, time and memory grow in proportion to the input."""

import pyarrow as pa
import pytest

from capped.child import costs
from capped.making import MIB, plain_parquet, repeated, zip_of
from capped.test_capped_bombs import capped
from refusals.archives import Entry, zipped
from refusals.case import BOARD, one_source
from refusals.surfaces import FLOOR
from support import jsonl

pytestmark = capped
TIMES = 6
"""The large input is this many times the small. A quadratic cost would be 36 times."""
SLACK = 2.5
# Costs below these are noise.
SECONDS, BYTES = 0.03, 12 * MIB


def runs(rows, models=1):
    return {"runs.jsonl": jsonl({"model": f"m{n % models}", "t": n, "acc": n, "rel": 1} for n in range(rows))}


def members(count):
    files = zipped([Entry(f"{n}.json", b'{"x": 1}') for n in range(count)])
    return one_source("s.zip", files, settings='members = "*"')


def nodes(count):
    return BOARD.but(add="".join(f'columns.c{n} = "score + {n}"\n' for n in range(count)))


# The limit, the small size, the project of a size, and a value of the limit that the large one just fits.
SHAPES = {
    "json": ("document_bytes", 200_000, lambda n: one_source("s.json", '{"x":1,"y":[' + "[]," * n + "0]}"), 3_700_000),
    "xml": ("document_bytes", 50_000, lambda n: one_source("s.xml", '<a x="1">' + "<b/>" * n + "</a>"), 1_300_000),
    "csv-record": ("document_bytes", 4 * MIB, lambda n: one_source("s.csv", "x,y\n1," + "a" * n), 25 * MIB),
    "surface": ("document_bytes", 200_000, lambda n: FLOOR.but(files={"a.py": "F = 0.5\n" + "ab\n" * n}), 3_700_000),
    "manifest": (
        "manifest_bytes",
        10_000,
        lambda n: BOARD.but("limitations = [", "limitations = [" + '"a",' * n),
        250_000,
    ),
    "members": ("files", 1000, members, 6000),
    "rows": ("rows", 300_000, lambda n: one_source("s.parquet", plain_parquet(pa.arange(0, n))), 1_800_000),
    "groups": ("published_rows", 1500, lambda n: BOARD.but(files=runs(n, n)), 9000),
    "shown": ("published_rows", 2000, lambda n: FLOOR.but(files={"a.py": "F = 0.5\n" * n}), 12_000),
    "nodes": ("expression_nodes", 100, nodes, 1850),
    "steps": ("steps", 2000, lambda n: BOARD.but("mean(acc)", "mean(ln(acc + 1))", files=runs(n)), 1_500_000),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_cost_is_linear_up_to_the_limit(shape, tmp_path):
    limit, size, project, ceiling = SHAPES[shape]
    bundles = [project(n).bundle(tmp_path / str(n)) for n in (1, size, TIMES * size)]
    # The first run loads the code, and the second gives the fixed cost.
    _, least, small, large = costs([bundles[0], *bundles], {limit: ceiling})
    assert [cost.verdict for cost in (least, small, large)] == ["verified"] * 3
    assert large.seconds < SLACK * TIMES * max(small.seconds, SECONDS)
    assert large.peak - least.peak < SLACK * TIMES * max(small.peak - least.peak, BYTES)
    (above,) = costs(bundles[-1:], {limit: ceiling // 2})
    assert above.refusals == {f"limit-{limit.replace('_', '-')}": "limit-exceeded"}


def test_long_lines_are_held_one_at_a_time_on_any_number_of_threads(tmp_path):
    def project(lines):
        line = repeated(b'{"x": 0},'.ljust(18), 500_000, b'{"y": [', b'{"x": 1}]}\n')
        return one_source("s.zip", zip_of({"a.jsonl": line * lines}), settings='members = "*"\nrows = "doc.y[i]"')

    few, many = costs([project(n).bundle(tmp_path / str(n)) for n in (1, 7)], {}, threads=8)
    assert (few.verdict, many.verdict) == ("verified", "verified")
    assert many.peak < 2.2 * few.peak


def test_empty_objects_cost_no_slot_for_each_field_of_a_wide_one(tmp_path):
    def project(fields):
        line = jsonl([{"x": 1, "y": [{f"k{n}": 1 for n in range(fields)}, *[{}] * 5000]}]).encode()
        return one_source("s.zip", zip_of({"a.jsonl": repeated(line, 400)}), settings='members = "*"')

    narrow, wide = costs([project(n).bundle(tmp_path / str(n)) for n in (1, 90)], {})
    assert (narrow.verdict, wide.verdict) == ("verified", "verified")
    assert wide.peak < 2 * narrow.peak
