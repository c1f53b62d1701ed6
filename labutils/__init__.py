"""The instructor's package: the reference functions, and `mark` for hidden tests."""

from labutils.exercises.marking import mark as mark
from labutils.reference import *  # noqa: F403
