"""From a notebook's test runs to its marks, with words that reveal nothing hidden.

A student's code sees the hidden inputs and can put them in any output or message. So the text here
comes only from the submitted file, the exercise's fixed hints and the names of built-in errors.
"""

from dataclasses import replace

from labutils.grading.outline import Master, Role
from labutils.grading.remote import Failure
from labutils.grading.results import Item, State
from labutils.grading.sitting import Sitting
from labutils.grading.trusted import Attempt


def ungraded_items(master: Master) -> dict[int, Item]:
    """Return an item with no score for each graded cell."""
    items = {}
    for index in master.indices(Role.TEST, Role.MANUAL):
        cell = master.cells[index]
        answers = tuple(master.cells[i].grade_id for i in master.subjects.get(index, [index]))
        short = cell.grade_id.removeprefix("test_")
        items[index] = Item(
            notebook=master.name,
            cell=cell.grade_id,
            name=short if short in answers else cell.grade_id,
            points=cell.points,
            manual=cell.role is Role.MANUAL,
            section=cell.section,
            state=State.NOT_GRADED,
            answer_cells=answers,
        )
    return items


def marked_items(sitting: Sitting) -> dict[int, Item]:
    return {
        index: _manual(item, index, sitting) if item.manual else _automatic(item, index, sitting)
        for index, item in ungraded_items(sitting.alignment.master).items()
    }


def _manual(item: Item, index: int, sitting: Sitting) -> Item:
    alignment = sitting.alignment
    cell = alignment.master.cells[index]
    answer = alignment.answer_text(index)
    if not answer and cell.is_solution and cell.cell_type != "code":
        answer = alignment.stray_text(index)
    if answer or (not cell.is_solution and alignment.native):
        return replace(item, state=State.FOR_MARKER, answer=answer)
    return replace(item, state=State.BLANK, score=0)


def _automatic(item: Item, index: int, sitting: Sitting) -> Item:
    alignment, attempt = sitting.alignment, sitting.attempts[index]
    subjects = alignment.master.subjects[index]
    item = replace(
        item,
        score=attempt.score,
        answer="\n\n".join(filter(None, map(alignment.answer_text, subjects))),
        follows=tuple(sorted(attempt.borrowed)) if attempt.score else (),
    )
    if attempt.passed:
        return replace(item, state=State.RIGHT)
    stub = attempt.failure and attempt.failure.kind == "NotImplementedError"
    if not attempt.score and (stub or (subjects and not item.answer)):
        return replace(item, state=State.BLANK)
    outputs = [sitting.outputs.get(p) for i in subjects for p in alignment.answers[i]]
    # With no verdict the function may never have been defined, and its cell says why.
    own_cell = [output for output in outputs if output and not attempt.verdict]
    if stopped := attempt.stopped or next((o.stopped for o in own_cell if o.stopped), ""):
        hint = f"Your code {stopped}, so it was stopped. Only this exercise is affected."
        return replace(item, state=State.STOPPED, mistake="had to be stopped", hint=hint)
    failure = attempt.failure or next((o.failures[0] for o in own_cell if o.failures), None)
    mistake, hint = _diagnosis(attempt, failure, sitting.sources)
    return replace(item, state=State.WRONG, mistake=mistake, hint=hint)


def _diagnosis(
    attempt: Attempt, failure: Failure | None, sources: dict[str, str]
) -> tuple[str, str]:
    mistake, hint = (attempt.verdict.mistake, attempt.verdict.hint) if attempt.verdict else ("", "")
    if not failure:
        return mistake, hint or "Your answer is missing its function, or does not pass the test."
    lines = sources.get(failure.cell, "").splitlines()
    place = f" at `{lines[failure.line - 1].strip()}`" if 0 < failure.line <= len(lines) else ""
    return mistake or f"raises {failure.kind}", f"Your code raised {failure.kind}{place}. {hint}"
