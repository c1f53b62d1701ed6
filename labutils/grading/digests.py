"""The digests that say when marks are out of date."""

from collections.abc import Iterable
from pathlib import Path

import labkit
import labsandbox
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import digest
from labutils.grading.master import Master, Role
from labutils.grading.spec import GradingSpec
from labutils.grading.spec_reader import course_modules, read_spec
from labutils.grading.store.saved_result import read_saved


def spec_digest(spec: GradingSpec) -> str:
    """Covers the course's code, files and settings, and ours; not prose, Python or libraries."""
    masters = [*spec.earlier, *spec.masters]
    here = Path(__file__).parent
    packages = [here, here.with_name("exercises"), here.with_name("reference")]
    packages += [Path(labkit.__path__[0]), Path(labsandbox.__path__[0])]
    code = sorted({path for package in packages for path in package.rglob("*.py")})
    cells = [
        (master.name, cell.role.value, cell.grade_id, cell.points, cell.source)
        for master in masters
        for cell in master.cells
        if cell.cell_type == "code"
    ]
    files = [piece for item in spec.files.items() for piece in item]
    tests = cells, question_digests(spec.root, masters)
    settings = spec.limits, spec.zone, sorted(spec.editable)
    return digest([repr(tests), repr(settings), *files, *(path.read_bytes() for path in code)])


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
        texts = [*test, *course_modules(root, test).values()]
        # Not the syntax tree: marks may be read under another Python than graded them.
        lines = (line.rstrip() for text in texts for line in text.splitlines())
        return [str(cell.points), *(x for x in lines if x and not x.lstrip().startswith("#"))]

    return {
        key: digest(pieces(master, index))[:16]
        for master in masters
        for key, index in master.questions.items()
    }
