"""All that is the same for every student, and a digest that changes whenever a mark might."""

import ast
from dataclasses import fields
from pathlib import Path

from nbgrader.utils import find_all_files

import labkit
import labsandbox
from labkit.notebook.statements import statements
from labsandbox import confine
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.grading.execution.launcher import Isolation
from labutils.grading.execution.limits import Limits
from labutils.grading.master import Role
from labutils.grading.master_reader import read_masters
from labutils.grading.reading import list_files
from labutils.grading.scoring.submission_grader import GradingSpec
from labutils.grading.store.saved_result import digest


def grading_spec(assignment: Assignment) -> GradingSpec:
    root, source = assignment.root, assignment.source
    # Only what a release holds: a file that nbgrader is told to ignore may be a secret.
    released = find_all_files(str(source), [*assignment.coursedir.ignore, "*.ipynb"])
    beside = {Path(path): Path(path).relative_to(source) for path in sorted(released)}
    beside |= {path: path.relative_to(root) for path in list_files(root / "data")}
    return GradingSpec(
        read_masters(source, assignment.config, assignment.earlier_cells()),
        {name.as_posix(): path.read_bytes() for path, name in beside.items()},
        _limits(dict(assignment.config.Limits)),
        Isolation(hidden=(root,), confine=not confine.obstacle()),
        root,
        source,
    )


def spec_digest(spec: GradingSpec) -> str:
    here = Path(__file__).parent
    packages = [here, here.with_name("exercises"), here.with_name("reference")]
    packages += [Path(labkit.__path__[0]), Path(labsandbox.__path__[0])]
    code = {path for package in packages for path in package.rglob("*.py")}
    texts = [path.read_text(encoding="utf-8") for path in sorted(code)] + _course_modules(spec)
    files = [piece for item in spec.files.items() for piece in item]
    masters = [(master.name, master.cells) for master in spec.masters]
    return digest([repr(masters), repr(spec.limits), *files, *texts])


def _course_modules(spec: GradingSpec) -> list[str]:
    """Return the text of the course's own modules that tests import, directly or not."""
    pending = [c.source for m in spec.masters for c in m.cells if c.role is Role.TEST]
    found: dict[Path, str] = {}
    while pending:
        for name in _imported(pending.pop()) - {"labutils", "labkit", ""}:
            for path in [*spec.root.glob(f"{name}.py"), *(spec.root / name).rglob("*.py")]:
                if path not in found:
                    found[path] = path.read_text(encoding="utf-8", errors="replace")
                    pending.append(found[path])
    return [found[path] for path in sorted(found)]


def _imported(source: str) -> set[str]:
    nodes = [node for statement in statements(source) for node in ast.walk(statement.node)]
    names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names}


def _limits(settings: dict[str, float]) -> Limits:
    known = [field.name for field in fields(Limits)]
    for name, value in settings.items():
        if name not in known:
            raise LabError(f"c.Limits.{name} is not a limit. Choose from {', '.join(known)}.")
        if not isinstance(value, int | float) or value <= 0:
            raise LabError(f"c.Limits.{name} must be a positive number, not {value!r}.")
    whole = {name: int(value) for name, value in settings.items() if "seconds" not in name}
    return Limits(**settings | whole)  # type: ignore[arg-type]
