"""Collecting an LMS download, or a folder of students' work, into submitted/."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.lms import roster
from labutils.lms.downloads import limits
from labutils.lms.downloads.attempts import store
from labutils.lms.downloads.carrying import Carrier
from labutils.lms.downloads.entries import open_download
from labutils.lms.downloads.intake import Intake
from labutils.lms.downloads.layouts import HandIn, sort_out
from labutils.lms.downloads.register import Register
from labutils.lms.downloads.result import Collected, grouped
from labutils.lms.downloads.timing import ZONE_CURE, Clock, with_worksheet
from labutils.lms.people import name_key
from labutils.lms.sheets.sheet import Sheet, Wanted
from labutils.lms.systems import SYSTEMS, recognise


def collect(
    assignment: Assignment,
    path: Path,
    progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    times: Path | None = None,
    zone: str | None = None,
    groups: Path | None = None,
) -> Collected:
    """Place each student's files.

    `times` is Moodle's grading worksheet, `zone` the zone of the LMS's times, `groups` a roster.
    """
    _check_apart(assignment, path)
    result = Collected()
    clock, worksheet = Clock(zone, result.notes), _worksheet(times) if times else None
    people = roster.combined(
        roster.stored(assignment),
        [student.person for student in worksheet.students] if worksheet else [],
        roster.read(groups) if groups else [],
    )
    group_keys = {name_key(person.group) for person in people} - {""}
    register = Register(assignment, group_keys)
    with open_download(path) as entries:
        hand_ins = sort_out(entries, register.folder_names(), group_keys, result)
        if worksheet and (absent := with_worksheet(hand_ins, worksheet, clock)):
            result.notes.append(f"{worksheet.table.name} has no time for {', '.join(absent)}.")
        if not zone and any(any(hand_in.attempts) for hand_in in hand_ins):
            result.notes.append(f"To charge for lateness, the times need a zone. {ZONE_CURE}")
        _check_size(path, sum(map(_stated_size, hand_ins)))
        roster.store(assignment, people)
        students = register.ids_for([hand_in.identity for hand_in in hand_ins])
        intake, carrier, size = Intake(assignment, result), Carrier(assignment), 0
        for student, hand_in in zip(students, hand_ins, strict=True):
            is_new, is_changed = not assignment.submitted(student).is_dir(), False
            clocks = sorted(hand_in.attempts, key=lambda when: when or datetime.min)
            for when in clocks:
                identity, time = (
                    replace(hand_in.identity, clock=when),
                    clock.handed_in(student, when),
                )
                attempt = intake.take(student, identity, hand_in.attempts[when], time)
                size += sum(map(len, attempt.files.values()))
                _check_size(path, size)
                try:
                    is_changed |= store(assignment, attempt, carrier, result, when == clocks[-1])
                except OSError as error:
                    raise LabError(f"Cannot store {student}'s work: {error}.") from error
            outcome = result.new if is_new else result.updated if is_changed else result.unchanged
            outcome.append(student)
            result.students.append(student)
            progress(len(result.students), len(students))
    result.left_out = grouped(result.left_out)
    return result


def _worksheet(path: Path) -> Sheet:
    system, table, header = recognise(path)
    if not SYSTEMS[system].sheet_has_times:
        raise LabError(f"{path.name} holds no times: --times takes Moodle's grading worksheet.")
    return SYSTEMS[system].read_sheet(table, header, Wanted(""))


def _check_apart(assignment: Assignment, path: Path) -> None:
    submitted = (assignment.root / assignment.coursedir.submitted_directory).resolve()
    if path.is_dir() and submitted.is_relative_to(path.resolve()):
        raise LabError(f"{path} holds the folder that work is collected into. Give the download.")


def _stated_size(hand_in: HandIn) -> int:
    # One student's oversized file is refused on its own, and must not count against the class.
    sizes = (sum(entry.size for entry in entries) for entries in hand_in.attempts.values())
    return sum(min(size, limits.STUDENT_BYTES) for size in sizes)


def _check_size(path: Path, size: int) -> None:
    if size > limits.DOWNLOAD_BYTES:
        raise LabError(
            f"{path.name} unpacks to over {limits.DOWNLOAD_BYTES / limits.MB:,g} MB. "
            "Collect it in parts."
        )
