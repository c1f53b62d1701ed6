"""Packing the feedback pages for the LMS that the work came from."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import replacing, write_whole, zip_into
from labutils.lms.groups import share_out
from labutils.lms.matching import Directory
from labutils.lms.people import Person
from labutils.lms.system import System, Undeliverable
from labutils.lms.systems import SYSTEMS
from labutils.reports.feedback import PAGE
from labutils.reports.student_grade import Status, StudentGrade


@dataclass
class Returned:
    """Who has a page in the output, and (who, why) for everyone else who handed in."""

    system: System
    students: list[str] = field(default_factory=list)
    held_back: list[tuple[str, str]] = field(default_factory=list)


def pack_feedback(
    assignment: Assignment,
    grades: list[StudentGrade],
    output: Path,
    people: list[Person],
    *,
    unfinished: bool = False,
    no_groups: bool = False,
) -> Returned:
    """Write the pages to `output`. `no_groups` vouches that every id is a person's."""
    counts = Counter(g.identity.system for g in grades if g.status is not Status.MISSING)
    if not counts:
        raise LabError("There is no feedback to return. Run `reglab collect` and `reglab grade`.")
    name = max(counts, key=lambda name: (bool(SYSTEMS[name].feedback_upload), counts[name]))
    system, pages = SYSTEMS[name], {}
    must_check = system.ids_may_be_groups and not no_groups
    if must_check and not people:
        raise LabError(
            f"{system.title}'s download does not say whether a folder is a student's or a group's, "
            "and a group's page would go to a stranger. Add --groups with the grading worksheet, "
            "or --no-groups if everyone handed in alone."
        )
    result, directory = Returned(system), Directory(people)
    for grade in share_out(people, grades):
        student, identity = grade.student_id, grade.identity
        page = assignment.feedback(identity.shared_from or student) / PAGE
        if grade.status is Status.MISSING:
            continue
        try:
            # A member whose group is in doubt has no page, whatever folder has their name.
            if not (identity.shared_from or assignment.submitted(student).is_dir()):
                raise Undeliverable(grade.note)
            if grade.status is not Status.GRADED and not unfinished:
                raise Undeliverable(f"{grade.status}; --unfinished sends the page as it stands")
            if not page.is_file():
                raise Undeliverable(f"has only nbgrader's own pages; send {page.parent} yourself")
            if system.feedback_upload and identity.system != name:
                raise Undeliverable(f"did not hand in through {system.title}; send {page} yourself")
            if must_check and identity.lms_id and directory.find(identity).only is None:
                raise Undeliverable("is not a participant or a group in the worksheet")
            pages[system.feedback_name(student, identity)] = page
            result.students.append(student)
        except Undeliverable as why:
            result.held_back.append((student, str(why)))
    if pages:
        _write(output, pages, system)
    return result


def _write(output: Path, pages: dict[str, Path], system: System) -> None:
    files = ((name, system.feedback_file(name, page.read_bytes())) for name, page in pages.items())
    if output.suffix.lower() == ".zip":
        with replacing(output) as archive:
            zip_into(archive, files)
    elif system.feedback_upload:
        raise LabError(f"The LMS takes a zip. Give --output {output.with_suffix('.zip').name}.")
    elif output.is_file() or any(path.name not in pages for path in output.glob("*")):
        raise LabError(f"{output} already holds other things. Give --output a new folder.")
    else:
        for name, data in files:
            write_whole(output / name, data)
