"""When work was handed in: from the names in a download, or from Moodle's grading worksheet.

A zip's own times are no use. Systems stamp entries when they pack the download, or at best with a
file's upload time, and in no stated zone.
"""

from dataclasses import replace
from datetime import datetime

from labutils.errors import LabError
from labutils.grading.store.lms_identity import LmsIdentity
from labutils.lms import moodle
from labutils.lms.downloads.layouts import HandIn
from labutils.lms.matching import Directory
from labutils.lms.sheets.sheet import Sheet, StudentRow
from labutils.times import find_zone, in_utc, parse_clock

ZONE_CURE = (
    "Give the one in the LMS profile of whoever made the download, such as --zone Europe/London."
)
_CURE = "Set your Moodle language to English, download the worksheet again and do not re-save it."


class Clock:
    """Turns the LMS's times into UTC. In an hour that happened twice, the student is favoured."""

    def __init__(self, zone: str | None, notes: list[str]) -> None:
        self.zone, self._notes = find_zone(zone) if zone else None, notes
        if zone and not self.zone:
            raise LabError(f'"{zone}" is not a time zone. {ZONE_CURE}')

    def handed_in(self, student: str, clock: datetime | None) -> datetime | None:
        if not clock or not self.zone:
            return None
        first, *others = in_utc(clock, self.zone)
        if others:
            self._notes.append(f"{student}: {clock} is as the clocks changed; took the earlier.")
        return first


def with_worksheet(hand_ins: list[HandIn], sheet: Sheet, clock: Clock) -> list[str]:
    """Give each hand-in its time, extension and draft status. Return those who have no time."""
    if any(hand_in.identity.system != "moodle" for hand_in in hand_ins):
        raise LabError("--times is for a Moodle download, and this is not one.")
    if not (zone := clock.zone):
        raise LabError(f"Moodle's times name no zone. {ZONE_CURE}")
    directory, absent = Directory([student.person for student in sheet.students]), []

    def read(student: StudentRow, text: str) -> datetime:
        return parse_clock(text, f"{sheet.table.name}, line {student.row.line}", _CURE)

    for hand_in in hand_ins:
        rows = [sheet.students[n] for n in _rows_of(hand_in.identity, directory)]
        dates = [(row, moodle.dates(sheet, row)) for row in rows]
        times = [read(row, found.submitted) for row, found in dates if found.submitted]
        # A group has as long as any of its members.
        due = [in_utc(read(row, text), zone)[-1] for row, found in dates for text in found.due]
        if not times:
            absent.append(f"{hand_in.identity.name} ({hand_in.identity.lms_id})")
            continue
        is_draft = any(row.is_draft for row in rows)
        hand_in.identity = replace(hand_in.identity, due=max(due, default=None), draft=is_draft)
        hand_in.attempts = {max(times): hand_in.attempts[None]}
    if len(absent) == len(hand_ins):
        raise LabError(f"{sheet.table.name} has no time for anyone here. Is it this assignment's?")
    return absent


def _rows_of(identity: LmsIdentity, directory: Directory) -> list[int]:
    if group := directory.group_named(identity):
        return directory.members(group)
    found = directory.find(identity)
    return [] if found.only is None else [found.only]
