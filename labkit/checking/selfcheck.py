"""`check`, `needs` and `progress`: what a student sees of the self-check."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labkit import location, messages, mode
from labkit.checking import cases, diagnosis, earlier
from labkit.checking.findings import Finding, examine, first_obstacle
from labkit.checking.trials import Function, unattempted
from labkit.notebook.copies import StudentFolder, named_for
from labkit.notebook.outline import Outline
from labkit.notebook.release import outlines

_RUN_ALL = (
    "Choose Run > Run All Cells, and Python will know your answers again. It stops at the first "
    "cell with an error, such as a half-typed line: mend that cell, and choose it again."
)


def check(function: Function) -> None:
    """Try an answer on the public cases: it is not attempted, right, or earns a hint."""
    if mode.grading():
        return
    if not callable(function):
        messages.show(
            "wrong",
            "`check` needs the function itself, with no brackets after its name.\n"
            "If you have given that name to a variable, rename it and run your answer again.",
        )
        return
    name = _exercise_name(function, _callers_globals())
    if name not in cases.stored():
        messages.show("info", f"There is no self-check for `{name}` here. {_why_no_cases()}")
        return
    finding = examine(name, function)
    messages.show(finding.kind, finding.text)
    if mode.validating() and finding.state != "right":
        raise AssertionError(finding.text)


@contextmanager
def needs(*functions: Function) -> Iterator[None]:
    """Run a block that uses these answers; if one is not ready, say so and show no traceback."""
    try:
        with earlier.working_together(functions):
            yield
    except Exception as error:
        stub = unattempted(error)
        reason = first_unready(functions) or (stub and Finding(stub, "not attempted").as_obstacle)
        if not reason:
            raise
        detail = "" if stub else f"\nThe cell stopped with {diagnosis.error_line(error)}"
        messages.show("not attempted" if stub else "wrong", reason + detail)
    else:
        if reason := first_unready(functions):
            messages.show("info", reason)


def first_unready(functions: Iterable[Function]) -> str | None:
    """Return a sentence about the first function that is unattempted or fails its self-check."""
    named = ((getattr(function, "__name__", ""), function) for function in functions)
    obstacle = None if mode.grading() else first_obstacle(named)
    return obstacle.as_obstacle if obstacle else None


def progress() -> None:
    """Show how each exercise in this notebook stands."""
    if mode.grading():
        return
    namespace = _callers_globals()
    if not (outline := _this_notebook(namespace)):
        why = f"No answer has run since Python started.\n{_RUN_ALL}"
        messages.show("info", why if outlines() else f"There are no self-checks. {_why_no_cases()}")
        return
    names = [name for name in outline.by_function if name in cases.stored()]
    findings = {n: examine(n, namespace[n]) for n in names if callable(namespace.get(n))}
    saved = _saved_answers(outline) if len(findings) < len(names) else set()
    unrun = saved.intersection(names) - findings.keys()
    right = sum(finding.state == "right" for finding in findings.values())
    lines = [f"{right} of {len(names)} exercises are right."]
    if unrun:
        lines = ["Your work is saved, but not all of it has run since Python started.", _RUN_ALL]
    for name in names:
        finding = findings.get(name, Finding(name, "not attempted"))
        said = f"`{name}` is saved, but has not run." if name in unrun else finding.headline
        lines.append(f"{messages.sign('info' if name in unrun else finding.kind)} {said}")
    lines.append("The written answers are marked by a person. Remember to save the notebook.")
    messages.show("right" if right == len(names) else "info", "\n".join(lines))


def _this_notebook(namespace: dict[str, Any]) -> Outline | None:
    """Go by the file's name where Jupyter or VS Code gives it, or else by the answers defined."""
    path = namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    # Functions loaded from an earlier notebook have globals of their own.
    answered = [
        outline
        for outline in outlines().values()
        for name in outline.by_function
        if name in namespace and getattr(namespace[name], "__globals__", None) is namespace
    ]
    return outlines().get(named_for(path, outlines().values())) or next(reversed(answered), None)


def _saved_answers(outline: Outline) -> set[str]:
    copies = StudentFolder.at_home(Path.cwd()).copies(outline.name)
    return {
        name
        for name, index in outline.by_function.items()
        if copies and copies[0].alignment.is_attempted(index)
    }


def _why_no_cases() -> str:
    if location.course_folder():
        return "In a master, `check` uses the last build: run `reglab build`, and restart Python."
    return "" if cases.stored() else "Use the labkit folder that came with the notebooks."


def _exercise_name(function: Function, namespace: dict[str, Any]) -> str:
    """A lambda or an alias has another `__name__`, so look for what the notebook calls it."""
    names = [name for name in cases.stored() if namespace.get(name) is function]
    return names[0] if names else getattr(function, "__name__", "this function")


def _callers_globals() -> dict[str, Any]:
    return sys._getframe(2).f_globals  # `inspect.stack` would look up the file of every module
