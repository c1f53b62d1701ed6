"""What the benchmarks share: a fresh course, and timing a command as a user would run it."""

import compileall
import contextlib
import json
import os
import random
import re
import subprocess
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat
import psutil

import labkit
import labsandbox
import labutils
from labutils.assignment import Assignment
from labutils.course.folder import init_course
from labutils.files import STARTER
from labutils.sample.students import Notebook, Sample, sample

# Both sides get bytecode, as they would after an ordinary installation.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
}


@dataclass(frozen=True)
class Timing:
    """Seconds, and the peak resident megabytes of the command and of its largest worker."""

    seconds: float
    main_mb: float
    worker_mb: float


def compile_bytecode() -> None:
    for folder in (
        sysconfig.get_path("purelib"),
        *labkit.__path__,
        *labsandbox.__path__,
        *labutils.__path__,
    ):
        compileall.compile_dir(folder, quiet=2, workers=0)


def sample_class(size: int, seed: int = 0) -> Iterator[Sample]:
    """Yield a class of mixed ability, in which most students get most exercises right."""
    rng = random.Random(seed)
    for number in range(1, size + 1):
        struggle = rng.betavariate(1.3, 4)
        name = f"Sample Student {number:04}"
        yield sample(name, rng.getrandbits(32), slips=0.7 * struggle, skips=0.3 * struggle)


def lab_without_demonstrations(folder: Path) -> Assignment:
    """Stock nbgrader runs every cell, so take out those that our grader would skip."""
    assignment = init_course(folder)
    for path in assignment.source.glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        notebook.cells = [c for c in notebook.cells if "demo" not in c.metadata.get("tags", [])]
        nbformat.write(notebook, path)
    return assignment


def saved_outputs(notebooks: dict[str, Notebook]) -> dict[str, Notebook]:
    """Give notebooks the demonstrations' figures, as a student's have once they are run."""
    for name, notebook in notebooks.items():
        for cell in notebook["cells"]:
            if "demo" in cell["metadata"].get("tags", []) and "progress" not in cell["source"]:
                cell["outputs"] = _solved_outputs(name)[cell["id"]]
    return notebooks


@cache
def _solved_outputs(name: str) -> dict[str, list[object]]:
    cells = json.loads((STARTER / "solutions/regression" / name).read_bytes())["cells"]
    return {cell["id"]: cell.get("outputs", []) for cell in cells}


def timed(folder: Path, *command: str, one_core: bool = False) -> Timing:
    me = psutil.Process()
    cores = me.cpu_affinity()
    log = folder / "benchmark.log"
    start = time.perf_counter()
    with log.open("w") as output:
        me.cpu_affinity(cores[:1] if one_core else cores)
        process = psutil.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=subprocess.STDOUT
        )
        me.cpu_affinity(cores)
    ended = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        peaks = [pool.submit(_peak, process, ended, *way) for way in _WAYS_TO_MEASURE]
        code = process.wait()
        seconds = time.perf_counter() - start
        ended.set()
    if code:
        raise SystemExit(f"{' '.join(command)} failed:\n{log.read_text()[-3000:]}")
    return Timing(seconds, *(peak.result() for peak in peaks))


def _peak(
    process: psutil.Process, ended: threading.Event, size: Callable[..., int], interval: float
) -> float:
    most = 0
    while not ended.wait(interval):
        with contextlib.suppress(psutil.Error, OSError):
            most = max(most, size(process))
    return most / 2**20


def _own_peak(process: psutil.Process) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


def _largest_worker(process: psutil.Process) -> int:
    """Pages shared after a fork are counted in each process, so this errs on the high side."""
    workers = [each for server in process.children() for each in server.children()]
    families = ([worker, *worker.children(recursive=True)] for worker in workers)
    return max((sum(p.memory_info().rss for p in family) for family in families), default=0)


# Listing processes is slow enough to disturb the timing, so it is done seldom.
_WAYS_TO_MEASURE = (_own_peak, 0.05), (_largest_worker, 1.0)
