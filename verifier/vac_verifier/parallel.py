"""Work on several cores, with answers that do not depend on how many there are."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import pyarrow as pa

T = TypeVar("T")
R = TypeVar("R")
_MOST_THREADS = 8


def in_order(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, on Arrow's number of threads, holding only a few items at a time."""
    items = iter(items)
    first = list(islice(items, 2))
    threads = min(pa.cpu_count(), _MOST_THREADS)
    if len(first) < 2 or threads == 1:
        yield from map(work, chain(first, items))
        return
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for future in _submitted(pool, work, chain(first, items)):
            pending.append(future)
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _submitted(pool: ThreadPoolExecutor, work: Callable[[T], R], items: Iterable[T]) -> Iterator[Future[R]]:
    """An error in making an item waits its turn, behind the results before it."""
    try:
        yield from (pool.submit(work, item) for item in items)
    except Exception as error:  # noqa: BLE001
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed
