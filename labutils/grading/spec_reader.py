"""Reading the grading spec from the course."""

import ast
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from labkit.notebook.statements import imported_modules, statements
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.grading.execution.limits import Limits
from labutils.grading.given_files import given_so_far
from labutils.grading.master import Master, is_mark
from labutils.grading.master_reader import read_with_earlier
from labutils.grading.spec import GradingSpec
from labutils.grading.store.releases import added_questions


class OtherLanguage(LabError):
    """The notebooks are not Python's."""


def read_spec(assignment: Assignment) -> GradingSpec:
    by_assignment = read_with_earlier(assignment)
    *before, masters = by_assignment.values()
    earlier = [master for group in before for master in group]
    require_python(assignment, masters)
    for master in masters:
        _require_marks_to_count(master)
    *_, given = given_so_far(assignment, by_assignment)
    tests = [m.cells[index].source for m in (*earlier, *masters) for index in m.subjects]
    modules = (path.relative_to(assignment.root) for path in course_modules(assignment.root, tests))
    return GradingSpec(
        masters,
        earlier,
        given.released | given.for_grading,
        given.released,
        frozenset(given.editable),
        added_questions(assignment, masters),
        frozenset(["labutils", *(path.parts[0].removesuffix(".py") for path in modules)]),
        read_limits(assignment),
        assignment.config.Exchange.get("timezone", "UTC"),
        assignment.root,
        assignment.source,
    )


def read_limits(assignment: Assignment) -> Limits:
    settings, known = dict(assignment.config.Limits), [field.name for field in fields(Limits)]
    for name, value in settings.items():
        if name not in known:
            raise LabError(f"c.Limits.{name} is not a limit. Choose from {', '.join(known)}.")
        if not isinstance(value, int | float) or value <= 0:
            raise LabError(f"c.Limits.{name} must be a positive number, not {value!r}.")
    whole = {name: int(value) for name, value in settings.items() if "seconds" not in name}
    return Limits(**settings | whole)


def course_modules(root: Path, sources: Iterable[str]) -> dict[Path, str]:
    """Return the course's own modules that these import, directly or not."""
    pending, found = list(sources), {}
    while pending:
        names = {name.partition(".")[0] for name in imported_modules(statements(pending.pop()))}
        for name in sorted(names - {"labutils", "labkit"}):
            for path in [*root.glob(f"{name}.py"), *sorted((root / name).rglob("*.py"))]:
                if path not in found:
                    found[path] = path.read_text(encoding="utf-8", errors="replace")
                    pending.append(found[path])
    return found


def _require_marks_to_count(master: Master) -> None:
    """Only a test's last value is read, and a test that ends with none gives full marks."""
    if not any("labutils" in cell.source for cell in master.cells if cell.statements):
        return  # any `mark` is the notebook's own
    for cell in (master.cells[index] for index in master.subjects):
        if _loses_a_mark([statement.node for statement in cell.statements]):
            raise LabError(
                f"In {master.filename}, the result of a `mark(…)` in `{cell.grade_id}` would not "
                "count. Give each `mark(…)` a test cell, of which it is the last statement."
            )


def _loses_a_mark(code: list[ast.stmt]) -> bool:
    nodes = [node for statement in code for node in ast.walk(statement)]
    if not any(map(is_mark, nodes)):
        return False
    if any(isinstance(n, ast.Expr) and is_mark(n.value) and n is not code[-1] for n in nodes):
        return True
    has_value = isinstance(code[-1], ast.Expr) and not ast.unparse(code[-1]).startswith("print(")
    return not has_value and not any(isinstance(node, ast.Assert) for node in nodes)


def require_python(assignment: Assignment, masters: list[Master]) -> None:
    for master in masters:
        language = master.metadata.get("kernelspec", {}).get("language") or "python"
        if language.lower().startswith("python"):
            continue
        raise OtherLanguage(
            f"{master.filename} is in {language}, and reglab grades only Python. To grade it with "
            "stock nbgrader, which does not confine students' code, run:\n"
            f"  nbgrader generate_assignment {assignment.name}\n"
            f"  nbgrader autograde {assignment.name} "
            "--Autograde.exporter_class=nbconvert.NotebookExporter\n"
            f"  nbgrader generate_feedback {assignment.name} "
            "--GenerateFeedback.exporter_class=nbconvert.HTMLExporter"
        )
