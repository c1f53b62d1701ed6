"""The small class that `reglab demo` grades."""

import shutil
from pathlib import Path

from labutils.assignment import Assignment
from labutils.course.folder import init_course, open_course
from labutils.grading.master_reader import read_masters
from labutils.sample import mangling
from labutils.sample.downloads import Upload
from labutils.sample.students import as_files, sample

_SIGN = ".made-by-reglab-demo"
_LATE_WORK = """
c.Deadline.assignments = {"regression": {"penalty_per_day": 0.1, "days_late": {"109": 1}}}
c.Deadline.canvas_late_work = "reglab"
"""
# Name, chance of a mistake, chance of a blank, and how the files arrive.
_CLASS: tuple[tuple[str, float, float, mangling.Saving], ...] = (
    ("Sample Strong", 0.0, 0.0, as_files),
    ("Sample Good", 0.15, 0.0, as_files),
    ("Sample Weak", 0.45, 0.2, as_files),
    ("Sample Blank", 0.0, 1.0, as_files),
    ("Sample Renamed", 0.1, 0.0, mangling.renamed),
    ("Sample Stripped", 0.2, 0.1, mangling.metadata_stripped),
    ("Sample Crashing", 0.2, 0.0, mangling.with_a_crashing_cell),
    ("Sample Truncated", 0.0, 0.0, mangling.truncated),
    ("Sample Tardy", 0.1, 0.0, as_files),
    ("Sample Absent", 0.0, 0.0, lambda _: {}),
)


def demo_course(folder: Path) -> Assignment:
    """Make a course in `folder`, replacing an earlier demonstration and nothing else."""
    if (folder / _SIGN).is_file():
        shutil.rmtree(folder)
    init_course(folder)
    (folder / _SIGN).touch()
    with (folder / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(_LATE_WORK)
    return open_course(folder)


def uploads(assignment: Assignment) -> list[Upload]:
    masters = read_masters(assignment.source, assignment.config)
    return [
        Upload(
            name,
            str(101 + seed),
            save(sample(name, seed, slips, skips).notebooks(masters)),
            late=name.endswith("Tardy"),
        )
        for seed, (name, slips, skips, save) in enumerate(_CLASS)
    ]
