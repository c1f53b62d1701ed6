"""Recounting ticks when a mark scheme changes in the master."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from nbgrader.api import Gradebook

from labutils.errors import LabError
from labutils.grading.master import Master
from labutils.grading.store.hand_marks import HandMark, HandMarks
from labutils.reports.rubric import Rubric, origins, rubrics_of


@dataclass(frozen=True)
class SchemeChange:
    """Lines were added or removed, so a person must say who has each line now."""

    old: list[tuple[str, float, int]]  # words, points, and how many students have the line
    guesses: list[int | None]  # for each new line, the old one that it seems to be


def follow_schemes(gradebook: Gradebook, assignment: str, masters: Iterable[Master]) -> list[str]:
    """Recount every question that has been ticked. Return those that need a person first."""
    marks, rubrics = HandMarks(gradebook, assignment), rubrics_of(masters)
    return [
        name for name in marks.schemes() if name in rubrics and follow(marks, name, rubrics[name])
    ]


def follow(marks: HandMarks, question: str, rubric: Rubric) -> SchemeChange | None:
    """Recount if lines were only moved, reworded or given other points."""
    if marks.schemes().get(question) == (rubric.points, rubric.lines):
        return None
    with marks.transaction(question):
        _, old = marks.schemes().get(question, (0, ()))
        found = origins([words for words, _ in old], [line.words for line in rubric.lines])
        ticked = [row.mark.ticks for row in marks.read(question) if row.mark.ticks is not None]
        if ticked and (None in found or len(old) != len(found)):
            counts = [sum(position in ticks for ticks in ticked) for position in range(len(old))]
            return SchemeChange([(*line, n) for line, n in zip(old, counts, strict=True)], found)
        recount(marks, question, rubric, found, by="")
    return None


def recount(
    marks: HandMarks,
    question: str,
    rubric: Rubric,
    sources: Sequence[int | None],
    by: str,
    look_again: bool = False,
) -> None:
    """Give each new line to those who had the old line in `sources`, inside a transaction."""
    if len(sources) != len(rubric.lines):
        raise LabError("Say who has each line of the new scheme.")

    def recounted(mark: HandMark) -> HandMark:
        mark = replace(mark, waiting=mark.waiting or look_again)
        if not rubric.lines:
            return replace(mark, ticks=None)
        ticks = tuple(new for new, old in enumerate(sources) if old in (mark.ticks or ()))
        return replace(mark, ticks=ticks, score=rubric.score(ticks))

    marks.replace_scheme(question, (rubric.points, rubric.lines))
    ticked = [row for row in marks.read(question) if row.mark.ticks is not None]
    marks.write(question, {row: recounted(row.mark) for row in ticked}, by, undoable=False)
