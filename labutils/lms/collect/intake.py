"""Turning one student's entries in a download into an attempt."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

from labutils.assignment import Assignment
from labutils.lms.collect.attempts import Attempt
from labutils.lms.collect.competing import Notebooks
from labutils.lms.collect.entries import DAMAGE, Entry
from labutils.lms.collect.layouts import Submission, lms_name
from labutils.lms.collect.litter import TIMESTAMP, is_notebook
from labutils.lms.collect.names import placed
from labutils.lms.collect.result import Collected, grouped
from labutils.lms.collect.times import parse_stamp
from labutils.lms.collect.unpack import File, Unpacked

MOST_COPIES = 4


class Intake:
    """Reads students' files, and lists in `result` those that will not be placed."""

    def __init__(self, assignment: Assignment, notebooks: Notebooks, result: Collected) -> None:
        self._notebooks, self._result = notebooks, result
        self._data_files = frozenset(file.name for file in (assignment.root / "data").glob("*"))
        self._timestamps = {(TIMESTAMP,), (assignment.name, TIMESTAMP)}

    def take(self, student: str, submission: Submission, time: datetime | None) -> Attempt:
        identity, unpacked = submission.identity, Unpacked(self._data_files)
        for attachment, entries in sorted(submission.uploads.items(), reverse=True):
            if identity.system != "folder":
                identity = replace(
                    identity, packed=max(identity.packed, *(e.packed for e in entries))
                )
            elif own := next((e for e in entries if e.parts in self._timestamps), None):
                entries = [entry for entry in entries if entry is not own]
                time = self._read_time(own)
            unpacked.add(entries, attachment)

        files = unpacked.files
        if identity.system == "folder" and _is_class(files):
            reason = "looks like several students' work: if it is, collect it on its own"
            unpacked.unplaced.append((identity.name, reason))
            files = []
        for older in self._notebooks.superseded(files):
            unpacked.left_out.append((older.label, "a newer upload of this notebook replaces it"))
            files.remove(older)
        unplaced = grouped(unpacked.unplaced)
        self._result.left_out += unpacked.left_out
        self._result.unplaced += unplaced
        identity = replace(
            identity, notes=tuple(f"{entry} {reason}." for entry, reason in unplaced)
        )
        return Attempt(student, identity, placed(files), time)

    def _read_time(self, entry: Entry) -> datetime | None:
        try:
            time = None if entry.refusal or entry.size > 100 else parse_stamp(entry.read())
        except DAMAGE:
            time = None
        if time is None:
            self._result.notes.append(f"{entry.label} holds no valid time, and was ignored.")
        return time


def _is_class(files: list[File]) -> bool:
    """Tell whether a folder or zip is an LMS's or a section's, which one mark would not do for."""
    matches = [match for file in files for name in file.parts if (match := lms_name(name))]
    names, ids = ({match[group] for match in matches} for group in ("name", "id"))
    copies = Counter(file.parts[-1] for file in files if is_notebook(file.parts))
    return min(len(names), len(ids)) > 1 or max([len(ids), *copies.values()]) > MOST_COPIES
