"""The warm parent: imports the assignment's libraries once, then forks a child for each notebook.

It is a fresh interpreter, so it has never held labutils or a test, and each child gets its own
socket, so it never sees anyone's work. Where forking is unsafe, it serves one notebook itself.
"""

# ruff: noqa: E402
import gc

# Importing makes little garbage, and looking for it is a sixth of the start-up time.
gc.disable()

import contextlib
import importlib
import json
import os
import random
import shutil
import signal
import socket
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import numpy.random
from IPython.core.interactiveshell import InteractiveShell

from labkit.notebook.shell import make_shell
from labkit.notebook.statements import statements
from labsandbox.capture import Capture, pyplot
from labsandbox.confine import Walls
from labsandbox.confine.adapting import adapt_libraries
from labsandbox.confine.places import Places
from labsandbox.confine.scratch import empty
from labsandbox.session import Session
from labsandbox.wire import Channel


def main(settings: dict[str, Any]) -> None:
    scratch = Path(settings["scratch"])
    sys.dont_write_bytecode = True
    if settings["confine"]:
        adapt_libraries()
    shell = make_shell(str(scratch.with_name("ipython")))
    _preload(settings["preload"], Places(*settings["places"]))
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
    tempfile.tempdir = None
    # Frozen objects are never visited by the collector, so children share their pages.
    gc.freeze()
    gc.enable()
    if not settings["fork"]:
        _serve(shell, settings, os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), None)
    _warm_up(json.loads(scratch.with_name("cells.json").read_bytes()))
    walls = Walls(settings) if settings["confine"] else None
    gc.freeze()
    control = socket.socket(fileno=0)
    # Each message ends the last child, and one that carries a socket starts the next. The grader
    # hangs up when it ends or dies.
    child, message = 0, b"+"
    while message:
        try:
            message, sockets, _, _ = socket.recv_fds(control, 1, 1)
        except ConnectionError:
            message, sockets = b"", []
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        child = 0
        if sockets:
            if not (child := os.fork()):
                stream = os.fdopen(sockets[0], "rb"), os.fdopen(sockets[0], "wb", closefd=False)
                _serve(shell, settings, *stream, walls)
            os.close(sockets[0])
        with contextlib.suppress(OSError):
            control.sendall(child.to_bytes(4))
    empty(scratch)
    shutil.rmtree(scratch.parent, ignore_errors=True)
    os._exit(0)


def _preload(modules: list[str], places: Places) -> None:
    """Import only what a student's code could import for itself."""
    # Not even by way of another library.
    sys.modules["labutils"] = None  # type: ignore[assignment]
    for name in modules:
        with contextlib.suppress(Exception, SystemExit):
            spec = find_spec(name.partition(".")[0])
            if spec and spec.origin and places.holds(Path(spec.origin)):
                importlib.import_module(name)
    del sys.modules["labutils"]


def _warm_up(cells: list[str]) -> None:
    for cell in cells:
        statements(cell)
    # When the machine runs out of memory, the kernel should end a student's process first.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    if plt := pyplot():
        # Fitting letters to the pixel grid is a tenth of the cost of a small plot.
        plt.rcParams["text.hinting"] = "none"
        # Load the fonts and the PNG writer.
        plt.scatter([0], [0])
        plt.title("warm")
        Capture(0, draw=True).show()


def _serve(
    shell: InteractiveShell,
    settings: dict[str, Any],
    reader: IO[bytes],
    writer: IO[bytes],
    walls: Walls | None,
) -> None:
    try:
        os.chdir(settings["scratch"])
        # Last, so that a handed-in file can be imported but cannot displace a library.
        sys.path.append(settings["scratch"])
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nowhere, standard)
        # The same submission gets the same marks on every run.
        random.seed(0)
        numpy.random.seed(0)
        if walls:
            walls.enclose(keep=reader.fileno())
        Session(shell, Channel(reader, writer), settings["output"]).serve()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
