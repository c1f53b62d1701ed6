"""Reading the master notebooks, with nbgrader's own idea of what students were given."""

import contextlib
import copy
import json
import re
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import nbformat
from nbgrader import preprocessors, utils
from traitlets.config import Config

from labkit.notebook.outline import Role, side_by_side
from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import CACHE, digest, write_whole
from labutils.grading.master import Delimiters, Master, MasterCell
from labutils.grading.store.releases import released_cells

DEMO_TAG = "demo"
_CLEARING = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
)


def read_masters(source: Path, config: Config | None = None) -> list[Master]:
    """Return the notebooks in `source` that ask or mark anything, in the order of their names."""
    masters = []
    for path in sorted(source.glob("*.ipynb")):
        try:
            text = path.read_text(encoding="utf-8-sig")
            if text.strip() and (master := _read(path, text, config or Config())):
                masters.append(master)
        except Exception as error:
            raise LabError(f"{path} cannot be used: {error}") from error
    if not masters:
        raise LabError(f"No notebook in {source} has a cell that nbgrader marks.")
    for one, other in combinations(masters, 2):
        if _is_copy(one, other):
            raise LabError(
                f"{one.filename} and {other.filename} are copies of one notebook, so students "
                f"would get it twice. Move the spare one out of {source}."
            )
    return side_by_side(masters)


def read_with_earlier(assignment: Assignment) -> dict[str, list[Master]]:
    """Return, by assignment, its masters and those that they load functions from, its own last."""
    found = {assignment.name: read_masters(assignment.source, assignment.config)}
    history = set(released_cells(assignment))
    for sibling in reversed(assignment.siblings()):
        held = {master.name for masters in found.values() for master in masters}
        wanted = {name for masters in found.values() for m in masters for name in m.reuses} - held
        if any((sibling.source / f"{name}.ipynb").is_file() for name in wanted):
            found = {sibling.name: read_masters(sibling.source, sibling.config)} | found
            history |= released_cells(sibling)
    together = iter(side_by_side([m for masters in found.values() for m in masters], history))
    return {name: [next(together) for _ in masters] for name, masters in found.items()}


def uses_kit(masters: Iterable[Master]) -> bool:
    return any("labkit" in cell.released for m in masters for cell in m.cells if cell.statements)


def delimiters_in(config: Config) -> dict[str, Delimiters]:
    solution = preprocessors.ClearSolutions(config=config)
    tests = preprocessors.ClearHiddenTests(config=config)
    scheme = preprocessors.ClearMarkScheme(config=config)
    return {
        "solution": Delimiters(solution.begin_solution_delimeter, solution.end_solution_delimeter),
        "tests": Delimiters(tests.begin_test_delimeter, tests.end_test_delimeter),
        "scheme": Delimiters(scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    }


def _read(path: Path, text: str, config: Config) -> Master | None:
    notebook = nbformat.convert(nbformat.reader.reads(text), 4)
    if not any(_role(cell) in (Role.ANSWER, Role.TEST, Role.MANUAL) for cell in notebook.cells):
        return None
    root = Path(config.CourseDirectory.get("root") or path.parents[2])
    with contextlib.chdir(root):
        notebook, _ = preprocessors.IncludeHeaderFooter(config=config).preprocess(notebook, {})
        notebook = _with_autotests(notebook, path, root, config)
    for cell in notebook.cells:
        cell.get("outputs", []).clear()
    released = copy.deepcopy(notebook)
    for preprocessor in _CLEARING:
        released, _ = preprocessor(config=config).preprocess(released, {})
    cells, section = [], ""
    for cell, given in zip(notebook.cells, released.cells, strict=True):
        if cell.cell_type == "markdown" and not utils.is_solution(cell):
            section = [section, *re.findall(r"(?m)^##? +(.+)$", given.source)][-1]
        grading = cell.metadata.get("nbgrader", {})
        cells.append(
            MasterCell(
                role=_role(cell),
                cell_type=cell.cell_type,
                id=cell.get("id", ""),
                grade_id=grading.get("grade_id", ""),
                points=float(grading.get("points", 0)),
                released=given.source,
                is_solution=utils.is_solution(cell),
                is_locked=utils.is_locked(cell),
                source=cell.source,
                metadata=json.loads(json.dumps(given.metadata)),
                section=section,
            )
        )
    metadata = {key: value for key, value in notebook.metadata.items() if key != "widgets"}
    metadata = json.loads(json.dumps(metadata))
    return Master(path.stem, tuple(cells), metadata=metadata, delimiters=delimiters_in(config))


def _with_autotests(
    notebook: nbformat.NotebookNode, path: Path, root: Path, config: Config
) -> nbformat.NotebookNode:
    """Write out AUTOTEST lines. That takes a kernel, so the result is kept until a file changes."""
    step = preprocessors.InstantiateTests(config=config)
    if not any(
        c.cell_type == "code" and step.autotest_delimiter in c.source for c in notebook.cells
    ):
        return notebook
    files = [folder / step.autotest_filename for folder in (root, path.parent)]
    files += sorted(path.parent.glob("[!.]*"))
    inputs = [file.read_bytes() for file in files if file.is_file() and file.suffix != ".ipynb"]
    kept = root / CACHE / f"{digest([*inputs, *(cell.source for cell in notebook.cells)])}.json"
    if not kept.is_file():
        done, _ = step.preprocess(copy.deepcopy(notebook), {"metadata": {"path": str(path.parent)}})
        write_whole(kept, json.dumps([cell.source for cell in done.cells]))
    for cell, source in zip(notebook.cells, json.loads(kept.read_bytes()), strict=True):
        cell.source = source
    return notebook


def _role(cell: nbformat.NotebookNode) -> Role:
    code = cell.cell_type == "code"
    if utils.is_task(cell) or (utils.is_grade(cell) and (utils.is_solution(cell) or not code)):
        return Role.MANUAL
    if utils.is_grade(cell):
        return Role.TEST
    if utils.is_solution(cell):
        return Role.ANSWER
    if not code:
        return Role.TEXT
    return Role.DEMO if DEMO_TAG in cell.metadata.get("tags", []) else Role.GIVEN


def _is_copy(one: Master, other: Master) -> bool:
    """Two notebooks may share a set-up and their ids, but not most of their answers."""
    first, second = (
        {(c.grade_id, c.source) for c in m.cells if c.is_solution} for m in (one, other)
    )
    return 2 * len(first & second) > max(len(first), len(second))
