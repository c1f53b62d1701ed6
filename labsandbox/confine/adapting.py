"""Letting common libraries work where there is no /proc, and no process can be started."""

import concurrent.futures
import multiprocessing
import os
import threading
from multiprocessing.pool import ThreadPool
from typing import Any

import threadpoolctl

# Tasks that are written for processes may change globals, so they run one at a time.
_THREADS = 1


def adapt_libraries() -> None:
    """Pools of processes become pools of threads."""
    # scikit-learn asks it for the loaded libraries, which it can also get from the C library.
    vars(threadpoolctl)["_HAS_PROCFS"] = False
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"
    # A lock between processes is a file in /dev/shm, and even a ThreadPool makes one.
    context: Any = multiprocessing.context.BaseContext
    context.Lock = staticmethod(threading.Lock)
    context.Pool = vars(multiprocessing)["Pool"] = staticmethod(_pool)
    vars(concurrent.futures)["ProcessPoolExecutor"] = _Executor


def _pool(
    processes: int | None = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any
) -> ThreadPool:
    return ThreadPool(_THREADS, initializer, initargs)


class _Executor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Any = None,
        initargs: Any = (),
        **_: Any,
    ) -> None:
        super().__init__(_THREADS, initializer=initializer, initargs=initargs)
