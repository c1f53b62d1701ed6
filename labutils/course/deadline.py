"""The due date, extensions and late penalty, as nbgrader's late-submission plugin."""

import math
from datetime import datetime, timedelta

import dateutil.parser
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.utils import parse_utc
from traitlets import Dict, Float, Unicode

from labutils.errors import LabError

DAY = 24 * 60 * 60


class Deadline(LateSubmissionPlugin):
    due = Unicode("", help="The due time with its offset: 2027-03-01 17:00 +00:00").tag(config=True)
    extensions = Dict(Float(min=0), help="Extra days, by student id").tag(config=True)
    penalty_per_day = Float(0, min=0, max=1, help="The share lost each day").tag(config=True)

    def due_time(self) -> datetime | None:
        """Return the due time in UTC, as the gradebook keeps it."""
        if not self.due:
            return None
        try:
            # Only ISO's order of year, month and day is beyond doubt.
            datetime.fromisoformat(self.due[:10])
            moment = dateutil.parser.parse(self.due)
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is None:
            raise LabError(
                f"c.Deadline.due is {self.due!r}. Give the date, the time and the offset from "
                "UTC, like '2027-03-01 17:00 +00:00'."
            )
        return parse_utc(moment)

    def extension(self, *ids: str) -> timedelta | None:
        """Return the extension given under any of a student's ids."""
        granted = {str(name): days for name, days in self.extensions.items()}
        return next((timedelta(days=granted[name]) for name in ids if name in granted), None)

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if self.penalty_method != "none":
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        return score * min(1, self.penalty_per_day * math.ceil(total_seconds_late / DAY))
