"""One self-contained page for each student."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markupsafe import Markup

from labutils.assignment import Assignment
from labutils.files import digest, files_in, write_whole
from labutils.grading.results import State, has_picture
from labutils.reports.graded_copy import graded_cells, pictures_for
from labutils.reports.markup import Attachments, to_html
from labutils.reports.pages import render
from labutils.reports.rubric import WORTH
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade, Wording

PAGE = "feedback.html"
_HEADING = re.compile(r"#+ +(.*)")
# Version 1 saved the JSON parser's own complaint.
_PARSER_SAID = re.compile(r" \([^()]*: line \d+ column \d+ \(char \d+\)\)")
_NO_WORDING = Wording("", is_code=True)


@dataclass(frozen=True)
class _Section:
    """One question as the page shows it. `title` and `question` are Markdown."""

    line: QuestionMark
    wording: Wording
    title: str
    question: str
    prose: Markup | None
    follows: list[str]

    @property
    def has_fault(self) -> bool:
        """Whether what the grader found still explains the mark."""
        return self.line.item.state in (State.WRONG, State.STOPPED) and not self.line.is_full

    @property
    def is_empty(self) -> bool:
        line = self.line
        return line.item.state is State.BLANK and not (line.score or line.comment or line.waiting)


def write_feedback(assignment: Assignment, grade: StudentGrade) -> str:
    """Bring the student's page up to date, and return it."""
    folder = assignment.feedback(grade.student_id)
    path = folder / PAGE
    page = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    copies = set(folder.glob("*.html"))
    pictures = {line.item.key: _pictures(assignment, grade, line) for line in grade.lines}
    wordings = [line.wording for line in grade.lines]
    # A page says what it was made from, so that it is rendered again only when that changes.
    marks = digest([assignment.name, repr(grade), repr(pictures)])[:24]
    stamp = f"{marks}-{digest([_layout(), repr(wordings)])[:24]}"
    # While a master cannot be read, a page that has its questions is better than a new one.
    is_current = (stamp if any(wordings) else marks) in page[:1000]
    # Where the marks are out of date, their page stays until the next grading.
    if not page or (grade.lines and not is_current):
        page = _render(assignment.name, grade, pictures, stamp)
    # nbgrader's exchange wants the page under each notebook's name, and those must not go stale.
    # With no marks of ours, though, the pages there may be stock nbgrader's.
    for copy in {path, *copies} if grade.lines or not copies else ():
        write_whole(copy, page)
    return page


def refreshed(assignment: Assignment, grades: Iterable[StudentGrade]) -> Iterator[StudentGrade]:
    """Pass grades through, bringing each one's page up to date with the gradebook."""
    for grade in grades:
        if grade.status is not Status.MISSING:
            write_feedback(assignment, grade)
        yield grade


def _render(name: str, grade: StudentGrade, pictures: dict[str, Attachments], stamp: str) -> str:
    right = _answers(grade.lines) - _answers(line for line in grade.lines if not line.is_full)
    notebooks: dict[str, list[_Section]] = {}
    for line in grade.lines:
        section = _section(line, pictures[line.item.key], right)
        notebooks.setdefault(line.item.notebook, []).append(section)
    # Where only some questions could not be graded, the cause is worded for the instructor.
    unreadable = {
        notebook: _PARSER_SAID.sub("", why)
        for notebook, why in grade.problems.items()
        if not any(s.line.item.error or s.line.item.answer for s in notebooks[notebook])
    }
    return render(
        "feedback.html",
        assignment=name,
        grade=grade,
        notebooks=notebooks,
        unreadable=unreadable,
        stamp=stamp,
    )


def _answers(lines: Iterable[QuestionMark]) -> set[str]:
    return {name for line in lines for name in (line.item.name, *line.item.answer_cells)}


def _section(line: QuestionMark, pictures: Attachments, right: set[str]) -> _Section:
    wording = line.wording or _NO_WORDING
    heading = _HEADING.match(wording.question)
    is_prose = line.item.answer and not wording.is_code
    return _Section(
        line,
        wording,
        title=WORTH.sub("", heading[1]).strip() if heading else "",
        question=wording.question[heading.end() if heading else 0 :].strip(),
        prose=to_html(line.item.answer, pictures) if is_prose else None,
        follows=[] if line.is_overridden else [n for n in line.item.follows if n not in right],
    )


def _pictures(assignment: Assignment, grade: StudentGrade, line: QuestionMark) -> Attachments:
    """Return the pictures that were handed in with a written answer."""
    item = line.item
    if not (item.manual and has_picture(item.answer)):
        return {}
    return pictures_for(item.cell, graded_cells(assignment, grade.student_id, item.notebook))


@cache
def _layout() -> str:
    return digest(files_in(Path(__file__).parent).values())
