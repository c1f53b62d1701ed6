"""How late each student was, and what that costs."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from labutils.assignment import Assignment
from labutils.course.deadline import Deadline
from labutils.errors import LabError
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.lms_identity import LmsIdentity, read_identity


@dataclass(frozen=True)
class Late:
    """With a `problem`, the penalty cannot be known, and the student needs attention."""

    seconds: float = 0
    note: str = ""
    problem: str = ""


class Lateness:
    """`stored_due` is the due date set in formgrader; `roster` holds nbgrader's student ids."""

    def __init__(
        self, assignment: Assignment, stored_due: datetime | None, roster: Collection[str]
    ) -> None:
        self._assignment, self._roster, config = assignment, roster, assignment.config
        try:
            self._deadline = Deadline(config=config)
            self._penalties = AssignLatePenalties(config=config).plugin_class(config=config)
        except TraitError as error:
            raise LabError(f"nbgrader_config.py has an error: {error}") from None
        self._due = self._deadline.due_time() or stored_due

    def of(self, student: str, identity: LmsIdentity, rows: SubmissionRows, version: int) -> Late:
        """`version` is that of the saved result: what graded this work."""
        extension = self._deadline.extension(student, identity.lms_id) or rows.submission.extension
        if rows.submission.timestamp and self._due:
            late = rows.submission.timestamp - self._due - (extension or timedelta())
            return Late(max(0, late.total_seconds()))
        if identity.late and not extension:
            return Late(1, "the LMS says that it was late, but not by how much: counted as one day")
        return Late()

    def penalty(self, student: str, score: float, late: Late) -> float:
        """Return what one notebook's score loses."""
        if not late.seconds:
            return 0
        penalty = self._penalties.late_submission_penalty(student, score, late.seconds) or 0
        return min(max(penalty, 0), score)

    def warnings(self) -> list[str]:
        """Name the extensions that match nobody: a slip would cost marks."""
        unknown = set(map(str, self._deadline.extensions)) - set(self._roster)
        for student in self._assignment.submitters() if unknown else ():
            unknown -= {student, read_identity(self._assignment, student).lms_id}
        return [f"Check c.Deadline.extensions: there is no student {x}." for x in sorted(unknown)]
