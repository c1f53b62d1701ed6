"""Where the kit finds what was released with it."""

import sys
from pathlib import Path

from labkit import mode

RELEASED = "released"
_OWN = Path(__file__).with_name(RELEASED)


def is_students() -> bool:
    """Whether this is a kit built for students, rather than the instructor's installed one."""
    return _OWN.is_dir()


def course_folder() -> Path | None:
    """Return the course, if an instructor has opened one of its masters."""
    above = [] if is_students() or mode.grading() else Path.cwd().parents
    return next((path for path in above if (path / "nbgrader_config.py").is_file()), None)


def released_files(pattern: str) -> list[Path]:
    """A master has no kit beside it, so it uses those of the course's last build."""
    course = course_folder()
    found = course.glob(f"*/*/labkit/{RELEASED}/{pattern}") if course else _OWN.glob(pattern)
    return sorted(found, key=lambda path: (path.name, path.stat().st_mtime))


def offer_course_modules() -> None:
    """Let a master's tests import course_exercises.py, as they do in the grader."""
    if (course := course_folder()) and str(course) not in sys.path:
        sys.path.append(str(course))
