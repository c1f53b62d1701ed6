"""Running jobs in parallel, so that no submission can stop the batch or outlive it."""

import contextlib
import multiprocessing
import multiprocessing.util
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from pathlib import Path
from typing import Any, Protocol

import psutil
from threadpoolctl import threadpool_limits

from labutils.garbage import collect_garbage_rarely
from labutils.grading.execution.head_start import worker_context
from labutils.grading.execution.launcher import ENVIRONMENT
from labutils.grading.execution.limits import MB
from labutils.grading.execution.watchdog import Watchdog
from labutils.grading.results import Result

# Room for the trusted side, which computes on sizes that a student's code may choose.
_TRUSTED_MEMORY = 768 * MB
Outcome = tuple[Path | None, Result | Exception]
_Running = dict[Future[Result], Path | None]


class Job(Protocol):
    """What a worker makes once, and calls for each folder."""

    watchdog: Watchdog

    def __call__(self, folder: Path | None) -> Result: ...

    def close(self) -> None: ...

    def abandon(self) -> None: ...


_job: Job


class Workers:
    """Worker processes, started when first needed."""

    def __init__(self, make_job: Callable[[], Job], count: int) -> None:
        self._make_job, self._count = make_job, count
        self._pool: ProcessPoolExecutor | None = None

    def mark(self, folders: Iterable[Path | None]) -> Iterator[Outcome]:
        """Start at once, and yield results as they come. An exception is the grader's failure."""
        waiting = deque(folders)
        return self._results(waiting, self._top_up(waiting, {}))

    def _top_up(self, waiting: deque[Path | None], running: _Running) -> _Running:
        """A short queue keeps the workers busy and memory flat."""
        while waiting and len(running) < 2 * self._count:
            folder = waiting.popleft()
            running[self._submit(folder)] = folder
        return running

    def _results(self, waiting: deque[Path | None], running: _Running) -> Iterator[Outcome]:
        failed: list[Path | None] = []
        while waiting or running:
            if not failed:
                self._top_up(waiting, running)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                folder = running.pop(future)
                if future.exception():
                    failed.append(folder)
                else:
                    yield folder, future.result()
            # One worker's death fails every job in flight, so each gets a second try alone.
            while failed and not running:
                self.close()
                future = self._submit(failed[-1])
                error = future.exception()
                yield failed.pop(), error if isinstance(error, Exception) else future.result()
                if error:
                    self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def _submit(self, folder: Path | None) -> Future[Result]:
        if self._pool is None:
            context = worker_context()
            # A large argument would hold us until each worker had read it, or for ever if one died.
            pickled = pickle.dumps(self._make_job)
            recipe = context.RawArray("c", len(pickled))
            recipe.raw = pickled
            self._pool = ProcessPoolExecutor(
                self._count, context, _start, (recipe, dict(os.environ))
            )
        try:
            return self._pool.submit(_mark, folder)
        except RuntimeError as broken:
            future: Future[Result] = Future()
            future.set_exception(broken)
            return future


def _start(recipe: Any, environment: dict[str, str]) -> None:
    """A head start began before nbgrader_config.py could set any of `environment`."""
    global _job
    os.environ.update(environment | ENVIRONMENT)
    if sys.platform == "linux":
        # Each side of the pipe then finishes its turn before the one that it wakes begins.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    collect_garbage_rarely()
    _job = pickle.loads(recipe.raw)()
    # A forked worker ends without running what `atexit` holds.
    multiprocessing.util.Finalize(None, _job.close, exitpriority=0)
    signal.signal(signal.SIGINT, _job.watchdog.interrupt)
    threading.Thread(target=_follow_parent, daemon=True).start()
    threadpool_limits(1)
    if sys.platform == "linux":
        me = psutil.Process()
        ceiling = me.rlimit(psutil.RLIMIT_AS)[1]
        if ceiling == psutil.RLIM_INFINITY:
            me.rlimit(psutil.RLIMIT_AS, (me.memory_info().vms + _TRUSTED_MEMORY, ceiling))


def _follow_parent() -> None:
    """Leave no process or folder behind if the grader is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        _job.abandon()
        os._exit(1)


def _mark(folder: Path | None) -> Result:
    try:
        return _job(folder)
    except BaseException as error:
        # Whatever went wrong, it must cross to the main process as an ordinary failure.
        raise RuntimeError(repr(error)) from None
