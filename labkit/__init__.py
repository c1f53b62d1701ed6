"""The student's kit: self-checks, plots, explorers and data. It holds no answer."""

from labkit import location
from labkit.checking.selfcheck import check, needs, progress
from labkit.reusing import reuse

__all__ = ["check", "needs", "progress", "reuse"]

location.offer_course_modules()
