"""Filling in the instructor's own grade file, ready to upload."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from labutils.errors import LabError
from labutils.files import write_whole
from labutils.grading.results import State
from labutils.lms import roster
from labutils.lms.groups import share_out
from labutils.lms.matching import Directory
from labutils.lms.people import Person
from labutils.lms.sheets.numbers import number, scaled
from labutils.lms.sheets.sheet import Marks, StudentRow, Wanted
from labutils.lms.systems import SYSTEMS, recognise
from labutils.reports.student_grade import Status, StudentGrade, points


@dataclass
class Filled:
    """What was written. `blank` holds (who, why); `unmatched`, graded students with no row."""

    column: str
    filled: int = 0
    blank: list[tuple[str, str]] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fill(
    path: Path,
    output: Path,
    grades: list[StudentGrade],
    wanted: Wanted,
    *,
    people: list[Person] | None = None,
    out_of: float | None = None,
) -> Filled:
    """Write to `output` the graded students' marks, in the form of the grade file at `path`.

    `people` is the roster of groups; `out_of` is the total that scores are scaled from.
    """
    name, table, header = recognise(path)
    if output.exists() and output.samefile(path):
        raise LabError(f"{path.name} is the input. Give --output another name.")
    system = SYSTEMS[name]
    sheet = system.read_sheet(table, header, wanted)
    listed = [student.person for student in sheet.students]
    if out_of is None:
        _check_all_was_set(grades)
    elif out_of <= 0:
        raise LabError("--out-of must be more than 0.")
    people = people or []
    if any(grade.identity.system == name for grade in grades):
        people = roster.combined(listed, people)
    result = Filled(header[sheet.column])
    claims = _claims(Directory(listed, name), share_out(people, grades), result)
    if result.unmatched and not any(g.score is not None for c in claims.values() for g, _ in c):
        raise LabError(
            f"No row of {path.name} belongs to a student here, such as {result.unmatched[0]}. "
            "Check that it is this assignment's file, and that it has the students' names. Collect "
            "groups' work again with --groups, and anonymous work once the names are shown."
        )
    marks: Marks = []
    changed, capped = [], []
    for place, student in enumerate(sheet.students):
        old, label = student.row[sheet.column], student.person.label
        grade, why = _grade_for(student, claims[place])
        if grade is None or grade.score is None:
            kept = "" if number(old) is None else f"; the sheet's old mark, {old}, is still there"
            result.blank.append((label, why + kept))
            continue
        mark = scaled(grade.score, out_of or grade.max_score, student.maximum)
        if system.refuses_extra_credit and not 0 <= mark <= student.maximum:
            capped.append(f"{label} had {mark}")
            mark = min(max(mark, Decimal(0)), student.maximum)
        marks.append((student, mark))
        if number(old) not in (None, mark):
            changed.append(f"{label} from {old} to {mark}")
    result.filled = len(marks)
    if changed:
        result.notes.append(f"Marks that the sheet already held changed: {'; '.join(changed)}.")
    if capped:
        result.notes.append(
            f"{system.title} skips a mark outside 0 to the maximum, so the nearer of those was "
            f"written: {'; '.join(capped)}."
        )
    if system.header_must_be_first and header.line > 1:
        result.notes.append(f"Delete what is above line {header.line} before you upload the file.")
    try:
        write_whole(output, system.write_sheet(sheet, marks))
    except OSError as error:
        raise LabError(f"Cannot write {output}: {error.strerror}.") from error
    return result


def _claims(
    directory: Directory, grades: list[StudentGrade], result: Filled
) -> dict[int, list[tuple[StudentGrade, bool]]]:
    """Return, for each row, the grades that may be its own, and whether each surely is."""
    claims = defaultdict(list)
    for grade in grades:
        found = directory.find(grade.identity, grade.student_id)
        for place in found.possible:
            claims[place].append((grade, found.only is not None))
        if grade.status is Status.GRADED and not found.possible:
            result.unmatched.append(grade.student_id)
    return claims


def _grade_for(
    student: StudentRow, claims: list[tuple[StudentGrade, bool]]
) -> tuple[StudentGrade | None, str]:
    """Return the grade to write in a row, or why there is none."""
    # A name on the roster with no work is no rival to a submission.
    rivals = [(grade, is_sure) for grade, is_sure in claims if grade.status is not Status.MISSING]
    sure = [grade for grade, is_sure in rivals if is_sure]
    if student.barred:
        return None, student.barred
    if not rivals:
        return None, ": ".join(["missing", *(grade.note for grade, _ in claims[:1] if grade.note)])
    if len(sure) != 1:
        return None, f"ambiguous: could be {' or '.join(grade.student_id for grade, _ in rivals)}"
    (grade,) = sure
    if grade.status is Status.NEEDS_ATTENTION:
        return None, ": ".join(filter(None, ["needs attention", grade.note]))
    if grade.status is not Status.GRADED:
        return None, "unmarked"
    if student.is_draft and not grade.identity.draft:
        return None, "a draft that was never submitted: collect again with --times"
    return grade, ""


def _check_all_was_set(grades: list[StudentGrade]) -> None:
    """A notebook that nobody touched was probably never set, and would scale every mark down."""
    lines = [line for grade in grades if grade.score is not None for line in grade.lines]
    touched = {x.item.notebook for x in lines if x.score or x.item.state is not State.BLANK}
    worth = {line.item.key: line.item for line in lines if line.item.points}
    untouched = sorted({item.notebook for item in worth.values()} - touched)
    if touched and untouched:
        whole = sum(item.points for item in worth.values())
        part = sum(item.points for item in worth.values() if item.notebook in touched)
        raise LabError(
            f"Nobody handed in any work on {' or '.join(untouched)}, so the best possible mark is "
            f"{points(part)} of {points(whole)}. If only the rest was set, add --out-of "
            f"{points(part)}; to count what is missing as 0, add --out-of {points(whole)}."
        )
