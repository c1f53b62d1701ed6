"""A stand-in for a person on the marking page."""

from collections.abc import Callable, Iterable, Sequence

from labutils.assignment import Assignment
from labutils.grading.master_reader import read_masters
from labutils.grading.store.hand_marks import HandMark, HandMarks
from labutils.marking.answers import ClassAnswers
from labutils.marking.schemes import follow
from labutils.reports.rubric import Rubric, rubrics_of

_MARKER, _COMMENT = "Sample marker", "A sample mark: nobody read this."


def mark_written_answers(
    assignment: Assignment,
    except_for: Sequence[str] = (),
    judge: Callable[[str, str], Iterable[int]] | None = None,
) -> None:
    """Mark every waiting answer, with a comment that says it is a sample.

    `judge` takes a cell's id and an answer, and gives the lines to tick. Without it, all are.
    """
    answers = ClassAnswers(assignment)

    def mark(student: str, question: str, rubric: Rubric) -> HandMark:
        if not rubric.lines:
            return HandMark(rubric.points, None, _COMMENT, _MARKER, waiting=False)
        ticks = tuple(range(len(rubric.lines)))
        if judge:
            answer = answers.now(student).answers.get(question, "")
            ticks = tuple(n for n in judge(question.rpartition("/")[2], answer) if n in ticks)
        return HandMark(rubric.score(ticks), ticks, _COMMENT, _MARKER, waiting=False)

    rubrics = rubrics_of(read_masters(assignment.source, assignment.config))
    with assignment.gradebook() as gradebook:
        marks = HandMarks(gradebook, assignment.name)
        marks.prepare()
        for question, rubric in rubrics.items():
            follow(marks, question, rubric)
            with marks.transaction(question):
                given = {
                    row: mark(row.student, question, rubric)
                    for row in marks.read(question)
                    if row.mark.waiting and row.student not in except_for
                }
                marks.write(question, given, _MARKER, undoable=False)
