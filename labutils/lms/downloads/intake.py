"""Turning one attempt's entries in a download into files to store."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePosixPath

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import TIMESTAMP
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms.downloads.attempts import Attempt
from labutils.lms.downloads.entries import DAMAGE, Entry
from labutils.lms.downloads.litter import given_data, is_notebook
from labutils.lms.downloads.names import placed
from labutils.lms.downloads.result import Collected, grouped
from labutils.lms.downloads.unpack import File, Unpacked
from labutils.lms.system import Listing
from labutils.lms.systems import lms_claims
from labutils.times import LONGEST_TIMESTAMP, format_timestamp, parse_timestamp

MOST_COPIES = 4


class Intake:
    """Reads students' files, and lists in `result` those that will not be placed."""

    def __init__(self, assignment: Assignment, result: Collected) -> None:
        self._result = result
        self._data_files = given_data(assignment)
        self._timestamps = {(TIMESTAMP,), (assignment.name, TIMESTAMP)}
        self._zone = assignment.config.Exchange.get("timezone", "UTC")

    def take(
        self, student: str, identity: LmsIdentity, entries: list[Entry], time: datetime | None
    ) -> Attempt:
        stamp = format_timestamp(time) if time else None
        if identity.system != "folder":
            identity = replace(identity, packed=max((e.packed for e in entries), default=""))
        elif own := next((e for e in entries if e.parts in self._timestamps), None):
            entries = [entry for entry in entries if entry is not own]
            stamp = self._read_stamp(own)
        unpacked = Unpacked(self._data_files)
        unpacked.add(entries)
        if identity.system == "folder" and _is_class(unpacked.files):
            reason = "looks like several students' work: if it is, collect it on its own"
            unpacked.unplaced.append((identity.name, reason))
            unpacked.files = []
        unplaced = grouped(unpacked.unplaced)
        self._result.left_out += unpacked.left_out
        self._result.unplaced += unplaced
        notes = tuple(f"{entry} {reason}." for entry, reason in unplaced)
        return Attempt(student, replace(identity, notes=notes), placed(unpacked.files), stamp)

    def _read_stamp(self, entry: Entry) -> bytes:
        """A time that cannot be read is kept as it is, so that the work is not taken for prompt."""
        data = b"unreadable"
        with suppress(*DAMAGE):
            if not entry.refusal and entry.size <= LONGEST_TIMESTAMP:
                data = entry.read()
        try:
            return format_timestamp(parse_timestamp(data, entry.label, self._zone))
        except LabError as error:
            self._result.notes.append(f"{error} Until then, the student needs attention.")
            return data


def _is_class(files: list[File]) -> bool:
    """Tell whether a folder or zip is an LMS's or a section's, which one mark would not do for."""
    claims = lms_claims(Listing({name for file in files for name in file.parts})).values()
    names = {claim.identity.name or claim.identity.lms_id for claim in claims}
    ids = {claim.identity.lms_id for claim in claims}
    if min(len(names), len(ids)) > 1 or len(ids) > MOST_COPIES:
        return True
    # A student's backups, however many, lie below a notebook that is not one.
    notebooks = [PurePosixPath(*file.parts) for file in files if is_notebook(file.parts)]
    homes = {path.parent for path in notebooks}
    copies = Counter(path.name for path in notebooks if homes.isdisjoint(path.parent.parents))
    return max(copies.values(), default=0) > MOST_COPIES
