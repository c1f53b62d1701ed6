"""What students get: the notebooks without answers, the kit, the data and a guide."""

import logging
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells

import labkit
from labkit.checking import cases
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.exercises.definition import Exercise
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.files import STARTER, Files, write_whole
from labutils.grading.master import Master, fingerprint
from labutils.grading.reading import list_files

OWN_EXERCISES = "course_exercises.py"
_REQUIREMENTS = b"jupyterlab>=4\nipywidgets>=7.7\nmatplotlib>=3.8\nnumpy>=1.26\nscipy>=1.11\n"


def student_notebooks(assignment: Assignment) -> Files:
    """Return what `nbgrader generate_assignment` makes, without touching the course."""
    log = logging.getLogger("reglab.release")
    with tempfile.TemporaryDirectory() as scratch:
        coursedir = CourseDirectory(
            config=assignment.config, assignment_id=assignment.name, release_directory=scratch
        )
        converter = GenerateAssignment(
            coursedir, config=assignment.config.copy(), log=log, no_database=True
        )
        converter.preprocessors = [
            step for step in converter.preprocessors if step is not SaveCells
        ]
        converter.post_convert_hook = lambda **_: None
        try:
            converter.start()
        except NbGraderException as error:
            raise LabError("nbgrader could not make the students' notebooks.") from error
        return files_in(replace(assignment, coursedir=coursedir).release)


def kit(assignment: Assignment, masters: list[Master]) -> Files:
    """Return everything that lies beside the notebooks."""
    exercises = EXERCISES | {exercise.name: exercise for exercise in _own_exercises(assignment)}
    taught = [name for master in masters for name in master.by_function if name in exercises]
    try:
        public = cases.dumps([exercises[name].public_key() for name in taught])
    except ValueError as error:
        raise LabError(str(error)) from error
    return {
        **files_in(Path(labkit.__path__[0]), "labkit/"),
        f"labkit/{cases.FILENAME}": public.encode(),
        **files_in(assignment.root / "data", "data/"),
        "README.md": (STARTER / "docs" / "student-guide.md").read_bytes(),
        "requirements.txt": _REQUIREMENTS,
    }


def remember_release(assignment: Assignment, masters: list[Master]) -> None:
    """Note the released cells, so that after an edit their old texts do not pass for work."""
    cells = {fingerprint(cell.released) for master in masters for cell in master.cells}
    lines = sorted(cells | assignment.earlier_cells())
    write_whole(assignment.history, "".join(f"{line}\n" for line in lines))


def files_in(folder: Path, prefix: str = "") -> Files:
    return {prefix + p.relative_to(folder).as_posix(): p.read_bytes() for p in list_files(folder)}


def _own_exercises(assignment: Assignment) -> list[Exercise]:
    path = assignment.root / OWN_EXERCISES
    try:
        names = runpy.run_path(str(path)) if path.is_file() else {}
    except Exception as error:
        raise LabError(f"{OWN_EXERCISES} has an error: {error!r}") from error
    return [value for value in names.values() if isinstance(value, Exercise)]
