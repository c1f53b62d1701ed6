"""From a notebook's test runs to its marks, with words that reveal nothing hidden.

A student's code sees the hidden inputs and can put them in any output or message. So the text here
comes only from the submitted file, the exercise's fixed hints and the names of built-in errors.
"""

from dataclasses import replace

from labkit.notebook.statements import statements
from labutils.grading.execution.remote import Failure
from labutils.grading.master import Master, Role
from labutils.grading.results import QuestionResult, State
from labutils.grading.scoring.notebook_run import NotebookRun


def ungraded_items(master: Master) -> dict[int, QuestionResult]:
    """Return an item with no score for each graded cell."""
    items = {}
    for index in master.indices(Role.TEST, Role.MANUAL):
        cell = master.cells[index]
        answers = tuple(master.cells[i].grade_id for i in master.subjects.get(index, [index]))
        short = cell.grade_id.removeprefix("test_")
        items[index] = QuestionResult(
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


def marked_items(sitting: NotebookRun) -> dict[int, QuestionResult]:
    return {
        index: _manual(item, index, sitting) if item.manual else _automatic(item, index, sitting)
        for index, item in ungraded_items(sitting.alignment.master).items()
    }


def _manual(item: QuestionResult, index: int, sitting: NotebookRun) -> QuestionResult:
    alignment = sitting.alignment
    cell = alignment.master.cells[index]
    answer = alignment.answer_text(index)
    if not answer and cell.cell_type != "code":
        answer = alignment.stray_text(index)
    if answer or (not cell.is_solution and alignment.native):
        return replace(item, state=State.FOR_MARKER, answer=answer)
    return replace(item, state=State.BLANK, score=0)


def _automatic(item: QuestionResult, index: int, sitting: NotebookRun) -> QuestionResult:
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
        error = f"Your code {stopped}, so it was stopped. Only this exercise is affected."
        return replace(item, state=State.STOPPED, mistake="had to be stopped", error=error)
    failure = attempt.failure or next((o.failures[0] for o in own_cell if o.failures), None)
    if line := _failed_import(failure, sitting):
        error = f"`{line}` needs a module that the grader does not have"
        return replace(item, state=State.NOT_GRADED, score=None, error=error)
    mistake, hint = (attempt.verdict.mistake, attempt.verdict.hint) if attempt.verdict else ("", "")
    error = "" if hint else "Your answer is missing its function, or does not pass the test."
    if failure:
        line = _line(failure, sitting)
        error = f"Your code raised {failure.kind}{f' at `{line}`' if line else ''}."
        mistake = mistake or f"raises {failure.kind}"
    return replace(item, state=State.WRONG, mistake=mistake, hint=hint, error=error)


def _failed_import(failure: Failure | None, sitting: NotebookRun) -> str:
    """Return the import that an answer lacked. It may have worked on the student's own machine."""
    if not failure:
        return ""
    for cause in (failure, *(f for output in sitting.outputs.values() for f in output.failures)):
        line = _line(cause, sitting)
        if cause.kind != "ModuleNotFoundError" or "labutils" in line + cause.message:
            continue
        names = {name for statement in statements(line) for name in statement.imports}
        lacked = "*" in names or any(f"'{name}'" in failure.message for name in names)
        if names and (cause is failure or (failure.kind == "NameError" and lacked)):
            return line
    return ""


def _line(failure: Failure, sitting: NotebookRun) -> str:
    lines = sitting.sources.get(failure.cell, "").splitlines()
    return lines[failure.line - 1].strip()[:200] if 0 < failure.line <= len(lines) else ""
