"""Which of the files beside the masters students may have."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.utils import find_all_files

from labkit.notebook.cells import parse_notebook
from labkit.notebook.files import LITTER, Unreadable, list_files
from labkit.notebook.support import is_named_in
from labutils.assignment import Assignment
from labutils.files import Files
from labutils.grading.master import Master
from labutils.grading.master_reader import uses_kit
from labutils.grading.secrets import Sealed, Secrets, cells_in, divide, letters


@dataclass
class GivenFiles:
    """Students get `released`. Their notebooks are run beside `for_grading` too."""

    released: Files = field(default_factory=dict)
    for_grading: Files = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # and why
    # Files that the notebooks need, and that hold an answer: only the instructor can settle these.
    needed_but_secret: list[str] = field(default_factory=list)


def given_files(assignment: Assignment, masters: list[Master]) -> GivenFiles:
    own = cells_in(assignment.source)
    every = [*own, *(cell for other in assignment.siblings() for cell in cells_in(other.source))]
    secrets = Secrets(every)
    shown = _joined(divide(cell)[0] for cell in own)
    code = _joined(divide(cell)[0] for cell in own if cell.cell_type == "code")
    solved = _joined(divide(cell)[1].get("SOLUTION", "") for cell in own if cell.statements)
    own_tests, tests = (
        _joined(divide(cell)[1].get("HIDDEN TESTS", "") for cell in cells) for cells in (own, every)
    )
    candidates = _candidates(assignment, masters, "data/" in shown + solved + own_tests)
    for name, path in candidates.items():
        if name.endswith(".py") and is_named_in(name, code + solved):
            code += path.read_text(encoding="utf-8", errors="replace")
    # A file of somebody's answers defines the exercises' functions, in whatever words.
    definitions = [letters(f"def {n}") for m in masters for n in m.by_function if len(n) > 3]
    allowed = assignment.config.Release.get("allow", [])
    found = GivenFiles()
    for name, path in candidates.items():
        data, is_needed = path.read_bytes(), is_named_in(name, code + solved)
        try:
            is_secret = secrets.found_in(name, data, [] if is_needed else definitions)
            why = "it holds a solution, a mark scheme or a hidden test" if is_secret else ""
        except Sealed:
            is_named = is_named_in(name, shown + solved)
            why = "" if is_named else "it cannot be searched for answers, and no notebook names it"
        if name in allowed:
            found.released[name] = data
        elif is_named_in(name, tests) and not is_named_in(name, shown + code + solved):
            found.left_out[name] = "only hidden tests use it"
            found.for_grading |= {name: data} if is_named_in(name, own_tests) else {}
        elif why and is_needed:
            found.for_grading[name] = data
            found.needed_but_secret.append(name)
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
