"""From source/ to release/, solutions/, notes/ and the students' zip."""

import json
from pathlib import Path

from labutils.assignment import Assignment
from labutils.authoring import notes
from labutils.authoring import solutions as solved
from labutils.authoring.release import StudentFiles, publish, student_files
from labutils.files import CACHE, Files, write_all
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
        write_all(assignment.solutions, executed)
        write_all(assignment.notes, notes.pages(release.masters, executed))
        # An instructor may keep files in both folders. The cache tells which a build put there.
        for kept in cache.glob("*.json"):
            if f"{kept.stem}.ipynb" not in executed:
                (assignment.solutions / f"{kept.stem}.ipynb").unlink(missing_ok=True)
                (assignment.notes / f"{kept.stem}.html").unlink(missing_ok=True)
                kept.unlink()
    publish(assignment, release)
    return release


def drifted(assignment: Assignment, release: StudentFiles) -> list[Path]:
    """Return the generated notebooks that no longer match source/, their outputs apart."""
    fresh = {assignment.release / name: data for name, data in release.notebooks.items()}
    fresh |= {assignment.solutions / name: data for name, data in _solved(release.masters).items()}
    present = {*assignment.release.glob("*.ipynb"), *filter(Path.is_file, fresh)}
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
