"""Why an exercise got its mark, for the instructor. It quotes hidden cases."""

import difflib
import textwrap
from collections.abc import Iterator

from labutils.errors import LabError
from labutils.grading.results import State
from labutils.reports.student_grade import QuestionMark, Status, StudentGrade, points


def explanation(grade: StudentGrade, name: str) -> str:
    """`name` is an exercise's, a question's or a cell's, with its notebook if need be."""
    if grade.status is Status.MISSING:
        raise LabError(f"{grade.student_id} has handed nothing in.")
    if not grade.lines:
        raise LabError(f"{grade.student_id} has no marks to explain: {grade.note}.")
    return "\n\n\n".join("\n\n".join(_parts(grade, line)) for line in _named(grade.lines, name))


def _named(lines: tuple[QuestionMark, ...], name: str) -> list[QuestionMark]:
    def names(line: QuestionMark) -> set[str]:
        item = line.item
        own = {item.name, item.cell, *item.answer_cells}
        return {each.lower() for each in own | {f"{item.notebook}/{n}" for n in own}}

    if found := [line for line in lines if name.lower() in names(line)]:
        return found
    every = list(dict.fromkeys(line.item.name for line in lines))
    near = difflib.get_close_matches(name, every)
    raise LabError(f"There is no exercise {name}. Try {' or '.join(near) or ', '.join(every)}.")


def _parts(grade: StudentGrade, line: QuestionMark) -> Iterator[str]:
    item = line.item
    mark = "not marked yet" if line.score is None else points(line.score)
    where = f"{grade.student_id}, {item.name} in {item.notebook}"
    yield f"{where}: {mark}, out of {points(item.points)}."
    yield from _marking(line)
    if item.notebook in grade.absent:
        yield f"{item.notebook}.ipynb was not handed in."
    if item.state is State.NOT_GRADED:
        cause = item.error or grade.problems.get(item.notebook, "its notebook could not be read")
        yield f"It could not be graded: {cause}."
    elif item.state is State.BLANK:
        yield "It was not attempted."
    elif item.state is State.RIGHT:
        yield "It passed its test."
    elif not item.manual:
        yield from _failure(grade.student_id, line)
    if item.follows:
        yield f"It was marked with right versions of: {', '.join(item.follows)}."
    if item.answer:
        yield _quoted("The answer", item.answer)


def _marking(line: QuestionMark) -> Iterator[str]:
    if line.is_overridden:
        yield f"A marker gave {points(line.earned)}; the grader gave {points(line.item.score)}."
    if line.extra_credit:
        yield f"That includes {points(line.extra_credit)} of extra credit."
    if line.waiting and line.by_hand:
        yield "It has changed since it was marked."
    if line.wording and line.wording.rubric:
        rows = (
            f"[{'x' if ticked else ' '}] ({points(each.points)}) {each.words}"
            for each, ticked in line.wording.rubric
        )
        yield _quoted("The mark scheme", "\n".join(rows))
    if line.comment:
        yield _quoted("The marker's comment", line.comment)


def _failure(student: str, line: QuestionMark) -> Iterator[str]:
    item = line.item
    if item.detail is None:
        yield (
            "An earlier version graded this, and did not save the failing call. "
            f"To see it, run `reglab grade --student {student}`."
        )
    elif item.detail:
        yield _quoted("The test that failed (it may be hidden: do not pass this on)", item.detail)
    if item.example:
        yield _quoted("A public case that fails too", item.example)
    elif item.passes_check:
        yield "It passes the public cases, so `check` did not warn them."
    if told := "\n".join(filter(None, [item.error, item.hint])):
        yield _quoted("The cause", told)


def _quoted(heading: str, text: str) -> str:
    return f"{heading}:\n{textwrap.indent(text.expandtabs(4), '    ')}"
