"""From source/ to release/, solutions/ and the students' zip."""

import io
import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from labutils.assignment import Assignment
from labutils.authoring import solutions as solved
from labutils.authoring.release import files_in, kit, remember_release, student_notebooks
from labutils.files import Files, write_all, write_whole
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters


def build(assignment: Assignment, solutions: bool = True) -> Path:
    """Return the path of the zip. Nothing is written unless the model answers get full marks."""
    with Grader(assignment, jobs=1) as grader:
        grader.verify()
    beside = kit(assignment, grader.masters)
    files = student_notebooks(assignment) | beside
    if solutions:
        _mirror(assignment.solutions, solved.executed(grader.masters, beside))
    remember_release(assignment, grader.masters)
    _mirror(assignment.release, files)
    archive = assignment.release.with_name(f"{assignment.name}.zip")
    write_whole(archive, _zipped(assignment.name, files))
    return archive


def drifted(assignment: Assignment) -> list[Path]:
    """Return the generated notebooks that no longer match source/, their outputs apart."""
    masters = read_masters(assignment.source, assignment.config)
    fresh = {
        assignment.release / name: data for name, data in student_notebooks(assignment).items()
    }
    wanted = {path: _cells(data) for path, data in fresh.items() if path.suffix == ".ipynb"}
    for master in masters:
        notebook = json.dumps(solved.unexecuted(master)).encode()
        wanted[assignment.solutions / f"{master.name}.ipynb"] = _cells(notebook)
    present = {p for f in (assignment.release, assignment.solutions) for p in f.glob("*.ipynb")}
    return sorted(
        path
        for path in present | wanted.keys()
        if path not in present or _cells(path.read_bytes()) != wanted.get(path)
    )


def _cells(notebook: bytes) -> list[object]:
    try:
        cells = json.loads(notebook)["cells"]
        return [
            (c["cell_type"], "".join(c["source"]), c["metadata"].get("nbgrader")) for c in cells
        ]
    except (ValueError, KeyError, TypeError):
        return []


def _mirror(folder: Path, files: Files) -> None:
    write_all(folder, files)
    stale = files_in(folder).keys() | files_in(folder / "labkit", "labkit/").keys()
    for name in stale - files.keys():
        (folder / name).unlink()


def _zipped(top: str, files: Files) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name in sorted(files):
            # With no dates in it, the same source always gives the same zip.
            entry = ZipInfo(f"{top}/{name}")
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, files[name], ZIP_DEFLATED)
    return content.getvalue()
