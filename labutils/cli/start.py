"""`reglab start`."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from labutils.cli.console import say, short
from labutils.cli.options import AssignmentName
from labutils.files import STARTER, write_all


def command(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("my-lab"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
    assignment: AssignmentName = None,
) -> None:
    """Open JupyterLab on a student's working copy. Work already there is never overwritten."""
    from labutils.authoring.release import student_files
    from labutils.course.folder import CONFIG, open_course

    opened = open_course(Path.cwd() if Path(CONFIG).is_file() else STARTER, assignment)
    release = student_files(opened)
    files = release.notebooks | release.beside
    # The kit is nobody's work, and half of an old one would not run.
    fresh = [name for name in files if name.startswith("labkit/") or not (folder / name).exists()]
    write_all(folder, {name: files[name] for name in fresh})
    say(f"Your working copy is in {short(folder)}.")
    if launch:
        first = min(release.notebooks)
        jupyter = [sys.executable, "-m", "jupyterlab", "--allow-root", first]
        sys.exit(subprocess.call(jupyter, cwd=folder))
