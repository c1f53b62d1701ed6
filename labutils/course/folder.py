"""Making a course folder, and opening its assignments."""

import json
from pathlib import Path, PurePath

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from labutils.assignment import Assignment, assignments_in
from labutils.course.deadline import LAB
from labutils.errors import LabError
from labutils.files import GUIDE, STARTER, files_in, write_all

CONFIG = "nbgrader_config.py"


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


def init_course(root: Path, weekly: bool = False) -> Assignment:
    """Make a new course in `root`, which must be missing or empty. Return its first assignment."""
    if root.is_file() or any(path.name not in (".git", ".venv") for path in root.glob("*")):
        raise LabError(f"{root} is not empty. Give `reglab init` a new folder.")
    config = (STARTER / CONFIG).read_text(encoding="utf-8")
    files = files_in(STARTER / "data", "data/") | {
        GUIDE.as_posix(): (STARTER / GUIDE).read_bytes(),
        ".gitignore": (Path(__file__).parent / "templates" / "gitignore").read_bytes(),
    }
    for week, master in enumerate(sorted((STARTER / "source" / LAB).glob("[0-9]*.ipynb")), 1):
        files[f"source/{LAB}{f'-{week}' * weekly}/{master.name}"] = master.read_bytes()
    if weekly:
        weeks = [PurePath(name).parent.name for name in files if name.startswith("source/")]
        config = config.replace(f'"{LAB}": {{', f'"{weeks[0]}": {{') + (
            "\n# Every week's zip unpacks into the one folder that a student keeps.\n"
            f'c.Release.folders = dict.fromkeys({json.dumps(weeks)}, "{LAB}")\n'
        )
    write_all(root, files | {CONFIG: config.encode()})
    return open_assignments(root)[0]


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
