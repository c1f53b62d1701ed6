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
    from labutils.authoring.release import kit, student_notebooks
    from labutils.course.folder import CONFIG, open_course
    from labutils.grading.master_reader import read_masters

    opened = open_course(Path.cwd() if Path(CONFIG).is_file() else STARTER, assignment)
    masters = read_masters(opened.source, opened.config)
    files = student_notebooks(opened) | kit(opened, masters)
    write_all(folder, {n: data for n, data in files.items() if not (folder / n).exists()})
    say(f"Your working copy is in {short(folder)}.")
    if launch:
        first = min(name for name in files if name.endswith(".ipynb"))
        jupyter = [sys.executable, "-m", "jupyterlab", "--allow-root", first]
        sys.exit(subprocess.call(jupyter, cwd=folder))
