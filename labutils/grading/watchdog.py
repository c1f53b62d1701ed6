"""Ending a student's process when it passes a limit.

Time is processor time plus time spent asleep. Waiting for a busy machine's processor is neither,
so load cannot turn a right answer into a time-out.
"""

import _thread
import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator

import psutil

from labsandbox.wire import Broken, Channel
from labutils.grading.launcher import Launcher
from labutils.grading.limits import MAX_FILES, MAX_THREADS, MB, Limits

_INTERVAL = 0.05
_WAITING_FOR_MACHINE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
CRASHED = "crashed or ended Python"


class Stopped(BaseException):
    """The student's process has gone. The message completes "This code …"."""


class Watchdog:
    """Watches one step at a time: a cell, or a test with the calls that it makes."""

    def __init__(self, launcher: Launcher, limits: Limits) -> None:
        self._launcher, self._limits = launcher, limits
        self._lock = threading.Lock()
        self._watched: tuple[Channel, psutil.Process] | None = None
        self._breach = ""
        self.seconds_used = 0.0
        self.out_of_memory = f"used more than {limits.memory_mb} MB of memory"
        threading.Thread(target=self._patrol, daemon=True).start()

    @contextlib.contextmanager
    def step(self, channel: Channel, process: psutil.Process) -> Iterator[None]:
        """Run one step, raising Stopped if the process dies or passes a limit during it."""
        self._breach, self._asleep, self._last = "", 0.0, (0.0, 0)
        self._start, self._seconds = self._processor_time(process), 0.0
        self._watched = channel, process
        try:
            yield
            self._inspect(patrolling=False)
        except Broken:
            self._breach = self._breach or CRASHED
        finally:
            with self._lock:
                self._watched = None
            self.seconds_used += self._seconds
        if self._breach:
            raise Stopped(self._breach)

    def interrupt(self, *_: object) -> None:
        """As the SIGINT handler: stop trusted code that a student's arguments have set spinning."""
        if self._watched and self._breach:
            raise Broken

    def _patrol(self) -> None:
        while True:
            time.sleep(_INTERVAL)
            self._inspect(patrolling=True)

    def _inspect(self, patrolling: bool) -> None:
        with self._lock:
            if not self._watched:
                return
            if self._breach and patrolling:
                _thread.interrupt_main()
                return
            with contextlib.suppress(psutil.Error, OSError):
                self._breach = self._breach or self._find_breach(*self._watched, patrolling)
            if self._breach:
                self._launcher.kill()

    def _find_breach(self, channel: Channel, process: psutil.Process, patrolling: bool) -> str:
        limits = self._limits
        with process.oneshot():
            if patrolling:
                activity = sum(process.cpu_times()[:2]), channel.received
                starved = sys.platform == "linux" and process.status() in _WAITING_FOR_MACHINE
                self._asleep += _INTERVAL * (activity == self._last and not starved)
                self._last = activity
                if process.num_threads() > MAX_THREADS:
                    return f"started more than {MAX_THREADS} threads"
            self._seconds = self._processor_time(process) - self._start + self._asleep
            if self._seconds > limits.cell_seconds:
                return f"was still running after {limits.cell_seconds:g} seconds"
            if process.memory_info().rss > limits.memory_mb * MB:
                return self.out_of_memory
        if self._disk_is_full():
            return f"wrote more than {limits.disk_mb} MB, or {MAX_FILES} files"
        return ""

    def _disk_is_full(self) -> bool:
        sizes = [
            os.lstat(f"{folder}/{name}").st_size
            for folder, _, names in os.walk(self._launcher.scratch)
            for name in names
        ]
        return len(sizes) > MAX_FILES or sum(sizes) >= self._limits.disk_mb * MB

    @staticmethod
    def _processor_time(process: psutil.Process) -> float:
        """The grader's own time counts, since it runs right functions on the student's behalf."""
        with contextlib.suppress(psutil.NoSuchProcess):
            return sum(process.cpu_times()[:2]) + time.process_time()
        return time.process_time()
