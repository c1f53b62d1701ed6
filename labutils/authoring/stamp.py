"""Knowing that a build would change nothing, without loading what a build needs."""

import json
from collections.abc import Iterator
from pathlib import Path

from labutils.assignment import Assignment
from labutils.files import CACHE, GUIDE, digest, files_in, installed_digest, write_whole

Remarks = dict[str, list[tuple[str, str]]]


def remarks_if_unchanged(assignment: Assignment) -> Remarks | None:
    """Return what the last build said, if all that went into it and came out is as it was."""
    try:
        stamp = json.loads(_path(assignment).read_bytes())
    except (OSError, ValueError):
        return None
    is_same = stamp["inputs"] == inputs(assignment) and stamp["outputs"] == _outputs(assignment)
    return stamp["remarks"] if is_same else None


def write_stamp(assignment: Assignment, built_from: str, remarks: Remarks) -> None:
    stamp = {"inputs": built_from, "outputs": _outputs(assignment), "remarks": remarks}
    write_whole(_path(assignment), json.dumps(stamp))


def inputs(assignment: Assignment) -> str:
    root = assignment.root
    names = [assignment.coursedir.source_directory, str(GUIDE), *assignment.course_inputs()]
    # Tests may import any of the course's modules.
    modules = [*root.glob("*.py"), *(path.parent for path in root.glob("*/*.py"))]
    paths = sorted({*modules, *(root / name for name in names)})
    return digest([installed_digest(), repr(assignment.config), *_contents(paths)])


def _outputs(assignment: Assignment) -> str:
    made = [assignment.release, assignment.archive, assignment.solutions, assignment.notes]
    return digest([str((assignment.root / "gradebook.db").exists()), *_contents(made)])


def _contents(paths: list[Path]) -> Iterator[str | bytes]:
    for path in paths:
        files = {path.name: path.read_bytes()} if path.is_file() else files_in(path)
        yield from (piece for item in files.items() for piece in item)


def _path(assignment: Assignment) -> Path:
    return assignment.root / CACHE / f"built-{assignment.name}.json"
