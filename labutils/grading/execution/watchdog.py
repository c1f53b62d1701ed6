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

from labsandbox.wire import Broken
from labutils.grading.execution.launcher import Launcher
from labutils.grading.execution.limits import MAX_FILES, MAX_THREADS, MB, Limits

_INTERVAL = 0.05
_WAITING_FOR_MACHINE = {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}
CRASHED = "crashed or ended Python"


class Stopped(BaseException):
    """The student's process has gone. The message completes "This code …"."""


class Watchdog:
    """Watches one step at a time: a cell, or a test with the calls that it makes."""

    def __init__(self, launcher: Launcher, limits: Limits) -> None:
        self._launcher, self._limits = launcher, limits
        self._lock = threading.Lock()
        self._me = psutil.Process()
        self._watched: psutil.Process | None = None
        self._breach = ""
        self.seconds_used = 0.0
        self.out_of_memory = f"used more than {limits.memory_mb} MB of memory"
        threading.Thread(target=self._patrol, daemon=True).start()

    @contextlib.contextmanager
    def step(self, process: psutil.Process) -> Iterator[None]:
        """Run one step, raising Stopped if the process dies or passes a limit during it."""
        self._breach, self._asleep, self._seconds = "", 0.0, 0.0
        self._start = self._processor_time(process)
        self._watched = process
        try:
            yield
            self.inspect()
        except Broken:
            self._breach = self._breach or CRASHED
        finally:
            with self._lock:
                self._watched = None
            self.seconds_used += self._seconds
        if self._breach:
            raise Stopped(self._breach)

    def inspect(self) -> bool:
        """End the process if it has passed a limit, and return whether it has."""
        with self._lock, contextlib.suppress(psutil.Error, OSError):
            if self._watched and not self._breach:
                self._breach = self._find_breach(self._watched)
                if self._breach:
                    self._launcher.kill()
        return bool(self._breach)

    def interrupt(self, *_: object) -> None:
        """As the SIGINT handler: stop trusted code that a student's arguments have set spinning."""
        if self._watched and self._breach:
            self._watched = None
            raise Broken

    def _patrol(self) -> None:
        while True:
            time.sleep(_INTERVAL)
            if (process := self._watched) and self._breach:
                _thread.interrupt_main()
            elif process:
                self._asleep += _INTERVAL * self._is_asleep(process)
                self.inspect()

    def _is_asleep(self, process: psutil.Process) -> bool:
        """Whether neither side is working, or waiting for the machine."""
        with contextlib.suppress(psutil.Error):
            if sys.platform == "linux":
                return not {process.status(), self._me.status()} & _WAITING_FOR_MACHINE
            # Other systems call every live process "running".
            return process.cpu_percent() + self._me.cpu_percent() < 10
        return False

    def _find_breach(self, process: psutil.Process) -> str:
        limits = self._limits
        self._seconds = self._processor_time(process) - self._start + self._asleep
        if self._seconds > limits.cell_seconds:
            return f"was still running after {limits.cell_seconds:g} seconds"
        if process.memory_info().rss > limits.memory_mb * MB:
            return self.out_of_memory
        if self._seconds > _INTERVAL and process.num_threads() > MAX_THREADS:
            return f"started more than {MAX_THREADS} threads"
        sizes = self._file_sizes(process)
        if len(sizes) > MAX_FILES or sum(sizes) >= limits.disk_mb * MB:
            return f"wrote more than {limits.disk_mb} MB, or {MAX_FILES} files"
        return ""

    def _file_sizes(self, process: psutil.Process) -> list[int]:
        """Measure the scratch folder, and files that are deleted but still open."""
        sizes = []
        for top in (self._launcher.scratch, f"/proc/{process.pid}/fd"):
            for folder, _, names in os.walk(top):
                for name in names:
                    with contextlib.suppress(OSError):
                        file = os.stat(f"{folder}/{name}")  # noqa: PTH116
                        if top is self._launcher.scratch or not file.st_nlink:
                            sizes.append(file.st_size)
        return sizes

    @staticmethod
    def _processor_time(process: psutil.Process) -> float:
        """The grader's own time counts, since it runs right functions on the student's behalf."""
        with contextlib.suppress(psutil.NoSuchProcess):
            return sum(process.cpu_times()[:2]) + time.process_time()
        return time.process_time()
