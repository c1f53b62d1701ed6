"""What each LMS's module provides."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.sheets.sheet import Marks, Sheet, Wanted
from labutils.lms.sheets.table import Row, Table

NEEDS_ZONE = "times have no zone: collect again with --zone"


@dataclass(frozen=True)
class Claim:
    """Whose a name in a download is. `file` is what the student called it, if it is a file."""

    identity: LmsIdentity
    file: str = ""
    # When the attempt was handed in, as the name has it: in no stated zone.
    when: str = ""
    is_receipt: bool = False


@dataclass(frozen=True)
class Listing:
    """The names at the top of a download, a way to read one, and the keys of known groups."""

    names: Collection[str]
    read: Callable[[str], bytes] = lambda name: b""
    groups: Collection[str] = ()


class Undeliverable(Exception):
    """Says why a system has no address for a student's feedback."""


class System:
    """By default a system has no grade file, and its feedback is files named by student."""

    title = "a folder"
    # Whether an id in a download may be a group's, numbered apart from people's.
    ids_may_be_groups = False
    # Whether a student has the same id in every assignment.
    ids_last = True
    # Whether the system's import skips a mark above the maximum.
    refuses_extra_credit = False
    # Whether the system may itself charge for lateness, on the marks that it imports.
    has_late_policy = False
    # If the system knows when work came: what to say of a download that lacks the times.
    times_need = ""
    # Whether its grade file has those times, and whether that file's headings are translated.
    sheet_has_times = sheet_is_translated = False
    # Whether its import takes the first line for the headings.
    header_must_be_first = False
    # Where the zip of feedback goes, if the system takes one.
    feedback_upload = ""

    def claims(self, listing: Listing) -> dict[str, Claim]:
        """Say whose each name is, leaving out those that this system did not make."""
        raise NotImplementedError

    def find_header(self, table: Table) -> Row | None:
        """Return the header row, if this is the system's grade file."""
        return None

    def read_sheet(self, table: Table, header: Row, wanted: Wanted) -> Sheet:
        raise NotImplementedError

    def write_sheet(self, sheet: Sheet, marks: Marks) -> bytes:
        """Return the file to upload."""
        raise NotImplementedError

    def feedback_name(self, student: str, identity: LmsIdentity) -> str:
        """Return the name that takes a student's page to them."""
        return f"{student}.html"

    def feedback_file(self, name: str, page: bytes) -> bytes:
        """Return the page as the kind of file that its name says."""
        return page
