"""The student's kit: self-checks, plots, explorers and data. It holds no answer."""

from labkit.earlier import reuse
from labkit.selfcheck import check, needs, progress

__all__ = ["check", "needs", "progress", "reuse"]
