"""Gradescope's results.json. What is `visible` comes from the public cases alone."""

from collections.abc import Container
from typing import Any

from labutils.grading.results import QuestionResult, Result, State

Json = dict[str, Any]
UNFINISHED = (
    "Your work could not be graded, because the autograder did not finish. Check that each "
    "notebook runs from top to bottom without a long wait, and upload it again. If this message "
    "comes back, tell your instructor: it is not a mark of 0."
)
_AGAIN = "Put that right and upload your work again. If you cannot, tell your instructor."
_RECEIVED = "Your work has been graded. You will see the marks when they are published."
_UNCHECKED = "The checks on it did not finish, so they cannot say whether all of it could be read."
_HINTS = "The checks below use only the tests that you were given. Marks depend on hidden ones too."


def not_graded(message: str) -> Json:
    return {"score": 0, "output": message, "output_format": "text", "stdout_visibility": "hidden"}


def results(hidden: Result, public: Result | None = None, checked: Container[str] = ()) -> Json:
    """`checked` holds the keys of the questions that have a public test."""
    marked = [item for item in hidden.items if not item.manual]
    shown = [_check(item, item.key in checked) for item in public.items] if public else []
    return not_graded("\n\n".join(_summary(hidden, public))) | {
        "score": round(sum(item.score or 0 for item in marked), 2),
        "tests": [*shown, *map(_mark, marked)],
    }


def _summary(hidden: Result, public: Result | None) -> list[str]:
    """Code that has met the hidden cases could signal through what could not be graded, too."""
    causes = public.problems if public else {}
    lines = [f"{name} could not be graded: {cause}." for name, cause in causes.items()]
    lines += [_AGAIN] if lines else [_RECEIVED]
    lines += [
        f"{name} is not in this upload, and only one upload counts." for name in hidden.absent
    ]
    if not public:
        return [*lines, _UNCHECKED]
    return [*lines, *(note for note in public.notes if note not in causes.values()), _HINTS]


def _check(item: QuestionResult, has_test: bool) -> Json:
    if item.state is State.FOR_MARKER:
        return _test(item, "check", "visible", "Received. It will be marked by hand.", True)
    if item.state is State.RIGHT and not has_test:
        return _test(item, "check", "visible", "Received. All its tests are hidden.", True)
    return _test(item, "check", "visible", _feedback(item), item.state is State.RIGHT)


def _mark(item: QuestionResult) -> Json:
    test = _test(item, "mark", "after_published", _feedback(item), item.state is State.RIGHT)
    return test | {"score": item.score or 0, "max_score": item.points}


def _test(item: QuestionResult, kind: str, visibility: str, output: str, passed: bool) -> Json:
    return {
        "name": f"{item.notebook}: {item.name} ({kind})",
        "status": "passed" if passed else "failed",
        "output": output,
        "output_format": "text",
        "visibility": visibility,
    }


def _feedback(item: QuestionResult) -> str:
    text = " ".join(filter(None, [item.error, item.hint]))
    if item.state is State.NOT_GRADED:
        text = f"Could not be graded: if this stays, tell your instructor. {text}"
    text = text or f"{item.state.capitalize()}."
    if item.follows:
        text += f" Tested with a right version of {', '.join(item.follows)} in place of yours."
    return text.strip()
