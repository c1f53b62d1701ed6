"""The zip that Gradescope builds its image from: the course, this grader and two scripts."""

import json
import re
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

import labkit
import labsandbox
import labutils
from labkit.notebook.statements import imported_modules, statements
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import CACHE, Files, files_in, write_all, zipped
from labutils.grading.digests import spec_digest
from labutils.grading.master_reader import read_with_earlier
from labutils.grading.spec import GradingSpec
from labutils.grading.spec_reader import read_spec
from labutils.lms.gradescope.results import UNFINISHED, not_graded

_SCRIPTS = ("setup.sh", "run_autograder")
# The settings that bear on a mark. Others may name students, or places on this machine.
_SETTINGS = """
    Autograde ClearHiddenTests ClearMarkScheme ClearSolutions IncludeHeaderFooter InstantiateTests
    Limits LockCells Release
"""
_SECONDS_TO_SPARE = 30


def bundle(assignment: Assignment, spec: GradingSpec, minutes: int) -> bytes:
    """`minutes` is how long Gradescope lets the autograder run."""
    course = _course(assignment, spec)
    requirements = _requirements(spec, course)
    texts = {
        "assignment": assignment.name,
        "seconds": str(60 * minutes - _SECONDS_TO_SPARE),
        "unfinished.json": json.dumps(not_graded(UNFINISHED)),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "requirements.txt": "\n".join(requirements),
        "constraints.txt": "\n".join(_pins(requirements)),
        # Reading them as text undoes the line endings of a checkout on Windows.
        **{name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SCRIPTS},
    }
    files = {name: f"{text.rstrip()}\n".encode() for name, text in texts.items()}
    files |= {f"course/{name}": data for name, data in course.items()}
    for package in (labkit, labsandbox, labutils):
        files |= files_in(Path(package.__path__[0]), f"packages/{package.__name__}/")
    starter = "packages/labutils/starter/"
    return zipped({name: files[name] for name in files if not name.startswith(starter)}, dated=0)


def _course(assignment: Assignment, spec: GradingSpec) -> Files:
    """Return a course of only what grading needs, in nbgrader's usual layout."""
    root, settings = assignment.root, _settings(assignment)
    files = {"nbgrader_config.py": b"", "nbgrader_config.json": json.dumps(settings).encode()}
    for name in read_with_earlier(assignment):
        needed = replace(assignment, name=name)
        files |= files_in(needed.source, f"source/{name}/")
        for path in (needed.history, needed.first_questions):
            files |= _named(path, f"release/{path.name}")
    names = assignment.course_inputs()
    names += [module + end for module in spec.private - {"labutils"} for end in ("", ".py")]
    names += [f"{CACHE}/{path.name}" for path in (root / CACHE).glob("*.json")]
    for name in names:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise LabError(f"{name} is outside the course. Give it a path from the course folder.")
        files |= _named(root / name, Path(name).as_posix())
    _check_complete(assignment, spec, files, settings)
    return files


def _named(path: Path, name: str) -> Files:
    return {name: path.read_bytes()} if path.is_file() else files_in(path, f"{name}/")


def _settings(assignment: Assignment) -> dict[str, Any]:
    settings: dict[str, Any] = {"CourseDirectory": {"ignore": assignment.coursedir.ignore}}
    for section in _SETTINGS.split():
        for name, value in assignment.config[section].items():
            with suppress(TypeError):
                settings.setdefault(section, {})[name] = json.loads(json.dumps(value))
    return settings


def _check_complete(
    assignment: Assignment, spec: GradingSpec, files: Files, settings: dict[str, Any]
) -> None:
    """Equal digests mean equal marks."""
    with tempfile.TemporaryDirectory() as folder:
        write_all(Path(folder), files)
        config = Config(json.loads(json.dumps(settings)))
        config.CourseDirectory.root = folder
        copy = read_spec(Assignment(CourseDirectory(config=config), assignment.name, config))
        if spec_digest(copy) != spec_digest(spec):
            differing = {name for name, _ in copy.files.items() ^ spec.files.items()}
            raise LabError(
                "A copy of this course would not give the same marks, because of "
                f"{', '.join(sorted(differing)) or 'a setting or a file outside the course'}. "
                "Keep what the notebooks need beside them, with no dot at the start of a name."
            )


def _requirements(spec: GradingSpec, course: Files) -> list[str]:
    """The grader's own libraries, and those that the course imports."""
    code = [s for m in [*spec.earlier, *spec.masters] for cell in m.cells for s in cell.statements]
    modules = [data.decode(errors="replace") for n, data in course.items() if n.endswith(".py")]
    code += [statement for text in modules for statement in statements(text)]
    providers = metadata.packages_distributions()
    imported = {
        name
        for module in imported_modules(code)
        for name in providers.get(module.partition(".")[0], [])
    }
    own = [line for line in metadata.requires("regression-lab") or [] if "extra ==" not in line]
    return [*own, *sorted(imported - {"regression-lab"})]


def _pins(requirements: list[str]) -> list[str]:
    """An answer can pass with one version of a library and fail with the next."""
    pins = set()
    for line in requirements:
        name = re.split(r"[^\w.-]", line)[0]
        with suppress(metadata.PackageNotFoundError):
            pins.add(f"{name}=={metadata.version(name).partition('+')[0]}")
    return sorted(pins)
