"""Many bundles at once. A fault in one of them, or in the process that has it, costs that one alone."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from vac.api import StrPath, examine_bundle, make_demands
from vac.errors import VacError, system_errors
from vac_verifier.budget import Budget
from vac_verifier.examined import Examined
from vac_verifier.report import Report
from vac_verifier.verify import Demands

T = TypeVar("T")
R = TypeVar("R")


class NotRun(Report):
    """Stands in for a report that could not be made. It is false, and says nothing about the bundle."""

    verdict: Literal["not-run"] = "not-run"  # type: ignore[assignment]
    error: str


def verify_many(
    paths: Iterable[StrPath],
    executor: Executor | None = None,
    *,
    signers: StrPath | None = None,
    method: str | None = None,
    since: StrPath | None = None,
    at: datetime | str | None = None,
    budget: Budget | None = None,
) -> list[Report]:
    """`vac.verify` for each path, with the same demands and as of the same moment.

    Args:
        paths: The bundles. Every worker must be able to read them.
        executor: Where to run. The default is a process for each of this machine's cores.
        signers: As in `vac.verify`.
        method: As in `vac.verify`.
        since: As in `vac.verify`.
        at: As in `vac.verify`.
        budget: For each bundle.

    Returns:
        A report for each path, in order. Where a path could not be read or its worker died, that is a `vac.NotRun`.

    Raises:
        VacError: `signers`, `since` or `at` cannot be read.
    """
    if isinstance(paths, str | os.PathLike):
        raise VacError("`verify_many` takes a list of paths. For one, call `vac.verify`.")
    budget = budget or Budget()
    demands = make_demands(signers=signers, method=method, since=since, at=at, budget=budget)
    absolute = [Path(path).absolute() for path in paths]
    with run_each(Verifier(demands, budget, since), absolute, executor) as reports:
        return list(reports)


class Verifier:
    """One reader's demands, in a form that can be sent to a worker. `since` is the path of `demands.since`."""

    def __init__(self, demands: Demands, budget: Budget, since: StrPath | None, since_id: str | None = None) -> None:
        self._demands, self._budget, self._since_id = demands, budget, since_id
        self._since = None if since is None else Path(since).absolute()

    def __call__(self, path: StrPath) -> Report:
        demands = self._demands
        if self._since and self._since_id:
            demands = replace(demands, since=_read_again(self._since, self._since_id, self._budget))
        return examine_bundle(path, demands, budget=self._budget).report

    def __reduce__(self) -> tuple[Any, ...]:
        """The earlier bundle's rows cannot travel, so each worker reads them for itself."""
        if (earlier := self._demands.since) is None:
            return type(self), (self._demands, self._budget, None)
        bare = replace(self._demands, since=Examined(earlier.report))
        return type(self), (bare, self._budget, self._since, earlier.report.bundle if earlier.report else None)


@lru_cache(maxsize=1)
def _read_again(path: Path, bundle_id: str, budget: Budget) -> Examined:
    examined = examine_bundle(path, Demands(now=None), budget=budget)
    if not examined.report or examined.report.bundle != bundle_id:
        raise VacError(f"{path} has changed since the batch began.")
    return examined


@contextmanager
def run_each(
    work: Callable[[T], R],
    items: Sequence[T],
    executor: Executor | None = None,
    *,
    jobs: int | None = None,
    patience: float = 0,
) -> Iterator[Iterator[R | NotRun]]:
    """The results, in order, as they come.

    Where a worker is slow to start, the first `patience` seconds of work are done in this process.
    """
    attempt = partial(_attempt, work)
    with ExitStack() as stack:

        def in_workers(some: Sequence[T]) -> Iterator[R | NotRun]:
            return stack.enter_context(closing(_Workers(attempt, some, jobs or _cores()))).results()

        if executor is not None:
            yield _on_executor(executor, attempt, items, in_workers)
        elif patience and not _can_fork():
            yield _here_at_first(attempt, items, patience, in_workers)
        else:
            yield in_workers(items)


def _attempt(work: Callable[[T], R], item: T) -> R | NotRun:
    try:
        with system_errors():
            return work(item)
    except VacError as error:
        return _not_run(str(error))
    except MemoryError:
        return _not_run("This machine ran out of memory.")
    except Exception as error:  # noqa: BLE001 - the other items still deserve their answers
        return _not_run(f"A fault in vac itself, which says nothing about the bundle: {error!r}")


def _not_run(error: str) -> NotRun:
    return NotRun(error=error.encode(errors="backslashreplace").decode())


def _here_at_first(
    work: Callable[[T], R], items: Sequence[T], seconds: float, rest: Callable[[Sequence[T]], Iterator[R]]
) -> Iterator[R]:
    deadline = time.monotonic() + seconds
    for index, item in enumerate(items):
        if time.monotonic() > deadline and index + 1 < len(items):
            yield from rest(items[index:])
            return
        yield work(item)


def _submitted(executor: Executor, work: Callable[[T], R], item: T) -> Future[R]:
    try:
        return executor.submit(partial(_afresh, work, uuid.uuid4().hex), item)
    except Exception as error:  # noqa: BLE001 - an executor may fail in any way
        failed: Future[R] = Future()
        failed.set_exception(error)
        return failed


def _afresh(work: Callable[[T], R], _nonce: str, item: T) -> R:
    """Dask gives an earlier result for equal arguments, though the files may have changed."""
    return work(item)


def _failure(future: Future[R]) -> BaseException | None:
    try:
        return future.exception()
    except CancelledError as cancelled:
        return cancelled


def _on_executor(
    executor: Executor, work: Callable[[T], R], items: Sequence[T], here: Callable[[Sequence[T]], Iterator[R]]
) -> Iterator[R | NotRun]:
    """A worker's death fails its neighbours too, so each suspect runs again alone: here, if the pool broke."""
    futures = [_submitted(executor, work, item) for item in items]
    try:
        suspects = [index for index, future in enumerate(futures) if _failure(future) is not None]
    finally:
        for future in futures:
            future.cancel()
    for index in suspects if len(suspects) > 1 else ():
        if not isinstance(_failure(futures[index]), BrokenExecutor):
            futures[index] = _submitted(executor, work, items[index])
            _failure(futures[index])
    rerun = here([items[index] for index in suspects if isinstance(_failure(futures[index]), BrokenExecutor)])
    for future in futures:
        if isinstance(error := _failure(future), BrokenExecutor):
            yield next(rerun)
        else:
            yield future.result() if error is None else _not_run(f"The executor gave no answer: {error!r}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _can_fork() -> bool:
    """A fork starts in milliseconds, but would inherit any lock that another thread holds."""
    return sys.platform == "linux" and threading.active_count() == 1


class _Worker:
    """A process that has one item at a time, so that its death has one suspect."""

    def __init__(self, work: Callable[[Any], object], others: Iterable["_Worker"]) -> None:
        forks = _can_fork()
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        (questions, self.questions), (self.answers, answers) = context.Pipe(duplex=False), context.Pipe(duplex=False)
        inherited = [end for each in (self, *others) for end in (each.questions, each.answers) if forks]
        self.process = context.Process(target=_serve, args=(work, questions, answers, inherited), daemon=True)
        with questions, answers, system_errors():
            self.process.start()

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.questions.close()
        self.answers.close()


def _serve(work: Callable[[Any], object], questions: Connection, answers: Connection, unused: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Held open here, the parent's ends would keep this process waiting after the parent's death.
    for end in unused:
        end.close()
    with suppress(EOFError, BrokenPipeError):
        while True:
            answers.send(work(questions.recv()))


class _Workers(Generic[T, R]):
    def __init__(self, work: Callable[[T], R], items: Sequence[T], most: int) -> None:
        self._work, self._count = work, len(items)
        self._waiting = deque(enumerate(items))
        self._busy: dict[_Worker, int] = {}
        self._done: dict[int, R | NotRun] = {}
        for _ in range(min(most, len(items))):
            self._employ(_Worker(work, self._busy))

    def _employ(self, worker: _Worker) -> None:
        self._busy[worker], item = self._waiting.popleft()
        # If it is dead, reading its answer will say so.
        with suppress(BrokenPipeError):
            worker.questions.send(item)

    def _collect(self, worker: _Worker) -> None:
        try:
            answer, alive = worker.answers.recv(), True
        except (EOFError, OSError):
            worker.process.join()
            code = worker.process.exitcode
            cause = f"signal {-code}" if code < 0 else f"exit status {code}"
            answer, alive = _not_run(f"Its worker died ({cause}), perhaps for lack of memory."), False
        self._done[self._busy.pop(worker)] = answer
        if not (alive and self._waiting):
            worker.close()
        if self._waiting:
            self._employ(worker if alive else _Worker(self._work, self._busy))

    def results(self) -> Iterator[R | NotRun]:
        for index in range(self._count):
            while index not in self._done:
                ready = wait([worker.answers for worker in self._busy])
                for worker in [worker for worker in self._busy if worker.answers in ready]:
                    self._collect(worker)
            yield self._done.pop(index)

    def close(self) -> None:
        for worker in self._busy:
            worker.close()
