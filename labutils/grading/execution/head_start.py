"""Importing what workers need just once, while the command is still loading nbgrader."""

import contextlib
import multiprocessing
import os
import signal
import sys
from multiprocessing.context import BaseContext

_method = "spawn"


def give_head_start(*modules: str) -> None:
    """Only for a process that ends with its command: the server that this starts lasts as long."""
    global _method
    if sys.platform == "linux":
        from multiprocessing import forkserver

        # A pool of BLAS threads is no use to the grader, and spins as it starts.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        forkserver.set_forkserver_preload(list(modules))
        # Or a stray random.py in the course folder would be taken for Python's own.
        os.environ["PYTHONSAFEPATH"] = "1"
        # It inherits this, so that Ctrl-C during its imports prints no traceback.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        with contextlib.suppress(OSError):  # TMPDIR may be too long a name for its socket
            forkserver.ensure_running()
            _method = "forkserver"
        signal.signal(signal.SIGINT, on_interrupt)
        del os.environ["PYTHONSAFEPATH"]


def worker_context() -> BaseContext:
    return multiprocessing.get_context(_method)
