"""Reading the master notebooks, with nbgrader's own idea of what students were given."""

import copy
import json
import re
from dataclasses import replace
from pathlib import Path

import nbformat
from nbgrader import preprocessors, utils
from traitlets.config import Config

from labutils.errors import LabError
from labutils.grading.master import Master, MasterCell, Role, fingerprint

DEMO_TAG = "demo"
_CLEARING = (
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
)


def read_masters(
    source: Path, config: Config | None = None, earlier: frozenset[str] = frozenset()
) -> list[Master]:
    """Return the notebooks in `source`, in the order of their names.

    `earlier` holds the fingerprints of the cells in earlier releases.
    """
    paths = sorted(source.glob("*.ipynb"))
    if not paths:
        raise LabError(f"There are no notebooks in {source}.")
    masters = []
    for path in paths:
        try:
            masters.append(_read(path, config or Config()))
        except Exception as error:
            raise LabError(f"{path} cannot be used: {error}") from error
    untouched = earlier | {fingerprint(cell.released) for m in masters for cell in m.cells}
    return [replace(master, untouched=untouched) for master in masters]


def _read(path: Path, config: Config) -> Master:
    notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    if any(re.search(r"(?m)^\s*### (HASHED )?AUTOTEST", cell.source) for cell in notebook.cells):
        raise ValueError("nbgrader's AUTOTEST lines are not supported; write plain asserts")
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
                source=cell.source,
                released=given.source,
                metadata=json.loads(json.dumps(given.metadata)),
                section=section,
            )
        )
    return Master(path.stem, tuple(cells), json.loads(json.dumps(notebook.metadata)))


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
