"""What an assignment that uses labkit needs beside its notebooks."""

import runpy
import zlib
from importlib import metadata
from pathlib import Path

import labkit
from labkit import location
from labkit.checking import cases
from labkit.notebook import release
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.exercises.definition import Exercise
from labutils.exercises.kept_signatures import keep_signatures, recall_signatures
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.files import GUIDE, STARTER, Files, files_in
from labutils.grading.given_files import given_so_far
from labutils.grading.master import Master
from labutils.grading.spec_reader import read_limits

OWN_EXERCISES = "course_exercises.py"
# An older Pillow works, but on Linux takes three times as long to compress an explorer's frame.
_INTERFACE = ("jupyterlab>=4", "ipywidgets>=7.7", "pillow>=13.1")
# An answer can pass with one version of these and fail with the next.
_PINNED = ("matplotlib", "numpy", "scipy")


def kit(assignment: Assignment, masters: dict[str, list[Master]]) -> Files:
    """`masters` is by assignment: a later week's kit stands alone, so it has the earlier too."""
    added = {exercise.name: exercise for exercise in _own_exercises(assignment)}
    exercises = EXERCISES | added
    recall_signatures(assignment.root)
    libraries = {name: metadata.version(name) for name in _PINNED}
    requirements = [*_INTERFACE, *(f"{name}=={version}" for name, version in libraries.items())]
    limits = read_limits(assignment)
    files = files_in(Path(labkit.__path__[0]), "labkit/")
    for (name, own), given in zip(masters.items(), given_so_far(assignment, masters), strict=True):
        taught = [function for m in own for function in m.by_function if function in exercises]
        try:
            keys = [exercises[function].public_key() for function in taught]
        except ValueError as error:
            raise LabError(str(error)) from error
        keep_signatures(assignment.root, name, (key for key in keys if key.name not in added))
        fixed = [n for n in given.released if n not in given.editable and not n.endswith(".ipynb")]
        checksums, editable = {n: zlib.crc32(given.released[n]) for n in fixed}, given.editable
        described = release.Release(
            name, [*own], checksums, limits.cell_seconds, limits.notebook_mb, libraries, editable
        )
        files[f"labkit/{location.RELEASED}/{name}{cases.ENDING}"] = cases.dumps(keys).encode()
        files[f"labkit/{location.RELEASED}/{name}{release.ENDING}"] = described.dumps().encode()
    return files | {
        "README.md": guide_of(assignment).read_bytes(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
    }


def guide_of(assignment: Assignment) -> Path:
    """A README.md beside the masters replaces it, if that is released. Version 1 had no guide."""
    return next(path for path in (assignment.root / GUIDE, STARTER / GUIDE) if path.is_file())


def _own_exercises(assignment: Assignment) -> list[Exercise]:
    path = assignment.root / OWN_EXERCISES
    try:
        names = runpy.run_path(str(path)) if path.is_file() else {}
    except Exception as error:
        raise LabError(f"{OWN_EXERCISES} has an error: {error!r}") from error
    return [value for value in names.values() if isinstance(value, Exercise)]
