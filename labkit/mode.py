"""Who is running the notebook, where it is not a student at the keyboard."""

import os

VARIABLE = "LABKIT_MODE"
GRADING = "grading"
STILL = "still"


def grading() -> bool:
    """Whether the grader is running: nobody will see a self-check or an explorer."""
    return os.environ.get(VARIABLE) == GRADING


def still() -> bool:
    """Whether the output will be read without a kernel, so that sliders could not work."""
    return os.environ.get(VARIABLE) == STILL


def validating() -> bool:
    """Whether `nbgrader validate` is running: it counts only an exception as a failure."""
    return os.environ.get("NBGRADER_EXECUTION") == "validate"
