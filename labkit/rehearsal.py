"""Running one saved copy afresh, in a process that can be stopped."""

import faulthandler
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labkit import mode
from labkit.dry_run import DryRun, label
from labkit.notebook.copies import Copy, StudentFolder
from labkit.notebook.plan import plan
from labkit.notebook.release import Release, outlines
from labkit.notebook.workspace import Workspace

_MOST_RESTARTS = 20


@dataclass
class Rehearsal:
    """By test: the share earned, and what the student is told. `remarks` are about other cells."""

    fractions: dict[int, float]
    findings: list[tuple[str, str, str]]  # name, state, text
    remarks: list[str]


def rehearse(root: Path, copy: Copy, release: Release, seconds: float) -> Rehearsal:
    """As in marking, a statement that crashes or never ends is left out, and the rest run again."""
    kit_parent = str(Path(__file__).resolve().parent.parent)
    search_path = os.pathsep.join(filter(None, [kit_parent, os.environ.get("PYTHONPATH")]))
    environment = {mode.VARIABLE: mode.GRADING, "MPLBACKEND": "agg", "PYTHONPATH": search_path}
    stopped: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log")
        while len(stopped) <= _MOST_RESTARTS:
            log.write_text("{}\n")
            request = [copy.name, copy.alignment.outline.name, str(log), seconds, stopped]
            subprocess.run(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "labkit.rehearsal",
                    json.dumps([*request, release.cell_seconds]),
                ],
                cwd=root,
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                check=False,
            )
            last = json.loads(log.read_text(encoding="utf-8").splitlines()[-1])
            if "remarks" in last:
                return Rehearsal(dict(last["fractions"]), last["findings"], last["remarks"])
            if "key" not in last or last["key"] in stopped:
                break
            stopped[last["key"]] = (
                f"was still running after {seconds:g} seconds. Is there an endless loop?"
                if time.time() - last["began"] >= seconds
                else "crashed or ended Python"
            )
    failed = dict.fromkeys(copy.alignment.outline.subjects, 0.0)
    return Rehearsal(failed, [], ["Python stopped unexpectedly, so nothing could be checked."])


def _in_new_process(
    name: str, notebook: str, log: str, seconds: float, stopped: dict[str, str], limit: float
) -> None:
    from labkit.notebook.shell import make_shell

    stream = Path(log).open("a", encoding="utf-8", buffering=1)  # noqa: SIM115
    slow: list[str] = []

    def tell(**event: Any) -> None:
        print(json.dumps(event), file=stream)

    @contextmanager
    def watch(key: str, doing: str) -> Iterator[None]:
        began = time.time()
        tell(key=key, began=began)
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
        yield
        faulthandler.cancel_dump_traceback_later()
        if time.time() - began > limit and doing.startswith("running"):
            slow.append(f"Marking stops a cell after {limit:g} seconds: {doing} took longer.")

    folder = StudentFolder(Path.cwd(), [Path.cwd() / name], list(outlines().values()))
    (copy,) = folder.copies(notebook)
    outline = copy.alignment.outline
    sys.path += [str(Path(name).resolve().parent), str(Path.cwd())]
    os.chdir(Path(name).parent)
    workspace = Workspace(make_shell(str(Path(log).parent)).user_ns)
    run = DryRun(copy.alignment, workspace, watch, stopped)
    reused = [outlines()[other] for other in outline.reuses if other in outlines()]
    run.follow(plan(copy.alignment, {name for other in reused for name in other.by_function}))
    texts = "\n".join(finding.text for finding in run.findings.values())
    errors = {placed: error for placed, error in run.errors.items() if error not in texts}
    tell(
        fractions=[(test, finding.fraction) for test, finding in run.findings.items()],
        findings=[(f.name, f.state, f.text) for _, f in sorted(run.findings.items())],
        remarks=[*(f"In {label(p.cell.source)}: {error}" for p, error in errors.items()), *slow],
    )
    os._exit(0)  # a thread that the notebook left running would keep this process alive


if __name__ == "__main__":
    _in_new_process(*json.loads(sys.argv[1]))
