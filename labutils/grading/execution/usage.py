"""Measuring what a student's process uses. It is asked after every statement, so it is quick."""

import contextlib
import ctypes
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from labsandbox.confine.jail import NOBODY

# Stands for the size of what cannot be measured, and is past any limit.
_UNKNOWN = sys.maxsize
_MAX_DEPTH = 12
# The list of mappings is long, and few students' processes live to have it read.
_MAPS_INTERVAL = 0.25
_STATUS = re.compile(rb"VmHWM:\s*(\d+).*Threads:\s*(\d+)", re.DOTALL)


class Usage:
    """Make one before the process runs any of the student's code."""

    def __init__(self, process: psutil.Process, scratch: Path, jailed: bool) -> None:
        self.process, self._scratch, self._jailed = process, scratch, jailed
        self._proc = f"/proc/{process.pid}"
        self._own_seconds = 0.0
        self._next_maps = time.monotonic() + _MAPS_INTERVAL
        self._libraries = 0
        with contextlib.suppress(psutil.Error, OSError):
            self._libraries = self.memory_and_threads()[0]

    def seconds(self) -> float:
        """The grader's own time counts, since it runs right functions on the student's behalf."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self._own_seconds = self._processor_time()
        return self._own_seconds + time.process_time()

    def _processor_time(self) -> float:
        if sys.platform == "linux":
            # The clock that clock_getcpuclockid(3) would name. It is far quicker than /proc.
            with contextlib.suppress(OSError):
                return time.clock_gettime(~self.process.pid << 3 | 2)
        return sum(self.process.cpu_times()[:2])

    def memory_and_threads(self) -> tuple[int, int]:
        """Return the bytes and the threads beyond those that the process began with.

        Linux keeps the peak, so a mark does not depend on when the watchdog happened to look.
        """
        if sys.platform == "linux":
            with open(f"{self._proc}/status", "rb", buffering=0) as file:  # noqa: PTH123
                if found := _STATUS.search(file.read(2**16)):
                    return int(found[1]) * 1024 - self._libraries, int(found[2]) - 1
        return self.process.memory_info().rss - self._libraries, self.process.num_threads() - 1

    def file_sizes(self) -> list[int]:
        """Measure the scratch folder, and deleted files that are still open or mapped."""
        sizes = scratch_sizes(self._scratch)
        with contextlib.suppress(OSError), self._as_its_user():
            deleted = self._deleted_but_open()
            sizes += deleted.values()
            if time.monotonic() < self._next_maps:
                return sizes
            self._next_maps = time.monotonic() + _MAPS_INTERVAL
            # Python keeps a mapped file open. Look twice, in case it was just opening or closing.
            if unmeasured := self._deleted_but_mapped() - deleted.keys():
                unmeasured -= self._deleted_but_open().keys()
                sizes += [_UNKNOWN for _ in unmeasured & self._deleted_but_mapped()]
        return sizes

    def _deleted_but_open(self) -> dict[int, int]:
        sizes = {}
        for entry in list(os.scandir(f"{self._proc}/fd")):
            with contextlib.suppress(OSError):
                if not (file := entry.stat()).st_nlink:
                    sizes[file.st_ino] = _size(file)
        return sizes

    def _deleted_but_mapped(self) -> set[int]:
        lines = Path(self._proc, "maps").read_bytes().splitlines()
        ours = os.fsencode(self._scratch.parent.name)
        return {int(it.split()[4]) for it in lines if it.endswith(b"(deleted)") and ours in it}

    @contextlib.contextmanager
    def _as_its_user(self) -> Iterator[None]:
        """A container's root may not look into another user's process. This affects one thread."""
        if not self._jailed:
            yield
            return
        libc = ctypes.CDLL(None)
        group, user = libc.setfsgid(NOBODY), libc.setfsuid(NOBODY)
        try:
            yield
        finally:
            libc.setfsuid(user)
            libc.setfsgid(group)


def scratch_sizes(folder: Path | str, depth: int = 0) -> list[int]:
    """Return a size for each file and folder within, which may be changing meanwhile."""
    if depth > _MAX_DEPTH:
        return [_UNKNOWN]
    sizes = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                sizes.append(_size(entry.stat(follow_symlinks=False)))
                if entry.is_dir(follow_symlinks=False):
                    sizes += scratch_sizes(entry.path, depth + 1)
    return sizes


def _size(file: os.stat_result) -> int:
    """A file that was made large in an instant is sparse, and counts only as it is filled."""
    return min(file.st_size, getattr(file, "st_blocks", file.st_size) * 512)
