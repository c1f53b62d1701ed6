"""Confine a throwaway process and see what it can do. It prints "held", or what went wrong."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from labsandbox.confine import Walls, around


def attempt(settings: dict[str, Any]) -> str:
    """Return what went wrong, or "" if the walls hold and the libraries can be read."""
    scratch = Path(settings["scratch"])
    outside = scratch.with_name("outside")
    outside.write_text("A file that confined code must not read.")
    libraries = _samples(settings["readable"], settings["hidden"])
    Walls(settings["readable"], settings["hidden"], str(scratch)).enclose(
        2, settings["memory"], settings["disk"]
    )
    for path in libraries:
        if not _opens(path, "rb"):
            return f"confined code could not read {path}"
    if not _opens(scratch / "trial", "wb"):
        return f"confined code could not write in {scratch}"
    for path in (outside, settings["secret"]):
        if _opens(path, "rb"):
            return f"confined code could still read {path}"
    try:
        os.kill(os.getpid(), 0)
    except PermissionError:
        return ""
    return "the filter on system calls had no effect"


def _samples(readable: list[str], hidden: list[str]) -> list[Path]:
    """One file from each readable place, since each may lie on a different kind of disk."""
    secrets = [Path(path).resolve() for path in hidden]
    samples = []
    for root in readable:
        files = (
            path
            for part in around(Path(root).resolve(), secrets)
            for path in (part.rglob("*") if part.is_dir() else [part])
            if path.is_file() and not path.is_symlink() and _opens(path, "rb")
        )
        if sample := next(files, None):
            samples.append(sample)
    return samples


def _opens(path: Path, mode: str) -> bool:
    try:
        Path(path).open(mode).close()
    except OSError:
        return False
    return True


if __name__ == "__main__":
    try:
        problem = attempt(json.loads(sys.argv[1]))
    except Exception as error:
        problem = " ".join(str(error).split())
    print(problem or "held", flush=True)
