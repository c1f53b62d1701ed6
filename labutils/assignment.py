"""Where one assignment's files and marks live in an nbgrader course."""

from __future__ import annotations

import glob
import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from labutils.errors import LabError

if TYPE_CHECKING:  # slow to import, and `reglab --help` needs none of them
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config import Config

_ANY = "\0"
# The revision of nbgrader's tables that grading/store writes to directly.
_SCHEMA = "e43177bfe90b"


@dataclass(frozen=True)
class Assignment:
    """An assignment, with the course's folders and configuration."""

    coursedir: CourseDirectory
    name: str
    # Not the course directory's own: under nbgrader's commands, that predates nbgrader_config.py.
    config: Config

    @property
    def root(self) -> Path:
        return Path(self.coursedir.root)

    @property
    def source(self) -> Path:
        return self._folder(self.coursedir.source_directory)

    @property
    def release(self) -> Path:
        return self._folder(self.coursedir.release_directory)

    @property
    def archive(self) -> Path:
        return self.release.with_name(f"{self.name}.zip")

    @property
    def history(self) -> Path:
        return self.release.with_name(f"{self.name}.history")

    @property
    def first_questions(self) -> Path:
        return self.history.with_suffix(".questions")

    @property
    def solutions(self) -> Path:
        return self._folder(self.coursedir.solution_directory)

    @property
    def notes(self) -> Path:
        return self._folder("notes")

    def submitted(self, student: str) -> Path:
        return self._folder(self.coursedir.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._folder(self.coursedir.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self._folder(self.coursedir.feedback_directory, student)

    def siblings(self) -> list[Assignment]:
        """Return the course's other assignments."""
        return [a for a in assignments_in(self.coursedir, self.config) if a.name != self.name]

    def own_file(self, name: str) -> Path:
        """Return a path in the course folder, with this assignment's name if there are others."""
        path = self.root / name
        return path.with_stem(f"{path.stem}-{self.name}") if self.siblings() else path

    def course_inputs(self) -> list[str]:
        """Return what the masters may read outside source/, from the course folder; not modules."""
        names = ["data", self.config.InstantiateTests.get("autotest_filename", "autotests.yml")]
        names += [self.config.IncludeHeaderFooter.get(part) for part in ("header", "footer")]
        return list(filter(None, names))

    def submitters(self) -> list[str]:
        """Return the ids of the students who have a folder in submitted/."""
        return _names_in(self.submitted(_ANY))

    def gradebook(self) -> Gradebook:
        from nbgrader.api import Gradebook
        from sqlalchemy import text

        # nbgrader runs `alembic` to make a gradebook, and the environment may not be activated.
        scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
        if scripts not in path.split(os.pathsep):
            os.environ["PATH"] = scripts + os.pathsep + path
        gradebook = Gradebook(self.coursedir.db_url, self.coursedir.course_id or "default_course")
        revision = gradebook.db.scalar(text("SELECT version_num FROM alembic_version"))
        if revision != _SCHEMA:
            gradebook.close()
            raise LabError(
                f"The gradebook has schema {revision}, and reglab knows only {_SCHEMA}. If it is "
                "from an older nbgrader, back it up and run `nbgrader db upgrade`."
            )
        return gradebook

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands out of the course. The system frees the lock if this one dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".reglab.lock", timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise LabError(
                f"Another command is already running in {self.root}. "
                "Wait for it to finish, then run this one again."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def _folder(self, step: str, student: str = ".") -> Path:
        return Path(self.coursedir.format_path(step, student, self.name))


def assignments_in(coursedir: CourseDirectory, config: Config) -> list[Assignment]:
    """Return the assignments that have a notebook in source/, by name."""
    names = _names_in(Assignment(coursedir, _ANY, config).source)
    found = [Assignment(coursedir, name, config) for name in names]
    return [assignment for assignment in found if any(assignment.source.glob("*.ipynb"))]


def _names_in(pattern: Path) -> list[str]:
    """Return the names that give a folder when put in the pattern's one gap."""
    before, after = str(pattern).split(_ANY)
    folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(f.removeprefix(before).removesuffix(after) for f in folders if Path(f).is_dir())
