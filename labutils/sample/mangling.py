"""What students and their editors do to notebooks. Each function returns the files handed in."""

import copy
from collections.abc import Callable

from labutils.files import Files
from labutils.sample.students import Notebook, as_files

Notebooks = dict[str, Notebook]
Saving = Callable[[Notebooks], Files]


def renamed(notebooks: Notebooks) -> Files:
    files = as_files(notebooks).values()
    return {f"lab ({number}).ipynb": data for number, data in enumerate(reversed(files))}


def with_byte_order_mark(notebooks: Notebooks) -> Files:
    return {name: b"\xef\xbb\xbf" + data for name, data in as_files(notebooks).items()}


def metadata_stripped(notebooks: Notebooks) -> Files:
    for notebook in notebooks.values():
        notebook["metadata"] = {}
        for number, cell in enumerate(notebook["cells"]):
            cell.update(metadata={}, id=str(number))
    return as_files(notebooks)


def cells_duplicated(notebooks: Notebooks) -> Files:
    for notebook in notebooks.values():
        graded = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        graded = [cell for cell in graded if "nbgrader" in cell["metadata"]]
        for cell in graded[2:4]:
            notebook["cells"].insert(notebook["cells"].index(cell), copy.deepcopy(cell))
    return as_files(notebooks)


def tests_deleted(notebooks: Notebooks) -> Files:
    for notebook in notebooks.values():
        notebook["cells"] = [c for c in notebook["cells"] if not c["source"].startswith("check(")]
    return as_files(notebooks)


def with_a_crashing_cell(notebooks: Notebooks) -> Files:
    cell = {"cell_type": "code", "source": "import os\nos._exit(1)", "metadata": {}}
    next(iter(notebooks.values()))["cells"].insert(8, cell)
    return as_files(notebooks)


def truncated(notebooks: Notebooks) -> Files:
    files = as_files(notebooks)
    last = max(files)
    return files | {last: files[last][:3000]}


# These must cost no marks. `truncated` must give needs-attention.
HARMLESS: tuple[Saving, ...] = (
    renamed,
    with_byte_order_mark,
    metadata_stripped,
    cells_duplicated,
    tests_deleted,
    with_a_crashing_cell,
)
