"""Following the grader's plan on the student's own machine, with the public cases."""

from collections.abc import Callable, Container, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from labkit.checking import cases
from labkit.checking.findings import Finding, cell_filename, examine
from labkit.checking.trials import Function
from labkit.notebook.alignment import Alignment, Placed
from labkit.notebook.plan import Run, Step, Test
from labkit.notebook.statements import Statement, syntax_error
from labkit.notebook.workspace import Workspace, remember


@dataclass
class DryRun:
    """`watch` surrounds each statement and test; `stopped` says why some are not run again."""

    alignment: Alignment
    workspace: Workspace
    watch: Callable[[str, str], AbstractContextManager[Any]] = lambda *_: nullcontext()
    stopped: Mapping[str, str] = field(default_factory=dict)
    findings: dict[int, Finding] = field(default_factory=dict)  # by test
    functions: dict[str, Function] = field(default_factory=dict)  # the versions that count
    errors: dict[Placed, str] = field(default_factory=dict)

    @property
    def points_lost(self) -> float:
        cells = self.alignment.outline.cells
        return sum(cells[test].points * (1 - f.fraction) for test, f in self.findings.items())

    def follow(self, steps: list[Step], only: Container[Statement] | None = None) -> None:
        """Run the steps, or `only` some of their statements and none of the plain tests."""
        for position, step in enumerate(steps):
            if isinstance(step, Run):
                self._run(position, step, only)
            elif only is None or self._exercise(step.index):
                self._test(position, step)

    def _run(self, position: int, step: Run, only: Container[Statement] | None) -> None:
        filename = cell_filename(self.alignment.outline.name, position)
        remember(filename, step.source)
        problems = [_described(error)] if (error := syntax_error(step.source)) else []
        for number, statement in step.numbered:
            if (key := f"{position}.{number}") in self.stopped:
                problems.append(f"Line {statement.node.lineno} {self.stopped[key]}.")
            elif only is None or statement in only:
                with self.watch(key, f"running {label(step.source)}"):
                    problems += self._execute(statement, filename)
        if problems and step.placed:
            self.errors[step.placed] = problems[0]

    def _execute(self, statement: Statement, filename: str) -> list[str]:
        try:
            self.workspace.run(statement, filename)
        except (NotImplementedError, EOFError):  # a stub is listed elsewhere; `input` is no fault
            pass
        except (Exception, SystemExit) as error:
            return [_described(error)]
        return []

    def _test(self, position: int, step: Test) -> None:
        before = self.findings.get(step.index)
        if before and before.state == "right":
            return
        outline, name = self.alignment.outline, self._exercise(step.index)
        title = name or outline.question_name(step.index)
        self.workspace.uncover(cases.stored())
        if why := self.stopped.get(str(position)):
            finding = Finding(title, "wrong", f"It {why}.")
            self.workspace.namespace.pop(name, None)
        else:
            with self.watch(str(position), f"checking `{title}`"):
                finding = self._examine(name, step.index) if name else self._assert(title, step)
        if not before or finding.fraction >= before.fraction:
            self.findings[step.index] = finding
            if name and (function := self.workspace.function(name)):
                self.functions[name] = function
        self.workspace.restore()

    def _examine(self, name: str, test: int) -> Finding:
        function = self.workspace.function(name)
        subjects = self.alignment.outline.subjects[test]
        answers = [placed for index in subjects for placed in self.alignment.answers[index]]
        errors = [self.errors[placed] for placed in answers if placed in self.errors]
        if function is None and errors:
            return Finding(name, "wrong", f"Its cell does not run. {errors[-1]}")
        return examine(name, function)

    def _assert(self, title: str, step: Test) -> Finding:
        """Run the visible part of a test that has no self-check."""
        for statement in self.alignment.outline.cells[step.index].statements:
            try:
                self.workspace.run(statement, "<test>")
            except (Exception, SystemExit) as error:
                return Finding(title, "wrong", _described(error))
        return Finding(title, "right", fraction=1.0)

    def _exercise(self, test: int) -> str:
        outline = self.alignment.outline
        checked = outline.functions_tested(test) & outline.cells[test].reads & cases.stored().keys()
        return min(checked, default="")


def label(source: str) -> str:
    return f"the cell that starts `{source.strip().partition(chr(10))[0][:60]}`"


def _described(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.text:
        return f"SyntaxError at `{error.text.strip()[:80]}`: {error.msg}"
    return f"{type(error).__name__}: {str(error)[:300]}"
