"""What students have been given: the cells of every release, and the questions of the first."""

from collections.abc import Iterable
from pathlib import Path

from labkit.notebook.outline import Role, fingerprint
from labutils.assignment import Assignment
from labutils.files import write_whole
from labutils.grading.master import Master


def released_cells(assignment: Assignment) -> frozenset[str]:
    """Return a fingerprint of every cell that has ever been released."""
    return frozenset(_lines(assignment.history))


def remember_release(
    assignment: Assignment, masters: list[Master], more: Iterable[str] = ()
) -> None:
    """Note the released cells, so that after an edit their old texts do not pass for work."""
    questions = {key for master in masters for key in master.questions}
    if not assignment.first_questions.is_file():
        _write(assignment.first_questions, questions - added_questions(assignment, masters))
    texts = [*more, *(cell.released for master in masters for cell in master.cells)]
    _write(assignment.history, released_cells(assignment).union(map(fingerprint, texts)))


def added_questions(assignment: Assignment, masters: list[Master]) -> frozenset[str]:
    """Return the keys of the questions that an earlier release lacked."""
    if assignment.first_questions.is_file():
        first = _lines(assignment.first_questions)
        return frozenset(key for master in masters for key in master.questions if key not in first)
    # A version 1 course has only the fingerprints. A written question is known by its wording.
    known = released_cells(assignment)
    return frozenset(
        key
        for master in (masters if known else [])
        for key, index in master.questions.items()
        if fingerprint(master.cells[index - (master.cells[index].role is Role.MANUAL)].released)
        not in known
    )


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines() if path.is_file() else []


def _write(path: Path, lines: Iterable[str]) -> None:
    write_whole(path, "".join(f"{line}\n" for line in sorted(lines)))
