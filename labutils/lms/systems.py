"""The systems that `reglab` knows, and telling which of them a file came from."""

from pathlib import Path

from labutils.errors import LabError
from labutils.lms.blackboard import Blackboard
from labutils.lms.brightspace import Brightspace
from labutils.lms.canvas import Canvas
from labutils.lms.folder import Folder
from labutils.lms.moodle import Moodle
from labutils.lms.sheets.table import Row, Table, readings
from labutils.lms.system import Claim, Listing, System

_LMSES: dict[str, System] = {
    "blackboard": Blackboard(),
    "brightspace": Brightspace(),
    "moodle": Moodle(),
    "canvas": Canvas(),
}
SYSTEMS = _LMSES | {"folder": Folder()}


def lms_claims(listing: Listing) -> dict[str, Claim]:
    """Read the names as the LMS that made most of them. Canvas's are the least distinctive."""
    return max((lms.claims(listing) for lms in _LMSES.values()), key=len)


def recognise(path: Path) -> tuple[str, Table, Row]:
    """Return the system whose grade file this is, the file's table, and its header row."""
    cause = "it has none of their headings"
    for table in readings(path):
        # A translated file is known only by its shape, so that comes last.
        for name in sorted(SYSTEMS, key=lambda name: SYSTEMS[name].sheet_is_translated):
            header = SYSTEMS[name].find_header(table)
            if header is None:
                continue
            if not table.damage:
                return name, table, header
            cause = table.damage
    raise LabError(
        f"{path.name} cannot be read as a grade file from Canvas, Moodle, Blackboard or "
        f"Brightspace: {cause}. Export it from the LMS again."
    )
