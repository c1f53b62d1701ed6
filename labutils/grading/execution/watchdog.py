"""Ending a student's process when it passes a limit.

Time is processor time plus time spent asleep. Waiting for a busy machine's processor is neither,
so load cannot turn a right answer into a time-out.
"""

import _thread
import contextlib
import sys
import threading
import time
from collections.abc import Iterator

import psutil

from labsandbox.wire import Broken
from labutils.grading.execution.launcher import Launcher
from labutils.grading.execution.limits import MAX_FILES, MAX_THREADS, MB, Limits
from labutils.grading.execution.usage import Usage

_INTERVAL = 0.05
# Faster than code can write. Files are not measured again until a limit could have been reached.
_BYTES_A_SECOND, _FILES_A_SECOND = 10_000 * MB, 400_000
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
        self._usage: Usage | None = None
        self._next_walk = 0.0
        self._breach = ""
        self.seconds_used = 0.0
        self.out_of_memory = f"used more than {limits.memory_mb} MB of memory"
        threading.Thread(target=self._patrol, daemon=True).start()

    @contextlib.contextmanager
    def step(self, process: psutil.Process) -> Iterator[None]:
        """Run one step, raising Stopped if the process dies or passes a limit during it."""
        self._breach, self._asleep, self._seconds = "", 0.0, 0.0
        if not self._usage or self._usage.process is not process:
            self._usage = Usage(
                process, self._launcher.scratch, bool(self._launcher.isolation.jail)
            )
        self._start = self._usage.seconds()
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
            if self._watched and self._usage and not self._breach:
                self._breach = self._find_breach(self._usage)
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

    def _find_breach(self, usage: Usage) -> str:
        limits = self._limits
        self._seconds = usage.seconds() - self._start + self._asleep
        if self._seconds > limits.cell_seconds:
            return f"was still running after {limits.cell_seconds:g} seconds"
        memory, threads = usage.memory_and_threads()
        if memory > limits.memory_mb * MB:
            return self.out_of_memory
        if threads > MAX_THREADS:
            return f"started more than {MAX_THREADS} threads"
        if (now := time.monotonic()) < self._next_walk:
            return ""
        sizes, given = usage.file_sizes(), self._launcher.given
        spare_files = MAX_FILES + len(given) - len(sizes)
        spare_bytes = limits.disk_mb * MB + sum(given) - sum(sizes)
        if spare_files < 0 or spare_bytes <= 0:
            return f"wrote more than {limits.disk_mb} MB, or {MAX_FILES} files"
        self._next_walk = now + min(spare_files / _FILES_A_SECOND, spare_bytes / _BYTES_A_SECOND)
        return ""
