"""Making a course folder, and opening its assignments."""

import shutil
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from labutils.assignment import Assignment, assignments_in
from labutils.errors import LabError
from labutils.files import STARTER

LAB = "regression"
CONFIG = "nbgrader_config.py"
LITTER = shutil.ignore_patterns(".*", "__pycache__", "*.zip")


def open_assignments(root: Path) -> list[Assignment]:
    """Return every assignment of the course in `root`."""
    root = root.resolve()
    if not (root / CONFIG).is_file():
        raise LabError(
            f"{root} is not a course folder: it has no {CONFIG}. "
            "Change to your course, or make one with `reglab init DIR`."
        )
    config = _read_config(root)
    config.CourseDirectory.root = str(root / config.CourseDirectory.get("root", "."))
    try:
        coursedir = CourseDirectory(config=config)
    except Exception as error:
        raise LabError(f"{CONFIG} has an error: {error}") from error
    if not (found := assignments_in(coursedir, config)):
        where = Path(coursedir.root, coursedir.source_directory)
        raise LabError(f"There is no assignment: no folder in {where} holds a notebook.")
    return found


def open_course(root: Path, name: str | None = None) -> Assignment:
    """Return one assignment. Its name is needed only where the course has several."""
    found = {assignment.name: assignment for assignment in open_assignments(root)}
    if name is None and len(found) == 1:
        (name,) = found
    if name not in found:
        problem = f"There is no assignment {name}" if name else "Which assignment is this for?"
        choices = "".join(f"\n  --assignment {choice}" for choice in found)
        raise LabError(f"{problem}{'.' if name else ''} Give one of:{choices}")
    return found[name]


def init_course(root: Path) -> Assignment:
    """Make a new course in `root`, which must be missing or empty."""
    if root.is_file() or any(path.name not in (".git", ".venv") for path in root.glob("*")):
        raise LabError(f"{root} is not empty. Give `reglab init` a new folder.")
    for folder in (f"source/{LAB}", "data"):
        shutil.copytree(STARTER / folder, root / folder, ignore=LITTER)
    shutil.copyfile(STARTER / CONFIG, root / CONFIG)
    shutil.copyfile(Path(__file__).parent / "templates" / "gitignore", root / ".gitignore")
    return open_course(root)


def _read_config(root: Path) -> Config:
    """Read the files that nbgrader reads: the system's, then the user's, then the course's."""
    config = Config()
    for folder in [*reversed(jupyter_config_path()), str(root)]:
        for loader, ending in ((PyFileConfigLoader, ".py"), (JSONFileConfigLoader, ".json")):
            path = Path(folder, CONFIG).with_suffix(ending)
            try:
                config.merge(loader(path.name, folder).load_config() if path.is_file() else {})
            except Exception as error:
                raise LabError(f"{path} has an error: {error}") from error
    return config
