"""Ways of mangling a notebook that must cost no marks: the demo's, and more."""

import copy

from labutils.files import Files
from labutils.sample import mangling
from labutils.sample.mangling import Notebooks
from labutils.sample.students import as_files


def with_byte_order_mark(notebooks: Notebooks) -> Files:
    return {name: b"\xef\xbb\xbf" + data for name, data in as_files(notebooks).items()}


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


MANGLINGS = (
    mangling.renamed,
    with_byte_order_mark,
    mangling.metadata_stripped,
    cells_duplicated,
    tests_deleted,
    mangling.with_a_crashing_cell,
)
