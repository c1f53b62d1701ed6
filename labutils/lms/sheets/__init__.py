"""Filling in the instructor's own Canvas gradebook or Moodle grading worksheet."""

from dataclasses import dataclass, field
from pathlib import Path

from labutils.errors import LabError
from labutils.files import write_whole
from labutils.lms.sheets.matching import Matches, match
from labutils.lms.sheets.numbers import number, scaled
from labutils.lms.sheets.reading import recognise
from labutils.lms.sheets.sheet import Person, Sheet
from labutils.reports.student_grade import Status, StudentGrade

WHY_BLANK = {Status.MISSING: "missing", Status.NEEDS_MARKING: "unmarked"}


@dataclass
class Filled:
    """What was written. `blank` holds (who, why); `unmatched`, graded students with no row."""

    column: str
    filled: int = 0
    blank: list[tuple[str, str]] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fill(
    sheet: Path,
    output: Path,
    grades: list[StudentGrade],
    assignment_name: str,
    column: str | None = None,
) -> Filled:
    """Copy `sheet` to `output` with the graded students' marks in it, and nothing else changed."""
    system, table, header = recognise(sheet)
    if output.exists() and output.samefile(sheet):
        raise LabError(f"{sheet.name} is the input. Give --output another name.")
    book: Sheet = system.read(table, header, assignment_name, column)
    matches = match(book, grades)
    result = Filled(header[book.column])
    result.unmatched = [s.student_id for s in matches.rowless if s.status == Status.GRADED]
    if result.unmatched and not matches.possible:
        raise LabError(
            f"No row of {sheet.name} belongs to a student here, such as {result.unmatched[0]}. "
            "Check that it is this assignment's sheet. Work downloaded anonymously from Canvas "
            "must be collected again once the names are shown."
        )
    marks, changed = [], []
    for person in book.people:
        old, grade = person.row[book.column], matches.certain.get(person.row.line)
        if person.barred:
            result.blank.append((person.label, person.barred))
        elif grade and grade.status == Status.GRADED and grade.score is not None:
            mark = scaled(grade.score, grade.max_score, person.maximum, book.mark)
            marks.append((person.row, mark))
            if old and number(old) != number(mark):
                changed.append(f"{person.label} from {old} to {mark}")
        else:
            # Emptying the cell would make Canvas delete a mark that may have been given by hand.
            kept = f"; the sheet's old mark, {old}, is still there" if old else ""
            result.blank.append((person.label, _why_blank(person, matches) + kept))
    result.filled = len(marks)
    if changed:
        result.notes.append(f"Marks that the sheet already held changed: {'; '.join(changed)}.")
    if header.line > 1:
        result.notes.append(f"Delete what is above line {header.line} before you upload the file.")
    try:
        write_whole(output, table.replaced(book.column, marks))
    except OSError as error:
        raise LabError(f"Cannot write {output}: {error.strerror}.") from error
    return result


def _why_blank(person: Person, matches: Matches) -> str:
    if grade := matches.certain.get(person.row.line):
        return WHY_BLANK.get(grade.status, "needs attention")
    if rivals := matches.possible.get(person.row.line):
        return f"ambiguous: could be {' or '.join(rival.student_id for rival in rivals)}"
    return "missing"
