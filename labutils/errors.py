"""The one error type for what a user can mend."""


class LabError(Exception):
    """Names a cause and its cure; the command line shows it without a traceback."""
