"""Starting student processes, each in a fresh scratch folder."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from labkit import mode
from labsandbox.confine.jail import SCRATCHES
from labsandbox.confine.places import Places, places_without, user_site
from labsandbox.confine.scratch import empty
from labsandbox.wire import Channel
from labutils.grading.execution.limits import MB, Limits
from labutils.grading.execution.usage import scratch_sizes

# All that the student's process inherits. HOME finds the font cache, and is then replaced.
_INHERITED = "HOME USERPROFILE SYSTEMROOT XDG_CACHE_HOME MPLCONFIGDIR LD_LIBRARY_PATH"
ENVIRONMENT = {
    mode.VARIABLE: mode.GRADING,
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


@dataclass(frozen=True)
class Isolation:
    """`hidden` folders stay unreadable even if they lie among the installed libraries."""

    hidden: tuple[Path, ...]
    confine: bool
    # Forking after the system's libraries have loaded is safe only on Linux.
    fork: bool = sys.platform == "linux"
    # The root folder of confined code, where there is no Landlock.
    jail: Path | None = None

    @property
    def places(self) -> Places:
        return places_without([*self.hidden, Path(__file__).parents[2]])

    def new_scratch(self) -> Path:
        """Make a folder within one of its own. In a jail, only its name keeps others out of it."""
        prefix, within = "reglab-", None
        if self.jail:
            prefix, within = secrets.token_hex(16), self.jail / SCRATCHES
        scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=within), "scratch")
        scratch.mkdir()
        return scratch


class Launcher:
    """Gives out one student process at a time."""

    def __init__(
        self,
        isolation: Isolation,
        limits: Limits,
        preload: Iterable[str] = (),
        released: Iterable[str] = (),
    ) -> None:
        """Once for all students, import what it can of `preload`, and parse `released` cells."""
        self.isolation, self._limits, self._preload = isolation, limits, sorted(preload)
        self.scratch = isolation.new_scratch()
        # The sizes of the files that the process was given, which no limit counts.
        self.given: list[int] = []
        self._child: psutil.Process | None = None
        self._ends = contextlib.ExitStack()
        if isolation.fork:
            self.scratch.with_name("cells.json").write_text(json.dumps(list(released)))
            self._control, theirs = socket.socketpair()
            with theirs:
                self._parent = self._start(stdin=theirs.fileno(), stdout=subprocess.DEVNULL)

    def launch(self, files: dict[str, bytes]) -> tuple[Channel, psutil.Process]:
        """End the last process, and start another with `files` in its scratch folder."""
        self.kill()
        self._ends.close()
        if self.isolation.fork and self._child:
            # Until it has quite gone, it could leave a file for the next student.
            self._ask([])
        # The folder itself stays: Landlock's rule is tied to it.
        empty(self.scratch)
        for name, content in files.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        self.given = scratch_sizes(self.scratch)
        # Closing flushes, which fails once the child has gone.
        self._ends.enter_context(contextlib.suppress(OSError))
        channel, pid = self._fork() if self.isolation.fork else self._spawn()
        self._child = psutil.Process(pid)
        return channel, self._child

    def kill(self) -> None:
        """End the student's process. Safe from another thread."""
        if child := self._child:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [] if self.isolation.confine else child.children(recursive=True)
                for process in (child, *family):
                    process.kill()

    def close(self) -> None:
        self.kill()
        self._ends.close()
        if self.isolation.fork:
            self._control.close()
            self._parent.wait()
        shutil.rmtree(self.scratch.parent, ignore_errors=True)

    def _fork(self) -> tuple[Channel, int]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            pid = self._ask([theirs.fileno()])
            # Files rather than `makefile`, which does each read and write in Python.
            ends = [os.fdopen(os.dup(ours.fileno()), way) for way in ("rb", "wb")]
        return Channel(*map(self._ends.enter_context, ends)), pid

    def _ask(self, sockets: list[int]) -> int:
        socket.send_fds(self._control, [b"+"], sockets)
        if not (reply := self._control.recv(4)):
            raise OSError("the sandbox's parent process has stopped")
        return int.from_bytes(reply)

    def _spawn(self) -> tuple[Channel, int]:
        process = self._start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ends.enter_context(process)
        assert process.stdout and process.stdin
        return Channel(process.stdout, process.stdin), process.pid

    def _start(self, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        return start_sandbox(
            "labsandbox", self.isolation, self._limits, self.scratch, stdin, stdout, self._preload
        )


def start_sandbox(
    module: str,
    isolation: Isolation,
    limits: Limits,
    scratch: Path,
    stdin: int,
    stdout: int,
    preload: Sequence[str] = (),
) -> subprocess.Popen[bytes]:
    """Run a module of labsandbox in a fresh interpreter that inherits next to nothing."""
    places = isolation.places
    settings = {
        "fork": isolation.fork,
        "confine": isolation.confine,
        "jail": isolation.jail,
        "scratch": scratch,
        "places": places,
        "secret": __file__,
        "preload": preload,
        "memory": limits.memory_mb * MB,
        "disk": limits.disk_mb * MB,
        "output": limits.output_characters,
    }
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED.split() or name.startswith("OPENBLAS_")
    }
    search = os.pathsep.join([*user_site(), str(Path(places.own[0]).parent)])
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, json.dumps(settings, default=str)],
        stdin=stdin,
        stdout=stdout,
        cwd=scratch.parent,
        env=inherited | ENVIRONMENT | {"PYTHONPATH": search, "USER": "student"},
        start_new_session=True,
    )
