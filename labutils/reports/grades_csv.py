"""grades.csv: one row for each student, one column for each exercise and question."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from labutils.files import write_whole
from labutils.grading.results import QuestionResult
from labutils.reports.student_grade import StudentGrade, points

_FIXED = ["student_id", "status", "auto_score", "score", "max_score", "late_penalty"]


def write_grades(path: Path, items: list[QuestionResult], grades: Iterable[StudentGrade]) -> None:
    taken = Counter([*_FIXED, "name", "note", *(item.name for item in items)])
    columns = [item.name if taken[item.name] == 1 else item.key for item in items]
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow([*_FIXED, *map(_as_text, columns), "name", "note"])
    for grade in grades:
        totals = [grade.auto_score, grade.score, grade.max_score]
        penalty = None if grade.score is None else grade.penalty
        scores = {line.item.key: line.score for line in grade.lines}
        rows.writerow(
            [
                _as_text(grade.student_id),
                grade.status,
                *map(points, [*totals, penalty, *(scores.get(item.key) for item in items)]),
                _as_text(grade.identity.name),
                _as_text(grade.note),
            ]
        )
    write_whole(path, text.getvalue())


def _as_text(value: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{value}" if value.lstrip()[:1] in tuple("=+-@") else value
