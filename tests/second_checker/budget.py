"""Section 13."""

from contextlib import contextmanager

import naive
from second_checker.findings import Uncovered

SIZES = {
    "manifest_bytes": ("LIM-1", 64 << 20),
    "files": ("LIM-2", 200_000),
    "document_bytes": ("LIM-4", 512 << 20),
    "seekable_bytes": ("LIM-5", 4 << 30),
    "rows": ("LIM-7", 50_000_000),
    "published_rows": ("LIM-8", 100_000),
    "expression_nodes": ("LIM-9", 10_000),
}
MOST_HELD = 1 << 30


@contextmanager
def changed(limits):
    if unknown := limits.keys() - SIZES.keys() - naive.DEFAULT_LIMITS.keys():
        raise Uncovered(f"this checker does not meter {', '.join(sorted(unknown))}")
    token = naive.LIMITS.set(naive.DEFAULT_LIMITS | limits)
    try:
        yield
    finally:
        naive.LIMITS.reset(token)


def charge(name, size):
    obligation, default = SIZES[name]
    if size > naive.LIMITS.get().get(name, default):
        raise naive.Limit(obligation)


def hold(size):
    if size > MOST_HELD:
        raise Uncovered("this checker holds at most 1 GiB of an archive")
