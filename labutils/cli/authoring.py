"""The commands that prepare the lab, and what they tell the instructor."""

import subprocess
import sys
from pathlib import Path

from labutils.cli.console import progress, say, short
from labutils.course import build as building
from labutils.course import folder
from labutils.course.release import kit, student_notebooks
from labutils.errors import LabError
from labutils.files import write_all
from labutils.grading.assignment import Assignment
from labutils.grading.master import read_masters


def build(assignment: Assignment, solutions: bool = True) -> None:
    with assignment.lock(), progress("Building"):
        archive = building.build(assignment, solutions)
    say(f"The model answers earn every automatic point. Give students {short(archive)}.")


def check_build(assignment: Assignment) -> None:
    if paths := building.drifted(assignment):
        names = ", ".join(map(short, paths))
        raise LabError(f"These do not match source/: {names}. Run `reglab build`.")
    say("release/ and solutions/ match source/.")


def start(working_copy: Path, launch: bool) -> None:
    here = Path.cwd()
    assignment = folder.open_course(here if (here / folder.CONFIG).is_file() else folder.STARTER)
    masters = read_masters(assignment.source, assignment.config)
    files = student_notebooks(assignment) | kit(assignment, masters)
    write_all(
        working_copy, {n: data for n, data in files.items() if not (working_copy / n).exists()}
    )
    say(f"Your working copy is in {short(working_copy)}.")
    if launch:
        first = min(name for name in files if name.endswith(".ipynb"))
        command = [sys.executable, "-m", "jupyterlab", "--allow-root", first]
        sys.exit(subprocess.call(command, cwd=working_copy))
