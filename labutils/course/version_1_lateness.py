"""Lateness as version 1 counted it, so that its marks stand until they are graded again.

It had one deadline for a whole course, read by dateutil, and guessed a day where it had no time.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import dateutil.parser

from labutils.course.deadline import Deadline, Late, Terms, days_for
from labutils.grading.store.gradebook_rows import SubmissionRows
from labutils.grading.store.lms_identity import LmsIdentity


def late_in_version_1(
    deadline: Deadline,
    assignment: str,
    due_time: Callable[[Terms], datetime | None],
    student: str,
    identity: LmsIdentity,
    rows: SubmissionRows,
) -> Late:
    terms = deadline.terms(assignment, with_outer=True)
    due, submission, rate = None, rows.submission, terms.penalty_per_day
    with suppress(ValueError, OverflowError):
        if terms.due == deadline.due and (old := dateutil.parser.parse(terms.due)).tzinfo:
            due = old.astimezone(UTC).replace(tzinfo=None)
    due = due or due_time(terms)
    extension = days_for(terms.extensions, student, identity.lms_id) or submission.extension
    if submission.timestamp and due:
        late = submission.timestamp - due - (extension or timedelta())
        return Late(max(0, late.total_seconds()), penalty_per_day=rate)
    if identity.late and not extension:
        note = "the LMS says that it was late, but not by how much: counted as one day"
        return Late(1, note, penalty_per_day=rate)
    return Late()
