"""Reading the lines of the mark schemes that markers have ticked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from nbgrader.api import Gradebook

from labutils.grading.master import Master
from labutils.grading.store.hand_marks import HandMarks, Scheme, Ticks
from labutils.reports.rubric import Rubric, RubricLine, origins, rubrics_of


class TickedLines:
    """The rubric lines that students earned and missed. It only reads."""

    def __init__(self, gradebook: Gradebook, assignment: str, masters: Iterable[Master]) -> None:
        self._marks = HandMarks(gradebook, assignment)
        rubrics = rubrics_of(masters)
        self._schemes = {
            question: _SchemeThenAndNow.of(scheme, rubrics[question])
            for question, scheme in self._marks.schemes().items()
            if question in rubrics
        }

    def of(self, student: str) -> dict[str, list[tuple[RubricLine, bool]]]:
        """Return each line and whether it was ticked, by "notebook/grade_id".

        A question is left out if its score was typed, formgrader overrode it, or its answer has
        changed since. A line with negative points is a deduction, and is left out unless ticked.
        """
        return {
            question: [
                (line, position in ticks)
                for position, line in enumerate(self._schemes[question].then.lines)
                if line.points >= 0 or position in ticks
            ]
            for question, ticks in self._marks.ticks(student).items()
            if question in self._schemes
        }

    def recount_due(self, student: str) -> bool:
        """Whether the student's ticks would come to another mark under today's schemes."""
        return any(
            self._schemes[question].changes(ticks)
            for question, ticks in self._marks.ticks(student).items()
            if question in self._schemes
        )


@dataclass(frozen=True)
class _SchemeThenAndNow:
    """`then` has today's words, but the points that the marks were counted with."""

    then: Rubric
    now: Rubric
    sources: list[int | None]

    @classmethod
    def of(cls, counted: Scheme, now: Rubric) -> Self:
        most, old = counted
        sources = origins([words for words, _ in old], [line.words for line in now.lines])
        reworded = {source: line.words for source, line in zip(sources, now.lines, strict=True)}
        lines = (
            RubricLine(reworded.get(n, words), points) for n, (words, points) in enumerate(old)
        )
        return cls(replace(now, points=most, lines=tuple(lines)), now, sources)

    def changes(self, ticks: Ticks) -> bool:
        moved = [new for new, old in enumerate(self.sources) if old in ticks]
        return bool(self.now.lines) and self.now.score(moved) != self.then.score(ticks)
