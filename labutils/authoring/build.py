"""From source/ to release/, solutions/, notes/ and the students' zip."""

import json
from pathlib import Path

from labutils.assignment import Assignment
from labutils.authoring import notes
from labutils.authoring import solutions as solved
from labutils.authoring.release import StudentFiles, publish, student_files
from labutils.files import CACHE, Files, mirror
from labutils.grading.grader import Grader
from labutils.grading.master import Master


def build(assignment: Assignment, solutions: bool = True) -> StudentFiles:
    """Nothing is written unless the model answers get full marks, and nothing would leak."""
    release = student_files(assignment)
    # Only the instructor's own code is run, so this works where nothing can be confined.
    with Grader(assignment, trust=True, jobs=1) as grader:
        grader.verify()
        grader.register()
    if solutions:
        files = (
            grader.spec.files | release.beside | release.notebooks | _solved(grader.spec.earlier)
        )
        cache = assignment.root / CACHE / "solutions" / assignment.name
        executed = solved.executed(release.masters, files, cache)
        mirror(assignment.solutions, executed)
        mirror(assignment.notes, notes.pages(release.masters, executed))
    publish(assignment, release)
    return release


def drifted(assignment: Assignment, release: StudentFiles) -> list[Path]:
    """Return the generated notebooks that no longer match source/, their outputs apart."""
    fresh = {assignment.release / name: data for name, data in release.notebooks.items()}
    fresh |= {assignment.solutions / name: data for name, data in _solved(release.masters).items()}
    present = {p for f in (assignment.release, assignment.solutions) for p in f.glob("*.ipynb")}
    return sorted(
        path
        for path in present | fresh.keys()
        if path not in present & fresh.keys() or _cells(path.read_bytes()) != _cells(fresh[path])
    )


def _solved(masters: list[Master]) -> Files:
    return {master.filename: json.dumps(solved.unexecuted(master)).encode() for master in masters}


def _cells(notebook: bytes) -> list[object]:
    try:
        cells = json.loads(notebook)["cells"]
        return [
            (c["cell_type"], "".join(c["source"]), c["metadata"].get("nbgrader")) for c in cells
        ]
    except (ValueError, KeyError, TypeError):
        return []
