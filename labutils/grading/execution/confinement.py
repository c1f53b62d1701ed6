"""Choosing how students' code is confined, by trying it rather than by reading versions."""

import subprocess
import sys
import tempfile
from pathlib import Path

from labutils.errors import LabError
from labutils.grading.execution.launcher import Isolation, start_sandbox
from labutils.grading.execution.limits import Limits


def isolation_for(hidden: tuple[Path, ...], trust: bool) -> Isolation:
    """Confine if this system can. If not, raise LabError, or with `trust` run code unconfined."""
    confined = Isolation(hidden, confine=True)
    if not (obstacle := _obstacle(confined)):
        return confined
    if trust:
        return Isolation(hidden, confine=False)
    raise LabError(
        f"Students' code cannot be confined here: {obstacle}. Grade on a Linux machine, or, if "
        "you trust every submission with all your files, run `reglab grade --trust-submissions`."
    )


def _obstacle(isolation: Isolation) -> str:
    if sys.platform != "linux":
        return "confinement needs Linux"
    with tempfile.TemporaryDirectory(prefix="reglab-") as folder:
        scratch = Path(folder, "scratch")
        scratch.mkdir()
        streams = subprocess.DEVNULL, subprocess.PIPE
        trial = start_sandbox("labsandbox.confine.trial", isolation, Limits(), scratch, *streams)
        verdict = trial.communicate()[0].decode().strip()
    return "" if verdict == "held" else verdict or "a trial of it crashed"
