"""Running the saved copies of a notebook afresh, in a process that can be stopped."""

import faulthandler
import json
import math
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from labkit import mode
from labkit.dry_run import DryRun, label
from labkit.notebook.copies import Copy, StudentFolder, best_copy
from labkit.notebook.plan import plan
from labkit.notebook.release import Release, outlines
from labkit.notebook.workspace import Workspace

_MOST_RESTARTS = 20


@dataclass
class Rehearsal:
    """What the student is told of one copy. `remarks` are about cells other than the tests."""

    name: str
    lost: float
    findings: list[tuple[str, str, str]]  # name, state, text
    remarks: list[str]


def rehearse(root: Path, copies: list[Copy], release: Release, seconds: float) -> Rehearsal:
    """Return how the best copy does. They share a process, since imports take most of the time.

    As in marking, a statement that crashes or never ends is left out, and the rest run again.
    """
    kit_parent = str(Path(__file__).resolve().parent.parent)
    search_path = os.pathsep.join(filter(None, [kit_parent, os.environ.get("PYTHONPATH")]))
    environment = {mode.VARIABLE: mode.GRADING, "MPLBACKEND": "agg", "PYTHONPATH": search_path}
    stopped: dict[str, dict[str, str]] = {copy.name: {} for copy in copies}
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        for _ in range(_MOST_RESTARTS * len(copies)):
            request = [copies[0].alignment.outline.name, stopped, seconds, release.cell_seconds]
            log.write_text(json.dumps({"request": request}) + "\n")
            subprocess.run(
                [sys.executable, "-P", "-m", "labkit.rehearsal", log],
                cwd=root,
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=False,
            )
            last = json.loads(log.read_text(encoding="utf-8").splitlines()[-1])
            if "remarks" in last:
                if last["name"] == copies[0].name:
                    return Rehearsal(**last)
                # Nothing that another copy left behind may colour the report.
                alone = [copy for copy in copies if copy.name == last["name"]]
                return rehearse(root, alone, release, seconds)
            if "key" not in last or last["key"] in stopped[last["name"]]:
                break
            stopped[last["name"]][last["key"]] = (
                f"was still running after {seconds:g} seconds. Is there an endless loop?"
                if time.time() - last["began"] >= seconds
                else "crashed or ended Python"
            )
    if len(copies) > 1:  # one of them spoils the process for all
        each = (rehearse(root, [copy], release, seconds) for copy in copies)
        return min(each, key=lambda rehearsal: rehearsal.lost)
    failed = "Python stopped unexpectedly, so nothing could be checked."
    return Rehearsal(copies[0].name, math.inf, [], [failed])


def _in_new_process(log: Path) -> None:
    from labkit.notebook.shell import make_shell

    notebook, stopped, seconds, limit = json.loads(log.read_bytes())["request"]
    stream = log.open("a", encoding="utf-8", buffering=1)
    # The kit's folder comes first on the path, and holds modules that marking will not have.
    root, search_path, shell = Path.cwd(), sys.path[1:], make_shell(str(log.parent))

    def tell(**event: Any) -> None:
        print(json.dumps(event), file=stream)

    def attempt(copy: Copy) -> Rehearsal:
        slow: list[str] = []

        @contextmanager
        def watch(key: str, doing: str) -> Iterator[None]:
            began = time.time()
            tell(name=copy.name, key=key, began=began)
            faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
            yield
            faulthandler.cancel_dump_traceback_later()
            if time.time() - began > limit and doing.startswith("running"):
                slow.append(f"Marking stops a cell after {limit:g} seconds: {doing} took longer.")

        home, outline = (root / copy.name).parent, copy.alignment.outline
        _forget_modules_in(root)
        sys.path[:] = [*search_path, str(home), str(root)]
        os.chdir(home)
        shell.reset(new_session=False)
        run = DryRun(copy.alignment, Workspace(shell.user_ns), watch, stopped[copy.name])
        reused = [outlines()[other] for other in outline.reuses if other in outlines()]
        inherited = {name for other in reused for name in other.by_function}
        # One copy may turn warnings into errors, and the next must not inherit that.
        with np.errstate(**np.geterr()), warnings.catch_warnings():
            run.follow(plan(copy.alignment, inherited))
        texts = "\n".join(finding.text for finding in run.findings.values())
        errors = {placed: error for placed, error in run.errors.items() if error not in texts}
        return Rehearsal(
            copy.name,
            run.points_lost,
            [(f.name, f.state, f.text) for _, f in sorted(run.findings.items())],
            [*(f"In {label(p.cell.source)}: {error}" for p, error in errors.items()), *slow],
        )

    folder = StudentFolder(root, [root / name for name in stopped], list(outlines().values()))
    _, best = best_copy(folder.copies(notebook), attempt, lambda each: each.lost)
    tell(**asdict(best))
    os._exit(0)  # a thread that the notebook left running would keep this process alive


def _forget_modules_in(root: Path) -> None:
    """A backup in another folder may have helpers of its own, under the same names."""
    # Inner packages first: a package without an __init__.py finds its folders through its parent.
    for name, module in sorted(sys.modules.items(), reverse=True):
        spec = getattr(module, "__spec__", None)
        places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
        if any(str(place).startswith(str(root)) for place in places):
            del sys.modules[name]


if __name__ == "__main__":
    _in_new_process(Path(sys.argv[1]))
