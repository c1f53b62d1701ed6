"""report.html: the class at a glance, with a way through to each student."""

import base64
import hashlib
import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.grading.results import QuestionResult, State
from labutils.reports.copying.likeness import Likeness
from labutils.reports.feedback import PAGE
from labutils.reports.pages import render
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade

_BINS = 10
_MISTAKES_SHOWN = 15
_SORTING = Path(__file__).with_name("templates") / "sorting.js"


@dataclass(frozen=True)
class Tally:
    """How the class did on one exercise or question."""

    item: QuestionResult
    full: int
    short: int
    blank: int
    waiting: int
    mean: float | None

    @property
    def marked(self) -> int:
        return self.full + self.short + self.blank


def write_report(
    path: Path,
    assignment: Assignment,
    items: list[QuestionResult],
    grades: list[StudentGrade],
    copying: Sequence[Likeness] | None,
) -> None:
    """`copying` is None if it could not be looked for."""
    lines: dict[str, list[QuestionMark]] = defaultdict(list)
    for grade in grades:
        for line in grade.lines:
            if line.item.state is not State.NOT_GRADED or not line.waiting:
                lines[line.item.key].append(line)
    scores = [grade.score for grade in grades if grade.score is not None]
    maximum = sum(item.points for item in items)
    bins = Counter(min(max(int(_BINS * s / (maximum or 1)), 0), _BINS - 1) for s in scores)
    script = _SORTING.read_text(encoding="utf-8")
    concerns = [(grade, _concern(grade)) for grade in grades]
    page = render(
        "report.html",
        assignment=assignment.name,
        grades={grade.student_id: grade for grade in grades},
        links={grade.student_id: _links(assignment, grade, path.parent) for grade in grades},
        counts=Counter(grade.status.value for grade in grades),
        attention=[(s, s.note) for s in grades if s.status is Status.NEEDS_ATTENTION],
        concerns=sorted((c for c in concerns if c[1]), key=lambda pair: pair[0].score or 0),
        maximum=maximum,
        summary=(statistics.median(scores), statistics.mean(scores)) if scores else None,
        histogram=[(maximum * step / _BINS, bins[step]) for step in range(_BINS)],
        tallies=[_tally(item, lines[item.key]) for item in items],
        mistakes=_commonest_mistakes(grades),
        copying=copying,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_whole(path, page)


def _concern(grade: StudentGrade) -> str:
    """Say why a submission that has a mark is worth a look, if it is."""
    if grade.score is None:
        return ""
    nothing = ""
    if grade.is_untouched:
        nothing = "untouched: nothing was attempted, so it may be the wrong copy"
    elif grade.score <= 0:
        nothing = "on 0" if grade.status is Status.GRADED else "on 0 so far"
    return "; ".join(filter(None, [nothing, grade.note]))


def _links(assignment: Assignment, grade: StudentGrade, folder: Path) -> dict[str, str]:
    """Return relative addresses, which still work when the course is moved."""
    feedback, work = assignment.feedback(grade.student_id), assignment.submitted(grade.student_id)
    if not work.is_dir():
        return {}
    addresses = (quote(Path(os.path.relpath(to, folder)).as_posix()) for to in (feedback, work))
    return {"feedback": f"{next(addresses)}/{PAGE}", "work": f"{next(addresses)}/"}


def _commonest_mistakes(grades: list[StudentGrade]) -> list[tuple[QuestionResult, list[str]]]:
    """Return an example of each, and who made it."""
    examples: dict[tuple[str, str], QuestionResult] = {}
    students = defaultdict(list)
    for grade in grades:
        for item in (line.item for line in grade.lines if line.item.mistake and not line.is_full):
            examples.setdefault((item.key, item.mistake), item)
            students[item.key, item.mistake].append(grade.student_id)
    commonest = sorted(students, key=lambda key: -len(students[key]))[:_MISTAKES_SHOWN]
    return [(examples[key], students[key]) for key in commonest]


def _tally(item: QuestionResult, lines: list[QuestionMark]) -> Tally:
    marked = [line for line in lines if not line.waiting]
    scores = [line.score or 0 for line in marked]
    full = sum(score >= item.points for score in scores)
    blank = sum(x.item.state is State.BLANK and (x.score or 0) < item.points for x in marked)
    mean = statistics.fmean(scores) if scores else None
    return Tally(item, full, len(marked) - full - blank, blank, len(lines) - len(marked), mean)
