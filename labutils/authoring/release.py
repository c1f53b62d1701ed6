"""What students get: the notebooks without answers, the files beside them, and the kit."""

import ast
import json
import logging
import tempfile
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells

from labkit.notebook.cells import parse_notebook
from labkit.notebook.statements import statements
from labutils.assignment import Assignment
from labutils.authoring.kit import kit
from labutils.errors import LabError
from labutils.files import Files, mirror, write_whole, zipped
from labutils.grading.given_files import given_files
from labutils.grading.master import Master
from labutils.grading.master_reader import read_with_earlier, uses_kit
from labutils.grading.secrets import letters
from labutils.grading.store.releases import remember_release


@dataclass(frozen=True)
class StudentFiles:
    masters: list[Master]
    notebooks: Files
    beside: Files
    left_out: dict[str, str]  # and why


def student_files(assignment: Assignment, notebooks: Files | None = None) -> StudentFiles:
    """Give `notebooks` if nbgrader has just made them. Raises LabError rather than leak."""
    by_assignment = read_with_earlier(assignment)
    masters = by_assignment[assignment.name]
    given = given_files(assignment, masters)
    beside = {name: data for name, data in given.released.items() if not name.endswith(".ipynb")}
    wanted = {master.filename for master in masters} | (given.released.keys() - beside.keys())
    made = _generated(assignment, wanted) if notebooks is None else notebooks
    made = {name: _without_leftovers(data) for name, data in made.items() if name in wanted}
    leaks = {name: f"another cell shows the answer to {cell}" for name, cell in _pasted(masters)}
    leaks |= given.needed_but_secret
    for name in leaks.keys() - set(assignment.config.Release.get("allow", [])):
        raise LabError(
            f"{name} cannot be released: {leaks[name]}. Take the answer out; or, if students may "
            f"see it, set c.Release.allow = [{name!r}]."
        )
    if uses_kit(masters):
        beside = kit(assignment, by_assignment) | beside
    return StudentFiles(masters, made, beside, given.left_out)


def publish(assignment: Assignment, release: StudentFiles) -> None:
    """Write the release folder and its zip."""
    cells = [cell.source for data in release.notebooks.values() for cell in parse_notebook(data)]
    remember_release(assignment, release.masters, cells)
    files = release.notebooks | release.beside
    mirror(assignment.release, files)
    top = assignment.config.Release.get("folders", {}).get(assignment.name, assignment.name)
    edited = max((assignment.source / name).stat().st_mtime for name in release.notebooks)
    write_whole(assignment.archive, zipped({f"{top}/{n}": files[n] for n in files}, edited))


class _OnlyNotebooks(GenerateAssignment):
    """nbgrader's converter, on some notebooks and with nothing else copied."""

    wanted: Container[str] = ()

    def init_notebooks(self) -> None:
        super().init_notebooks()
        for paths in self.assignments.values():
            paths[:] = [path for path in paths if Path(path).name in self.wanted]

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        pass


def _generated(assignment: Assignment, wanted: Container[str]) -> Files:
    """Return what `nbgrader generate_assignment` makes, without touching the course."""
    log = logging.getLogger("reglab.release")
    with tempfile.TemporaryDirectory() as scratch:
        coursedir = CourseDirectory(
            config=assignment.config, assignment_id=assignment.name, release_directory=scratch
        )
        converter = _OnlyNotebooks(coursedir, config=assignment.config.copy(), log=log)
        converter.wanted, converter.post_convert_hook = wanted, lambda **_: None
        converter.preprocessors = [p for p in converter.preprocessors if p is not SaveCells]
        try:
            converter.start()
        except NbGraderException as error:
            raise LabError("nbgrader could not make the students' notebooks.") from error
        return notebooks_in(replace(assignment, coursedir=coursedir).release)


def notebooks_in(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*.ipynb"))}


def _without_leftovers(data: bytes) -> bytes:
    """nbgrader clears a model answer's text, but not its pictures, nor widgets' saved outputs."""
    notebook = json.loads(data)
    answers = [c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")]
    removed = [notebook["metadata"].pop("widgets", None)]
    for cell in answers:
        pictures, text = cell.get("attachments", {}), "".join(cell["source"])
        removed += [pictures.pop(name) for name in list(pictures) if name not in text]
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() if any(removed) else data


def _pasted(masters: list[Master]) -> list[tuple[str, str]]:
    """Return each notebook that shows students a model answer, with that answer's id."""

    def pieces(cell_type: str, text: str) -> set[bytes]:
        """Whole functions without their comments and docstrings, or whole paragraphs."""
        if cell_type != "code":
            return {x for paragraph in text.split("\n\n") if len(x := letters(paragraph)) > 100}
        return {
            repr([node.name, *map(ast.dump, node.body[bool(ast.get_docstring(node)) :])]).encode()
            for statement in statements(text)
            if isinstance(node := statement.node, ast.FunctionDef | ast.ClassDef)
        }

    secrets = {
        piece: cell.grade_id
        for master in masters
        for cell in master.cells
        if cell.is_solution
        for piece in pieces(cell.cell_type, cell.source) - pieces(cell.cell_type, cell.released)
    }
    return [
        (master.filename, secrets[piece])
        for master in masters
        for cell in master.cells
        for piece in pieces(cell.cell_type, cell.released) & secrets.keys()
    ]
