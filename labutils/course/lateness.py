"""How late each student was, and what that costs."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import dateutil.parser
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from labutils.assignment import Assignment
from labutils.course.deadline import DAY, Deadline, Terms, days_for
from labutils.errors import LabError
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.lms_identity import LmsIdentity, read_identity
from labutils.grading.store.saved_result import read_saved
from labutils.times import parse_time

CHOOSE = (
    "late in Canvas, which may have a late policy of its own: in nbgrader_config.py, set "
    'c.Deadline.canvas_late_work to "canvas" or "reglab", whichever is to charge for it'
)
DRAFT = (
    "a draft in Moodle, never submitted: to count it, set c.Deadline.accept_drafts to True or to a "
    "list of student ids"
)
NO_TIME = {
    "moodle": "Moodle's download has no times: collect again with --times and --zone",
    "blackboard": "Blackboard's times have no zone: collect again with --zone",
    "brightspace": "Brightspace's times have no zone: collect again with --zone",
}


@dataclass(frozen=True)
class Late:
    """With a `problem`, the penalty cannot be known, and the student needs attention."""

    seconds: float = 0
    note: str = ""
    problem: str = ""
    penalty_per_day: float = 0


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
        self._stored_due = self._due = stored_due
        self._terms, self._error = self._deadline.terms(assignment.name), ""
        try:
            self._deadline.check([assignment.name, *(a.name for a in assignment.siblings())])
            self._due = self._due_time(self._terms)
        except LabError as error:
            # Version 1 let such settings pass, and its marks stand until they are graded again.
            saved = (read_saved(assignment, student) for student in assignment.submitters())
            if not any(result and result.version == 1 for result in saved):
                raise
            self._error = str(error)

    def of(self, student: str, identity: LmsIdentity, rows: SubmissionRows, version: int) -> Late:
        """`version` is that of the saved result: what graded this work."""
        if version == 1:
            return self._as_version_1(student, identity, rows)
        if self._error:
            return Late(problem=self._error)
        ids, drafts = (student, identity.lms_id), self._deadline.accept_drafts
        if identity.draft and drafts is not True and set(map(str, drafts or ())).isdisjoint(ids):
            return Late(problem=DRAFT)
        seconds, rate = self._seconds(ids, identity, rows), self._terms.penalty_per_day
        if seconds == 0:
            return Late()
        from_canvas, charger = identity.system == "canvas", self._deadline.canvas_late_work
        if from_canvas and charger == "canvas":
            return Late(note="late: any penalty is left to Canvas")
        if not self.penalty(student, 100, Late(365 * DAY, penalty_per_day=rate)):
            return Late(seconds or 0, "late, but no penalty is set" if identity.late else "")
        if from_canvas and not charger:
            return Late(problem=CHOOSE)
        if seconds is None:
            cure = "give the days under days_late in nbgrader_config.py"
            cause = NO_TIME.get(identity.system, "late, but the download does not say by how much")
            return Late(problem=f"{cause}{', or' if identity.system in NO_TIME else ':'} {cure}")
        return Late(seconds, penalty_per_day=rate)

    def penalty(self, student: str, score: float, late: Late) -> float:
        """Return what one notebook's score loses."""
        if not late.seconds:
            return 0
        if isinstance(self._penalties, Deadline):
            self._penalties.rate = late.penalty_per_day
        penalty = self._penalties.late_submission_penalty(student, score, late.seconds) or 0
        return min(max(penalty, 0), score)

    def warnings(self) -> list[str]:
        """Name the settings that do nothing: a slip would cost marks."""
        terms, submitters = self._terms, self._assignment.submitters()
        identities = []
        if terms.extensions or terms.days_late or (terms.penalty_per_day and not self._due):
            identities = [read_identity(self._assignment, student) for student in submitters]
        known = {*self._roster, *submitters, *(identity.lms_id for identity in identities)}
        found = [
            f"Check c.Deadline's {setting} for {self._assignment.name}: there is no student {name}."
            for setting in ("extensions", "days_late")
            for name in sorted(getattr(terms, setting).keys() - known)
        ]
        if self._error:
            found.append(f"Before you grade again: {self._error}")
        elif terms.penalty_per_day and not self._due and any(i.clock for i in identities):
            found.append(f"{self._assignment.name} has a late penalty but no due date.")
        return found

    def _due_time(self, terms: Terms) -> datetime | None:
        where = f"The due date of {self._assignment.name} in nbgrader_config.py"
        return parse_time(terms.due, where) if terms.due else self._stored_due

    def _seconds(
        self, ids: tuple[str, ...], identity: LmsIdentity, rows: SubmissionRows
    ) -> float | None:
        """Return how late the work was, or None if it may have been and there is no telling."""
        submission = rows.submission
        extension = days_for(self._terms.extensions, *ids) or submission.extension or timedelta()
        if (stated := days_for(self._terms.days_late, *ids)) is not None:
            return max(0, (stated - extension).total_seconds())
        if submission.timestamp and self._due:
            due = max(self._due + extension, identity.due or datetime.min)
            return max(0, (submission.timestamp - due).total_seconds())
        return None if identity.late or (self._due and identity.system in NO_TIME) else 0

    def _as_version_1(self, student: str, identity: LmsIdentity, rows: SubmissionRows) -> Late:
        """Version 1 had one deadline for a whole course, read by dateutil, and guessed a day."""
        terms = self._deadline.terms(self._assignment.name, with_outer=True)
        due, submission, rate = None, rows.submission, terms.penalty_per_day
        with suppress(ValueError, OverflowError):
            if terms.due == self._deadline.due and (old := dateutil.parser.parse(terms.due)).tzinfo:
                due = old.astimezone(UTC).replace(tzinfo=None)
        due = due or self._due_time(terms)
        extension = days_for(terms.extensions, student, identity.lms_id) or submission.extension
        if submission.timestamp and due:
            late = submission.timestamp - due - (extension or timedelta())
            return Late(max(0, late.total_seconds()), penalty_per_day=rate)
        if identity.late and not extension:
            note = "the LMS says that it was late, but not by how much: counted as one day"
            return Late(1, note, penalty_per_day=rate)
        return Late()
