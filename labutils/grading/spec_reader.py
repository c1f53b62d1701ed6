"""Reading the grading spec from the course, and the digests that say when marks are out of date."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import labkit
import labsandbox
from labkit.notebook.statements import imported_modules, statements
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import digest
from labutils.grading.execution.limits import Limits
from labutils.grading.given_files import given_files
from labutils.grading.master import Master, Role
from labutils.grading.master_reader import read_with_earlier
from labutils.grading.spec import GradingSpec
from labutils.grading.store.releases import added_questions
from labutils.grading.store.saved_result import read_saved


class OtherLanguage(LabError):
    """The notebooks are not Python's."""


def read_spec(assignment: Assignment) -> GradingSpec:
    *before, masters = read_with_earlier(assignment).values()
    require_python(assignment, masters)
    given = given_files(assignment, masters)
    editable = assignment.config.Autograde.get("exclude_overwriting", {}).get(assignment.name, [])
    tests = [master.cells[index].source for master in masters for index in master.subjects]
    own_modules = _course_modules(assignment.root, tests)
    return GradingSpec(
        masters,
        [master for group in before for master in group],
        given.released | given.for_grading,
        given.released,
        frozenset(editable),
        added_questions(assignment, masters),
        frozenset(
            [
                "labutils",
                *(p.relative_to(assignment.root).parts[0].removesuffix(".py") for p in own_modules),
            ]
        ),
        read_limits(assignment),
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


def spec_digest(spec: GradingSpec) -> str:
    """Changes whenever a mark might. Prose has no part in it."""
    here = Path(__file__).parent
    packages = [here, here.with_name("exercises"), here.with_name("reference")]
    packages += [Path(labkit.__path__[0]), Path(labsandbox.__path__[0])]
    code = sorted({path for package in packages for path in package.rglob("*.py")})
    cells = [
        (master.name, cell.role.value, cell.grade_id, cell.points, cell.source)
        for master in [*spec.earlier, *spec.masters]
        for cell in master.cells
        if cell.cell_type == "code"
    ]
    files = [piece for item in spec.files.items() for piece in item]
    settings = cells, question_digests(spec.root, spec.masters), spec.limits, sorted(spec.editable)
    return digest([repr(settings), *files, *(path.read_bytes() for path in code)])


def is_behind(assignment: Assignment, graded: Iterable[str]) -> bool:
    """Whether grading again might change the marks of the first of these students."""
    saved = read_saved(assignment, next(iter(graded), "."))
    try:
        return bool(saved and saved.spec != spec_digest(read_spec(assignment)))
    except LabError:
        return True


def question_digests(root: Path, masters: list[Master]) -> dict[str, str]:
    """By key: changes only with the question's points, or the code that tests it."""

    def pieces(master: Master, index: int) -> list[str]:
        cell = master.cells[index]
        test = [cell.source] if cell.role is Role.TEST else []
        texts = [*test, *_course_modules(root, test).values()]
        # Not the syntax tree: marks may be read under another Python than graded them.
        lines = (line.rstrip() for text in texts for line in text.splitlines())
        return [str(cell.points), *(x for x in lines if x and not x.lstrip().startswith("#"))]

    return {
        key: digest(pieces(master, index))[:16]
        for master in masters
        for key, index in master.questions.items()
    }


def _course_modules(root: Path, sources: Iterable[str]) -> dict[Path, str]:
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
