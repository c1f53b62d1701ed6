"""Confine a throwaway process and see what it can do. It prints "held", or what went wrong."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from labsandbox.confine import Walls
from labsandbox.confine.places import Places


def attempt(settings: dict[str, Any]) -> str:
    """Return what went wrong, or "" if the walls hold and the libraries can be read."""
    places, scratch = Places(*settings["places"]), Path(settings["scratch"])
    # One file from each place, since each may lie on a different kind of disk.
    samples = [
        next((path for path in places.files(root) if _is_readable_file(path)), None)
        for root in places.roots
        if root.is_dir()
    ]
    Walls(settings).enclose(keep=2)
    for path in filter(None, samples):
        if not _opens(path, "rb"):
            return f"confined code could not read {path}"
    if not _opens(scratch / "trial", "wb"):
        return f"confined code could not write in {scratch}"
    if _opens(Path(settings["secret"]), "rb"):
        return f"confined code could still read {settings['secret']}"
    try:
        os.kill(os.getpid(), 0)
    except PermissionError:
        return ""
    return "the filter on system calls had no effect"


def _is_readable_file(path: Path) -> bool:
    return not path.is_symlink() and path.is_file() and _opens(path, "rb")


def _opens(path: Path, mode: str) -> bool:
    try:
        path.open(mode).close()
    except OSError:
        return False
    return True


if __name__ == "__main__":
    try:
        problem = attempt(json.loads(sys.argv[1]))
    except Exception as error:
        problem = " ".join(str(error).split()) or repr(error)
    print(problem or "held", flush=True)
