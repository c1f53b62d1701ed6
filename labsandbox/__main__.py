"""The warm parent: imports the scientific stack once, then forks a child for each notebook.

It is a fresh interpreter, so it has never held labutils or a test, and each child gets its own
socket, so it never sees anyone's work. Where forking is unsafe, it serves one notebook itself.
"""

import contextlib
import gc
import importlib
import json
import os
import random
import shutil
import signal
import socket
import sys
from pathlib import Path
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.interactiveshell import InteractiveShell

from labsandbox.confine import Walls
from labsandbox.session import Session
from labsandbox.shell import Capture, make_shell
from labsandbox.wire import Channel

_PRELOADED = """
    scipy.linalg scipy.optimize scipy.spatial.distance scipy.special scipy.stats statistics
    numpy.polynomial numpy.testing labkit.datasets labkit.explore labkit.plots labkit.style
"""


def main(settings: dict[str, Any]) -> None:
    shell = make_shell(settings["profile"])
    scratch = settings["scratch"]
    os.environ.update(HOME=scratch, TMPDIR=scratch)
    sys.dont_write_bytecode = True
    if not settings["fork"]:
        _serve(shell, settings, os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), None)
    _warm_up(settings["preload"])
    walls = None
    if settings["confine"]:
        walls = Walls(settings["readable"], settings["hidden"], scratch)
    control = socket.socket(fileno=0)
    # The grader sends one socket for each child that it wants, and hangs up when it ends or dies.
    child = 0
    while True:
        sockets = socket.recv_fds(control, 1, 1)[1]
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        if not sockets:
            break
        if not (child := os.fork()):
            stream = os.fdopen(sockets[0], "rb"), os.fdopen(sockets[0], "wb", closefd=False)
            _serve(shell, settings, *stream, walls)
        os.close(sockets[0])
        control.sendall(child.to_bytes(4))
    shutil.rmtree(Path(scratch).parent, ignore_errors=True)
    os._exit(0)


def _warm_up(modules: list[str]) -> None:
    for name in [*_PRELOADED.split(), *modules]:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    # Load the fonts and the PNG writer.
    plt.scatter([0], [0])
    plt.title("warm")
    Capture(0, draw=True).show()
    # Frozen objects are never visited by the collector, so children share their pages.
    gc.collect()
    gc.freeze()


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
        np.random.seed(0)
        if walls:
            walls.enclose(reader.fileno(), settings["memory"], settings["disk"])
        Session(shell, Channel(reader, writer), settings["output"]).serve()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
