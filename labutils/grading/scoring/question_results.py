"""From a copy's test runs to its marks, with words that reveal nothing hidden.

A student's code sees the hidden inputs and can put them in any output or message. So the text here
comes only from the submitted file, the exercise's fixed hints, the names of built-in errors, and
the public run, which saw none. Only `detail` is for the instructor.
"""

from collections.abc import Container, Sequence
from dataclasses import replace

from labkit.checking.causes.exceptions import NO_MODULE
from labkit.checking.judging import Verdict
from labkit.notebook.copies import Copy
from labutils.grading.execution.remote import Failure
from labutils.grading.master import Master
from labutils.grading.results import QuestionResult, State, ungraded_items
from labutils.grading.scoring.attempt import Attempt
from labutils.grading.scoring.marked_copy import MarkedCopy

_NOT_GIVEN = (
    "`{}` was added after the first release, and is not in this student's copy. Mark it by hand, "
    "or make it worth 0 points"
)


def automatic_items(marked: MarkedCopy) -> dict[int, QuestionResult]:
    items, attempts = ungraded_items(marked.master), marked.attempts
    return {test: _automatic(items[test], test, attempts[test], marked) for test in attempts}


def all_items(
    master: Master, tests: dict[int, QuestionResult], copies: Sequence[Copy], added: Container[str]
) -> dict[int, QuestionResult]:
    """`copies` begins with the one whose `tests` these are, and is empty if there is none."""
    items = {}
    for index, item in ungraded_items(master).items():
        blank = replace(item, state=State.BLANK, score=0, detail="")
        item = _manual(item, index, copies) if item.manual else tests.get(index, blank)
        cells = {index, *master.subjects.get(index, [])[-1:]}
        is_held = any(cells <= copy.alignment.present.keys() for copy in copies)
        is_answered = item.score or any(c.alignment.answers.get(index) for c in copies)
        if item.key in added and item.points and not (is_held or is_answered):
            error = _NOT_GIVEN.format(item.name)
            item = replace(blank, state=State.NOT_GRADED, score=None, error=error)
        items[index] = item
    return items


def _manual(item: QuestionResult, index: int, copies: Sequence[Copy]) -> QuestionResult:
    """The marker reads every copy's answer, wherever they differ: any may be the draft."""
    versions: dict[str, str] = {}
    for copy in copies:
        if text := copy.alignment.answer_text(index):
            versions.setdefault(text, copy.name)
    cell = copies[0].alignment.outline.cells[index] if copies else None
    heading = "# In {}:\n" if cell and cell.cell_type == "code" else "**In {}:** "
    texts = [
        heading.format(name) * bool(n) + text for n, (text, name) in enumerate(versions.items())
    ]
    if not texts and cell and cell.cell_type != "code":
        texts = list(dict.fromkeys(filter(None, (c.alignment.stray_text(index) for c in copies))))
    if texts or (cell and not cell.is_solution and any(c.alignment.native for c in copies)):
        return replace(item, state=State.FOR_MARKER, answer="\n\n".join(texts))
    return replace(item, state=State.BLANK, score=0)


def _automatic(
    item: QuestionResult, index: int, attempt: Attempt, marked: MarkedCopy
) -> QuestionResult:
    alignment, subjects = marked.alignment, marked.master.subjects[index]
    item = replace(
        item,
        score=attempt.score,
        answer="\n\n".join(filter(None, map(alignment.answer_text, subjects))),
        follows=tuple(sorted(attempt.borrowed)) if attempt.score else (),
        detail=attempt.detail,
    )
    if attempt.passed:
        return replace(item, state=State.RIGHT)
    outputs = [marked.outputs.get(p) for i in subjects for p in alignment.answers[i]]
    # With no verdict the function may never have been defined, and its cell says why.
    own_cell = [output for output in outputs if output and not attempt.verdict]
    failures = [output.failures[0] for output in own_cell if output.failures]
    failure = attempt.failure if attempt.failure and attempt.failure.line else None
    failure = failure or next(iter(failures), attempt.failure)
    if error := _lacking(index, attempt, marked) or _disagreement(index, attempt, marked):
        detail = attempt.explanation
        return replace(item, state=State.NOT_GRADED, score=None, error=error, detail=detail)
    is_stub = failure and failure.kind == "NotImplementedError"
    if not attempt.score and (
        is_stub or (subjects and not any(map(alignment.is_attempted, subjects)))
    ):
        return replace(item, state=State.BLANK)
    if stopped := attempt.stopped or next((o.stopped for o in own_cell if o.stopped), ""):
        error = f"Your code {stopped}, so it was stopped. Only this exercise is affected."
        return replace(item, state=State.STOPPED, mistake="had to be stopped", error=error)
    return _wrong(item, attempt, failure)


def _wrong(item: QuestionResult, attempt: Attempt, failure: Failure | None) -> QuestionResult:
    verdict, public = attempt.telling or Verdict("wrong"), attempt.public
    if verdict is public:
        item = replace(item, example=verdict.seen)
    item = replace(item, passes_check=bool(public and public.state == "right"))
    # Judging tries a failing case in other layouts too, so only it knows which error mattered.
    kind, line = (failure.kind, failure.line) if failure else ("", "")
    if attempt.verdict:
        kind, line = verdict.raised, verdict.line
    error = (
        "" if verdict.hint else "Your answer is missing its function, or does not pass the test."
    )
    if kind:
        error = f"Your code raised {kind}{f' at `{line}`' if line else ''}."
    mistake = verdict.mistake or (kind and f"raises {kind}")
    return replace(item, state=State.WRONG, mistake=mistake, hint=verdict.hint, error=error)


def _lacking(index: int, attempt: Attempt, marked: MarkedCopy) -> str:
    """Name something that the answer depends on, and that only the student's machine has."""
    depends_on = marked.dependencies.of(marked.master.cells[index].reads)
    causes = [marked.lacking[statement] for statement in depends_on if statement in marked.lacking]
    if attempt.verdict and not attempt.failure:
        causes = []  # it ran to its end without them
    for cause in filter(None, [attempt.failure, *causes]):
        if "labutils" in cause.line + cause.message:
            continue  # the model answers are on no student's machine
        if cause.kind in NO_MODULE:
            return f"`{cause.line or 'An import'}` needs a module that the grader does not have"
        if cause.kind == "PermissionError":
            return f"`{cause.line}` needs a program, a file or a network that marking shuts out"
    return ""


def _disagreement(index: int, attempt: Attempt, marked: MarkedCopy) -> str:
    """Another version of Python or of a library, or a slower machine, is no fault of theirs."""
    names = marked.master.functions_tested(index) & marked.alignment.said_right
    if not names or (attempt.public and attempt.public.fraction == 1):
        return ""
    return f"the saved check calls `{min(names)}` right, but it does not pass that check here"
