"""Bringing a student's own functions forward from their earlier notebooks."""

import contextlib
import io
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labkit import location, messages, mode
from labkit.checking import cases
from labkit.checking.findings import Finding
from labkit.checking.trials import Function
from labkit.dry_run import DryRun
from labkit.notebook.copies import Copy, StudentFolder, best_copy, is_solutions
from labkit.notebook.outline import Outline
from labkit.notebook.plan import lasting_code, plan
from labkit.notebook.release import outlines
from labkit.notebook.statements import Dependencies
from labkit.notebook.workspace import Workspace

_LABELS = {
    "wrong": "Not right yet",
    "slow": "Too slow for marking",
    "not attempted": "Not attempted",
    "waiting": "Waiting for one of those",
}


@dataclass
class _Loaded:
    functions: dict[str, Function] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)
    lost: float = 0
    notes: list[str] = field(default_factory=list)
    namespace: dict[str, Any] = field(default_factory=dict)


def reuse(*notebooks: str) -> None:
    """Load the functions saved in these notebooks, without running their demonstrations."""
    everything = _Loaded()
    for name in notebooks:
        loaded = _load_notebook(name, everything.functions)
        everything.functions |= loaded.functions
        everything.findings |= loaded.findings
        everything.notes += loaded.notes
    sys._getframe(1).f_globals.update(everything.functions)
    if not mode.grading():
        _report(everything)


def _load_notebook(name: str, earlier: dict[str, Function]) -> _Loaded:
    outline = outlines().get(Path(name).stem) or Outline(Path(name).stem, ())
    exercises = [function for function in outline.by_function if function in cases.stored()]
    loaded = _load_best(_copies(Path.cwd(), outline), earlier)
    if not loaded:
        loaded = _Loaded(notes=[f"`{name}` is not in this folder. Put your saved copy here."])
    for exercise in exercises:
        loaded.findings.setdefault(exercise, Finding(exercise, "not attempted"))
    unready = [exercise for exercise in exercises if loaded.findings[exercise].state != "right"]
    shelf = next((path for path in Path().iterdir() if is_solutions(path.name)), None)
    if unready and shelf and (solved := _load_best(_copies(shelf, outline), earlier)):
        lent = {n: solved.functions[n] for n in unready if n in solved.functions}
        loaded.functions |= lent
        loaded.findings |= {n: solved.findings[n] for n in lent}
        loaded.notes = [f"Taken from `{shelf}/{name}`: `{'`, `'.join(lent)}`."]
    for exercise in exercises:
        loaded.functions.setdefault(exercise, _stub(exercise))
    loaded.namespace.update(loaded.functions)
    return loaded


def _copies(folder: Path, outline: Outline) -> list[Copy]:
    if location.course_folder() and not (folder / outline.filename).exists():
        # The master of an earlier week lies in its own assignment's folder.
        folder = next((p.parent for p in folder.glob(f"../*/{outline.filename}")), folder)
    if outline.cells:
        return StudentFolder.at_home(folder).copies(outline.name)
    # Nothing is known of this notebook but its name.
    return StudentFolder(folder, folder.glob(outline.filename), [outline]).copies()


def _load_best(copies: list[Copy], earlier: dict[str, Function]) -> _Loaded | None:
    if not copies:
        return None
    copy, loaded = best_copy(copies, lambda each: _load(each, earlier), lambda each: each.lost)
    if copy.name != copy.alignment.outline.filename:
        loaded.notes.append(f"They come from `{copy.name}`, the saved copy with the most right.")
    return loaded


def _load(copy: Copy, earlier: dict[str, Function]) -> _Loaded:
    outline = copy.alignment.outline
    steps = plan(copy.alignment, earlier)
    runs = lasting_code(steps, outline)
    code = [statement for run in runs for statement in run.statements]
    # A function defined inside a block, such as `with needs(…)`, belongs to that demonstration.
    names = {name for s in code if s.functions == s.binds for name in s.functions}
    names |= {*outline.by_function, *earlier}
    workspace = Workspace({"__name__": "__main__", **earlier})
    run = DryRun(copy.alignment, workspace)
    with contextlib.redirect_stdout(io.StringIO()):
        unplanned = [each for each in runs if each not in steps]
        run.follow([*unplanned, *steps], only=set(Dependencies(code).of(names)))
    functions = {name: function for name in names if (function := workspace.function(name))}
    return _Loaded(
        functions | run.functions,
        {finding.name: finding for finding in run.findings.values()},
        run.points_lost,
        namespace=workspace.namespace,
    )


def _stub(name: str) -> Function:
    def stub(*_: Any, **__: Any) -> None:
        raise NotImplementedError

    stub.__name__ = name
    stub.__code__ = stub.__code__.replace(co_name=name)
    return stub


def _report(loaded: _Loaded) -> None:
    findings = loaded.findings.values()
    right = sum(finding.state == "right" for finding in findings)
    lines = [f"Loaded your saved functions: {right} of {len(findings)} pass their checks."]
    lines += loaded.notes
    for state, heading in _LABELS.items():
        if names := [finding.name for finding in findings if finding.state == state]:
            lines.append(f"{heading}: `{'`, `'.join(names)}`.")
    if right < len(findings):
        lines.append("After you mend one, save its notebook and run this cell again.")
    messages.show("right" if right == len(findings) and right else "info", "\n".join(lines))
