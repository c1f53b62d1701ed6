"""Each assignment's due date, extensions and late penalty: c.Deadline in nbgrader_config.py."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from nbgrader.plugins import LateSubmissionPlugin
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from traitlets import Bool, CaselessStrEnum, Dict, Float, List, Unicode, Union

from labutils.errors import LabError

DAY = 24 * 60 * 60
# The assignment that the settings outside c.Deadline.assignments belong to.
LAB = "regression"
_Days = dict[str, Annotated[float, Field(ge=0, le=10_000)]]


class Terms(BaseModel):
    """One assignment's settings. Students are named by student id or by LMS id."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    due: str = ""
    extensions: _Days = {}
    penalty_per_day: float = Field(0, ge=0, le=1)
    days_late: _Days = {}


@dataclass(frozen=True)
class Late:
    """With a `problem`, the penalty cannot be known, and the student needs attention."""

    seconds: float = 0
    note: str = ""
    problem: str = ""
    penalty_per_day: float = 0


def daily_penalty(score: float, late: Late) -> float:
    return score * min(1, late.penalty_per_day * math.ceil(late.seconds / DAY))


def days_for(days: dict[str, float], *ids: str) -> timedelta | None:
    """Return the days given under any of a student's ids."""
    return next((timedelta(days=days[name]) for name in ids if name in days), None)


class Deadline(LateSubmissionPlugin):
    due = Unicode("", help="The due time with its zone: 2027-03-01 17:00 +00:00").tag(config=True)
    extensions = Dict(Float(min=0), help="Extra days, by student id").tag(config=True)
    penalty_per_day = Float(0, min=0, max=1, help="The share lost each day").tag(config=True)
    days_late = Dict(Float(min=0), help="Days late, where the LMS gives no time").tag(config=True)
    assignments = Dict(help="Those four settings, for each assignment by name").tag(config=True)
    canvas_late_work = CaselessStrEnum(
        ("canvas", "reglab"), None, allow_none=True, help="Who charges for late work from Canvas"
    ).tag(config=True)
    accept_drafts = Union(
        [Bool(), List()], default_value=False, help="Moodle drafts that count: all, or by id"
    ).tag(config=True)

    def check(self, assignments: Collection[str]) -> None:
        """Raise LabError for a setting that would otherwise do nothing."""
        settings = sorted(self.trait_names(config=True))
        if unknown := sorted(set(self.config.get("Deadline", ())) - set(settings)):
            raise LabError(f"There is no c.Deadline.{unknown[0]}. Use {', '.join(settings)}.")
        for name in self.assignments:
            if name not in assignments:
                raise LabError(
                    f"c.Deadline.assignments names {name!r}, but the assignments are "
                    f"{', '.join(assignments)}."
                )
            self.terms(name)
        if (outer := self.outer_settings()) and LAB not in assignments:
            raise LabError(
                f"c.Deadline.{next(iter(outer))} is for an assignment called {LAB}, and this "
                "course has none. In nbgrader_config.py, write instead:\n"
                f"  c.Deadline.assignments = {{{min(assignments)!r}: {outer!r}}}"
            )
        if twice := sorted(outer.keys() & self.assignments.get(LAB, {})):
            raise LabError(
                f"c.Deadline.{twice[0]} is also set in c.Deadline.assignments[{LAB!r}]. Keep one."
            )

    def outer_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Terms.model_fields if getattr(self, name)}

    def terms(self, assignment: str, with_outer: bool = False) -> Terms:
        own, where = self.assignments.get(assignment, {}), f"c.Deadline.assignments[{assignment!r}]"
        keys = ", ".join(Terms.model_fields)
        if not isinstance(own, dict):
            raise LabError(f"{where} must be a dict, with any of the keys {keys}.")
        try:
            return Terms.model_validate(
                (self.outer_settings() if with_outer or assignment == LAB else {}) | own
            )
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"use {keys}" if first["type"] == "extra_forbidden" else first["msg"].lower()
            raise LabError(f"{where} has an error in {first['loc'][0]!r}: {cause}.") from None

    def late_submission_penalty(
        self, student_id: str, score: float, total_seconds_late: float
    ) -> float | None:
        if self.penalty_method != "none":
            return super().late_submission_penalty(student_id, score, total_seconds_late)
        rate = self.terms(getattr(self.parent, "assignment_id", LAB)).penalty_per_day
        return daily_penalty(score, Late(total_seconds_late, penalty_per_day=rate))
