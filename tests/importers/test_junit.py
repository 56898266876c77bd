import pytest
from publishing import assert_mismatch, bundled, edit, only_row, published, underived, verified

PASSED = '<testcase name="p"/>'
FAILED = '<testcase name="f"><failure/></testcase>'
SKIPPED = '<testcase name="s"><skipped/></testcase>'


def suite(*children, tag="testsuite", **attributes):
    return (
        f"<{tag} {' '.join(f'{key}={str(value)!r}' for key, value in attributes.items())}>{''.join(children)}</{tag}>"
    )


FLAT = suite(PASSED, FAILED, tests=2, failures=1, time="1,234.5")
LAYOUTS = {
    "a suite as the root": ({"a.xml": FLAT}, 2),
    "a root with no counts": ({"a.xml": suite(FLAT, FLAT, tag="testsuites")}, 4),
    "an empty suite": ({"a.xml": suite(FLAT, suite(tests=0, failures=0), tag="testsuites", tests=2)}, 2),
    "repeated names": ({"a.xml": suite(PASSED, PASSED, FAILED, tests=3, failures=1)}, 3),
    "counts on some suites": ({"a.xml": suite(FLAT, suite(SKIPPED, skipped=1), suite(SKIPPED, FAILED))}, 5),
    "nested suites": (
        {"a.xml": suite(suite(SKIPPED, suite(FLAT, tests=2), tests=3, failures=1), FLAT, tests=5, failures=2)},
        5,
    ),
    "files with different roots": (
        {"a.xml": FLAT, "b/TEST-c.xml": suite(FLAT, tag="testsuites"), "pom.xml": "<project/>"},
        4,
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_case_is_counted_and_bound(tmp_path, layout):
    files, tests = LAYOUTS[layout]
    assert only_row(verified(tmp_path / "p", files), "totals")["tests"] == tests
    edit(tmp_path / "p/a.xml", "<failure/>", "")
    assert_mismatch(bundled(tmp_path / "p"))


def test_a_suite_cannot_claim_cases_that_it_lacks(tmp_path):
    assert_mismatch(published(tmp_path / "p", {"a.xml": suite(FLAT, suite(tests=7, failures=0))}))


def test_times_are_listed_as_not_verified(tmp_path):
    assert underived(verified(tmp_path / "p", {"TEST-a.xml": FLAT, "TEST-b.xml": FLAT})) == {"time"}
