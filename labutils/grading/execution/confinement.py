"""Choosing how students' code is confined, by trying it rather than by reading versions."""

import importlib
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from labsandbox.confine.jail import jail_for
from labutils.errors import LabError
from labutils.grading.execution.launcher import Isolation, start_sandbox
from labutils.grading.execution.limits import Limits


def isolation_for(hidden: tuple[Path, ...], trust: bool) -> Isolation:
    """Confine if this system can. If not, raise LabError, or with `trust` run code unconfined."""
    isolation = Isolation(hidden, confine=True)
    obstacle = _obstacle(isolation)
    if obstacle and sys.platform == "linux" and os.geteuid() == 0:
        try:
            isolation = replace(isolation, jail=jail_for(isolation.places))
            second = _obstacle(isolation)
        except OSError as error:
            second = str(error)
        obstacle = second if second in ("", obstacle) else f"{obstacle}; in a jail, {second}"
    if not obstacle:
        return isolation
    if trust:
        return Isolation(hidden, confine=False)
    raise LabError(
        f"Students' code cannot be confined here: {obstacle}. Grade in Docker or on another Linux "
        "machine (see docs/security.md), or, if you trust every submission with all your files, "
        "run `reglab grade --trust-submissions`."
    )


def _obstacle(isolation: Isolation) -> str:
    if sys.platform != "linux":
        return "confinement needs Linux"
    scratch = isolation.new_scratch()
    streams = subprocess.DEVNULL, subprocess.PIPE
    try:
        trial = start_sandbox("labsandbox.confine.trial", isolation, Limits(), scratch, *streams)
        verdict = trial.communicate()[0].decode(errors="replace").strip().rpartition("\n")[2]
    finally:
        shutil.rmtree(scratch.parent)
    return "" if verdict == "held" else verdict or "a trial of it crashed"


def prepare_image() -> None:
    """As a container's image is built, make what every container would otherwise make anew."""
    importlib.import_module("matplotlib.font_manager")
    if os.geteuid() == 0:
        jail_for(Isolation((), confine=True).places)


if __name__ == "__main__":
    prepare_image()
