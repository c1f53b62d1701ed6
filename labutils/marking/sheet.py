"""Marking away from the server: a spreadsheet to fill in, and a page of the answers to read."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader

from labutils.errors import LabError
from labutils.files import zipped
from labutils.grading.store.hand_marks import HandMark, MarkRow
from labutils.lms.sheets.table import Row, readings
from labutils.marking.question import AnswerGroup, Edit, Question, Share
from labutils.reports.markup import to_html
from labutils.reports.rubric import origins
from labutils.reports.student_grade import points

# A row's key holds its answer's version, and this much of the id of each student's mark.
_ID, _STUDENTS_TO_A_ROW = 12, 1000
_LINE = re.compile(r"line \d+ \(.*?\): (.*)", re.IGNORECASE | re.DOTALL)
_YES, _NO = {"x", "1", "y", "yes", "true", "✓", "✔"}, {"", "0", "n", "no", "false", "-"}


@dataclass(frozen=True)
class SheetOutcome:
    """`saved` counts students. Each problem is a row's number, its mark's id and the reason."""

    question: str
    saved: int
    problems: list[tuple[str, str, str]]


def take_sheet(question: Question, share: Share) -> bytes:
    """Return a zip with the answers that wait for a mark."""
    groups = [
        AnswerGroup(group.text, group.rows[start : start + _STUDENTS_TO_A_ROW])
        for group in question.groups(share)
        if group.mark.waiting
        for start in range(0, len(group.rows), _STUDENTS_TO_A_ROW)
    ]
    lines = [
        f"Line {number} ({points(line.points)}): {line.words}"
        for number, line in enumerate(question.rubric.lines, 1)
    ]
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["Number", "Answer", *lines, "Score", "Comment", "Key"])
    for number, group in enumerate(groups, 1):
        # A spreadsheet would run a cell that began with the student's own "=".
        answer = f"» {group.text[:2000]}"
        key = "_".join([f"k{group.version}", *(row.id[:_ID] for row in group.rows)])
        rows.writerow([number, answer, *[""] * (len(lines) + 2), key])
    folders = [PackageLoader("labutils.marking", "page"), PackageLoader("labutils.reports")]
    templates = Environment(loader=ChoiceLoader(folders), autoescape=True)
    page = templates.get_template("answers.html").render(
        rubric=question.rubric,
        answers=[question.view.answer(group.rows[0].student, group.text) for group in groups],
        to_html=to_html,
        points=points,
    )
    marks = text.getvalue().encode("utf-8-sig", "replace")
    return zipped({"marks.csv": marks, "answers.html": page.encode(errors="replace")})


class FilledSheet:
    """A sheet that has come back. Its rows and columns may be in any order."""

    def __init__(self, path: Path) -> None:
        header, self._rows = _table(path)
        self._names = [name.strip().lower() for name in header.cells]
        matches = (_LINE.fullmatch(name.strip()) for name in header.cells)
        self._lines = {column: found[1] for column, found in enumerate(matches) if found}

    def question_among(self, questions: Iterable[Question]) -> Question:
        members = {member for row in self._rows for member in self._key(row)[1]}
        for question in questions:
            if any(row.id[:_ID] in members for row in question.marks.read(question.key)):
                return question
        raise LabError("This sheet has no answers from this assignment.")

    def bring_in(self, question: Question, marker: str) -> SheetOutcome:
        """Save the rows that were filled in, except where something has changed meanwhile."""
        columns, problems = self._line_columns(question), []
        given: dict[MarkRow, HandMark] = {}
        with question.marks.transaction(question.key):
            known = {found.id[:_ID]: found for found in question.marks.read(question.key)}
            for row in self._rows:
                version, members = self._key(row)
                for whose in [known.get(member) for member in members] or [None]:
                    try:
                        if (edit := self._edit(row, columns, question)) == Edit():
                            continue
                        if not whose:
                            raise LabError("Its key matches no answer to this question.")
                        mark = question.checked(whose, version, edit, marker)
                        if given.setdefault(whose, mark) != mark:
                            raise LabError("An earlier row, which was saved, has the same key.")
                    except LabError as error:
                        number = self._cell(row, "number") or f"on line {row.line}"
                        problems.append((number, whose.id if whose else "", str(error)))
            question.marks.write(question.key, given, marker)
        return SheetOutcome(question.key, len(given), problems)

    def _line_columns(self, question: Question) -> list[int]:
        """Return the column of each of the scheme's lines, or none for a sheet of scores alone."""
        now = [line.words for line in question.rubric.lines]
        found = origins(list(self._lines.values()), now)
        ticks_under_retyped_headings = now and any(
            row[column].lower() in _YES
            for column, name in enumerate(self._names)
            for row in self._rows
            if name not in ("number", "score", "comment")
        )
        mismatched = None in found or len(self._lines) != len(now)
        if mismatched and (self._lines or ticks_under_retyped_headings):
            raise LabError(
                "The sheet's lines are not those of the mark scheme as it is now. Take a new "
                "sheet, and copy its headings over this one's, adding or removing columns to match."
            )
        return [list(self._lines)[position] for position in found if position is not None]

    def _key(self, row: Row) -> tuple[str, list[str]]:
        version, *members = self._cell(row, "key").removeprefix("k").split("_")
        return version, members

    def _edit(self, row: Row, columns: list[int], question: Question) -> Edit:
        score, comment = self._cell(row, "score") or None, self._cell(row, "comment") or None
        cells = [row[column].lower() for column in columns]
        if not any(cells):
            return Edit(score=score, comment=comment)
        ticks = []
        for position, (cell, line) in enumerate(zip(cells, question.rubric.lines, strict=True)):
            # Under a line that is worth more, 1 may be a tick or a part of its points.
            is_yes = cell in _YES and (cell != "1" or abs(line.points) <= 1)
            if is_yes or cell.replace(",", ".") == points(line.points):
                ticks.append(position)
            elif cell not in _NO:
                raise LabError(f'Line {position + 1} has "{cell[:20]}". Put x, or leave it empty.')
        if score and question.typed_score(score) != (total := question.rubric.score(ticks)):
            raise LabError(f"Its lines add up to {points(total)}, but its score is {score}.")
        return Edit(ticks=tuple(ticks), comment=comment)

    def _cell(self, row: Row, name: str) -> str:
        return row[self._names.index(name)] if name in self._names else ""


def _table(path: Path) -> tuple[Row, list[Row]]:
    cause = "it lacks the Score, Comment and Key columns of marks.csv"
    try:
        tables = list(readings(path))
    except LabError:
        raise LabError('The sheet cannot be read. Save marks.csv as "CSV UTF-8".') from None
    for table in tables:
        for position, row in enumerate(table.rows):
            if {"score", "comment", "key"} <= {cell.strip().lower() for cell in row.cells}:
                if not table.damage:
                    return row, table.rows[position + 1 :]
                cause = table.damage
    raise LabError(f"The sheet cannot be read: {cause}.")
