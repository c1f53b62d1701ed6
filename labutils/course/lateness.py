"""How late each student was, and what that costs."""

from collections.abc import Collection
from datetime import datetime, timedelta

from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from labutils.assignment import Assignment
from labutils.course.deadline import DAY, Deadline, Late, Terms, daily_penalty, days_for
from labutils.course.version_1_lateness import late_in_version_1
from labutils.errors import LabError
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.lms_identity import LmsIdentity, read_identity
from labutils.grading.store.saved_result import read_saved
from labutils.lms.systems import SYSTEMS
from labutils.times import parse_time

CHOOSE = (
    "late in Canvas, which may have a late policy of its own: in nbgrader_config.py, set "
    'c.Deadline.canvas_late_work to "canvas" or "reglab", whichever is to charge for it'
)
DRAFT = (
    "a draft in Moodle, never submitted: to count it, set c.Deadline.accept_drafts to True or to a "
    "list of student ids"
)


class Lateness:
    """`stored_due` is the due date set in formgrader; `roster` holds nbgrader's student ids."""

    def __init__(
        self, assignment: Assignment, stored_due: datetime | None, roster: Collection[str]
    ) -> None:
        self._assignment, self._roster, config = assignment, roster, assignment.config
        try:
            self._deadline = Deadline(config=config)
            step = AssignLatePenalties(config=config)
            step.assignment_id = assignment.name
            self._penalties = step.plugin_class(parent=step)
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

    def require_valid(self) -> None:
        """Raise LabError if the settings are good only for marks that version 1 gave."""
        if self._error:
            raise LabError(self._error)

    def of(self, student: str, identity: LmsIdentity, rows: SubmissionRows, version: int) -> Late:
        """`version` is that of the saved result: what graded this work."""
        if version == 1:
            course = self._deadline, self._assignment.name, self._due_time
            return late_in_version_1(*course, student, identity, rows)
        if self._error:
            return Late(problem=self._error)
        ids, drafts = (student, identity.lms_id), self._deadline.accept_drafts
        if identity.draft and drafts is not True and set(map(str, drafts or ())).isdisjoint(ids):
            return Late(problem=DRAFT)
        seconds, rate = self._seconds(ids, identity, rows), self._terms.penalty_per_day
        if seconds == 0:
            return Late()
        system, charger = SYSTEMS[identity.system], self._deadline.canvas_late_work
        if system.has_late_policy and charger == "canvas":
            return Late(note="late: any penalty is left to Canvas")
        if not self.penalty(student, 100, Late(365 * DAY, penalty_per_day=rate)):
            return Late(seconds or 0, "late, but no penalty is set" if identity.late else "")
        if system.has_late_policy and not charger:
            return Late(problem=CHOOSE)
        if seconds is None:
            cure = "give the days under days_late in nbgrader_config.py"
            if system.times_need:
                return Late(problem=f"{system.title}'s {system.times_need}, or {cure}")
            return Late(problem=f"late, but the download does not say by how much: {cure}")
        return Late(seconds, penalty_per_day=rate)

    def penalty(self, student: str, score: float, late: Late) -> float:
        """Return what one notebook's score loses."""
        if not late.seconds:
            return 0
        if type(self._penalties) is Deadline and self._penalties.penalty_method == "none":
            penalty = daily_penalty(score, late)
        else:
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
        return None if identity.late or (self._due and SYSTEMS[identity.system].times_need) else 0
