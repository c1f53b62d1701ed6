"""Telling which system a file came from."""

from pathlib import Path
from types import ModuleType

from labutils.errors import LabError
from labutils.lms.sheets import canvas, moodle
from labutils.lms.sheets.table import Row, Table, readings


def recognise(path: Path) -> tuple[ModuleType, Table, Row]:
    """Return the module that reads this file, the file's table, and its header row."""
    cause = "it has neither Canvas's Student and ID columns nor Moodle's participants"
    for table in readings(path):
        for system in (canvas, moodle):
            header = system.find_header(table)
            if header is None:
                continue
            if not table.damage:
                return system, table, header
            cause = table.damage
    raise LabError(
        f"{path.name} cannot be read as a Canvas gradebook or a Moodle grading worksheet: {cause}. "
        "Export it from the LMS again."
    )
