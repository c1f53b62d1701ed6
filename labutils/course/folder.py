"""Making and opening a course folder."""

import shutil
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import PyFileConfigLoader

from labutils.errors import LabError
from labutils.grading.assignment import Assignment

ASSIGNMENT = "regression"
CONFIG = "nbgrader_config.py"
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the course inside the package; a checkout is itself the course.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent
LITTER = shutil.ignore_patterns(".*", "__pycache__")


def open_course(root: Path) -> Assignment:
    """Read the configuration of the course in `root`."""
    root = root.resolve()
    if not (root / CONFIG).is_file():
        raise LabError(
            f"{root} is not a course folder: it has no {CONFIG}. "
            "Change to your course, or make one with `reglab init DIR`."
        )
    try:
        config = PyFileConfigLoader(CONFIG, str(root)).load_config()
        config.CourseDirectory.setdefault("root", str(root))
        return Assignment(CourseDirectory(config=config), ASSIGNMENT, config)
    except Exception as error:
        raise LabError(f"{CONFIG} has an error: {error}") from error


def init_course(root: Path) -> Assignment:
    """Make a new course in `root`, which must be missing or empty."""
    if root.is_file() or any(path.name not in (".git", ".venv") for path in root.glob("*")):
        raise LabError(f"{root} is not empty. Give `reglab init` a new folder.")
    for folder in ("source", "data"):
        shutil.copytree(STARTER / folder, root / folder, ignore=LITTER)
    shutil.copyfile(STARTER / CONFIG, root / CONFIG)
    shutil.copyfile(Path(__file__).parent / "templates" / "gitignore", root / ".gitignore")
    return open_course(root)
