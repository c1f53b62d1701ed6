"""Which of the files beside the masters students may have."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbgrader.utils import find_all_files

from labkit.notebook.cells import parse_notebook
from labkit.notebook.files import LITTER, Unreadable, list_files
from labkit.notebook.support import is_named_in
from labutils.assignment import Assignment
from labutils.files import Files
from labutils.grading.master import Master
from labutils.grading.master_reader import uses_kit
from labutils.grading.secrets import Sealed, Secrets, cells_in, letters


@dataclass
class GivenFiles:
    """Students get `released`. Their notebooks are run beside `for_grading` too."""

    released: Files = field(default_factory=dict)
    for_grading: Files = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # and why
    # Files that the notebooks need, but that may hold an answer: only the instructor can say.
    needed_but_secret: dict[str, str] = field(default_factory=dict)
    editable: tuple[str, ...] = ()  # a student's own version replaces these


def given_so_far(assignment: Assignment, masters: dict[str, list[Master]]) -> Iterator[GivenFiles]:
    """Yield each assignment's files together with the earlier ones', whose notebooks it runs."""
    before = GivenFiles()
    for name, own in masters.items():
        given = given_files(replace(assignment, name=name), own)
        shipped = given.released.keys() | given.for_grading.keys()
        given.editable += tuple(name for name in before.editable if name not in shipped)
        earlier = {n: data for n, data in before.released.items() if not n.endswith(".ipynb")}
        given.released = earlier | given.released
        kept = {n: data for n, data in before.for_grading.items() if n not in given.released}
        given.for_grading = kept | given.for_grading
        yield (before := given)


def given_files(assignment: Assignment, masters: list[Master]) -> GivenFiles:
    config = assignment.config
    own = cells_in(assignment.source, config)
    every = [*own, *(c for other in assignment.siblings() for c in cells_in(other.source, config))]
    secrets = Secrets(every, config)
    shown = _joined(cell.shown for cell in own)
    code = _joined(cell.shown for cell in own if cell.is_code)
    # A file that a solution only mentions, in a comment, is not one that it needs.
    solved = re.sub(r"(?m)(^|\s)#.*", "", _joined(cell.solution for cell in own if cell.is_code))
    own_tests, tests = (_joined(cell.tests for cell in cells) for cells in (own, every))
    candidates = _candidates(assignment, masters, "data/" in shown + solved + own_tests)
    for name, path in candidates.items():
        if name.endswith(".py") and is_named_in(name, code + solved):
            code += path.read_text(encoding="utf-8", errors="replace")
    # A file of somebody's answers defines the exercises' functions, in whatever words.
    definitions = [letters(f"def {n}") for m in masters for n in m.by_function if len(n) > 3]
    allowed = config.Release.get("allow", [])
    editable = config.Autograde.get("exclude_overwriting", {}).get(assignment.name, [])
    found = GivenFiles(editable=tuple(sorted(editable)))
    for name, path in candidates.items():
        data, is_needed = path.read_bytes(), is_named_in(name, code + solved)
        try:
            is_secret = secrets.found_in(name, data, [] if is_needed else definitions)
            why = "it holds a solution, a mark scheme or a hidden test" if is_secret else ""
        except Sealed:
            why = "it cannot be searched for answers, and the students' notebooks do not name it"
            why = "" if is_named_in(name, shown) else why
        if name in allowed:
            found.released[name] = data
        elif is_named_in(name, tests) and not is_named_in(name, shown + code + solved):
            found.left_out[name] = "only hidden tests use it"
            found.for_grading |= {name: data} if is_named_in(name, own_tests) else {}
        elif why and is_needed:
            found.for_grading[name] = data
            found.needed_but_secret[name] = f"the notebooks use it, but {why}"
        elif why or (why := _why_blank(name, data)):
            found.left_out[name] = why
        else:
            found.released[name] = data
    return found


def _candidates(assignment: Assignment, masters: list[Master], names_data: bool) -> dict[str, Path]:
    source, root = assignment.source, assignment.root
    # A file that nbgrader is told to ignore may be a secret.
    beside = map(Path, sorted(find_all_files(str(source), assignment.coursedir.ignore)))
    found = {path.relative_to(source): path for path in beside}
    if names_data or uses_kit(masters):
        found |= {path.relative_to(root): path for path in list_files(root / "data")}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(map(LITTER.fullmatch, name.parts))
        if name.suffix != ".ipynb"
        or (len(name.parts) == 1 and name.stem not in [master.name for master in masters])
    }


def _why_blank(name: str, data: bytes) -> str:
    """Jupyter leaves an Untitled.ipynb wherever somebody clicks."""
    try:
        is_blank = name.endswith(".ipynb") and not any(c.source for c in parse_notebook(data))
    except Unreadable as why:
        return f"it {why}"
    return "it is empty" if is_blank else ""


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(texts) + "\n"
