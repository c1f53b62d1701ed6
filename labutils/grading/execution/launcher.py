"""Starting student processes, each in a fresh scratch folder."""

import contextlib
import json
import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

import labkit
import labsandbox
from labkit import mode
from labsandbox.wire import Channel
from labutils.grading.execution.limits import MB, Limits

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
_SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache"


@dataclass(frozen=True)
class Isolation:
    """`hidden` folders stay unreadable even if they lie among the installed libraries."""

    hidden: tuple[Path, ...]
    confine: bool
    # Forking after the system's libraries have loaded is safe only on Linux.
    fork: bool = sys.platform == "linux"


class Launcher:
    """Gives out one student process at a time."""

    def __init__(self, isolation: Isolation, limits: Limits, preload: Iterable[str] = ()) -> None:
        """`preload` names modules to import once for all students; any that fail are skipped."""
        self._isolation, self._limits, self._preload = isolation, limits, sorted(preload)
        self._folder = Path(tempfile.mkdtemp(prefix="reglab-"))
        self.scratch = self._folder / "scratch"
        self.scratch.mkdir()
        self._child: psutil.Process | None = None
        self._ends = contextlib.ExitStack()
        if isolation.fork:
            self._control, theirs = socket.socketpair()
            with theirs:
                self._parent = self._start(stdin=theirs.fileno(), stdout=subprocess.DEVNULL)

    def launch(self, files: dict[str, bytes]) -> tuple[Channel, psutil.Process]:
        """End the last process, and start another with `files` in its scratch folder."""
        self.kill()
        self._ends.close()
        # The folder itself stays: Landlock's rule is tied to it.
        for path in self.scratch.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name, content in files.items():
            (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self.scratch / name).write_bytes(content)
        # Closing flushes, which fails once the child has gone.
        self._ends.enter_context(contextlib.suppress(OSError))
        channel, pid = self._fork() if self._isolation.fork else self._spawn()
        self._child = psutil.Process(pid)
        return channel, self._child

    def kill(self) -> None:
        """End the student's process. Safe from another thread."""
        if child := self._child:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [] if self._isolation.confine else child.children(recursive=True)
                for process in (child, *family):
                    process.kill()

    def close(self) -> None:
        self.kill()
        self._ends.close()
        if self._isolation.fork:
            self._control.close()
            self._parent.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _fork(self) -> tuple[Channel, int]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            socket.send_fds(self._control, [b"+"], [theirs.fileno()])
            if not (pid := int.from_bytes(self._control.recv(4))):
                raise OSError("the sandbox's parent process has stopped")
            stream = self._ends.enter_context(ours.makefile("rwb"))
        return Channel(stream, stream), pid  # type: ignore[arg-type]

    def _spawn(self) -> tuple[Channel, int]:
        process = self._start(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ends.enter_context(process)
        assert process.stdout and process.stdin
        return Channel(process.stdout, process.stdin), process.pid

    def _start(self, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        return start_sandbox(
            "labsandbox", self._isolation, self._limits, self.scratch, stdin, stdout, self._preload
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
    own = [Path(package.__path__[0]) for package in (labkit, labsandbox)]
    libraries = [*site.getsitepackages(), *filter(None, [_user_site()])]
    standard = Path(sysconfig.get_path("stdlib"))
    settings = {
        "fork": isolation.fork,
        "confine": isolation.confine,
        "scratch": scratch,
        "profile": scratch.parent / "ipython",
        "readable": [
            *own,
            *libraries,
            standard,
            Path(sys.base_prefix, "lib"),
            *_SYSTEM.split(),
        ],
        "hidden": [
            *isolation.hidden,
            Path(__file__).parents[2],
            *(Path(path, "labutils") for path in [*libraries, f"{standard}/site-packages"]),
        ],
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
    search = os.pathsep.join(filter(None, [_user_site(), str(own[0].parent)]))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, json.dumps(settings, default=str)],
        stdin=stdin,
        stdout=stdout,
        cwd=scratch.parent,
        env=inherited | ENVIRONMENT | {"PYTHONPATH": search},
        start_new_session=True,
    )


def _user_site() -> str | None:
    return site.getusersitepackages() if site.ENABLE_USER_SITE else None
