"""report.html: the class at a glance."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from labutils.files import write_whole
from labutils.grading.results import QuestionResult, State
from labutils.reports.pages import render
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade

_BINS = 10
_MISTAKES_SHOWN = 15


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


def write_report(path: Path, items: list[QuestionResult], grades: list[StudentGrade]) -> None:
    lines: dict[str, list[QuestionMark]] = defaultdict(list)
    for grade in grades:
        for line in grade.lines:
            if line.item.state is not State.NOT_GRADED or not line.waiting:
                lines[line.item.key].append(line)
    wrong = [line.item for group in lines.values() for line in group if line.item.mistake]
    mistakes = Counter((item.name, item.mistake, item.hint, item.section) for item in wrong)
    scores = [grade.score for grade in grades if grade.score is not None]
    maximum = sum(item.points for item in items)
    bins = Counter(min(int(_BINS * score / (maximum or 1)), _BINS - 1) for score in scores)
    page = render(
        "report.html",
        grades=grades,
        counts=Counter(grade.status.value for grade in grades),
        attention=[s for s in grades if s.status is Status.NEEDS_ATTENTION],
        remarks=[s for s in grades if s.note and s.status is not Status.NEEDS_ATTENTION],
        missing=[s for s in grades if s.status is Status.MISSING],
        maximum=maximum,
        summary=(statistics.median(scores), statistics.mean(scores)) if scores else None,
        histogram=[(maximum * step / _BINS, bins[step]) for step in range(_BINS)],
        tallies=[_tally(item, lines[item.key]) for item in items],
        mistakes=mistakes.most_common(_MISTAKES_SHOWN),
    )
    write_whole(path, page)


def _tally(item: QuestionResult, lines: list[QuestionMark]) -> Tally:
    marked = [line for line in lines if not line.waiting]
    scores = [line.score or 0 for line in marked]
    full = sum(score >= item.points for score in scores)
    blank = sum(x.item.state is State.BLANK and (x.score or 0) < item.points for x in marked)
    mean = statistics.fmean(scores) if scores else None
    return Tally(item, full, len(marked) - full - blank, blank, len(lines) - len(marked), mean)
