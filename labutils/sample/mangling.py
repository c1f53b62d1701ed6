"""What students and their editors do to notebooks. Each function returns the files handed in."""

from collections.abc import Callable

from labutils.files import Files
from labutils.sample.students import Notebook, as_files

Notebooks = dict[str, Notebook]
Saving = Callable[[Notebooks], Files]


def renamed(notebooks: Notebooks) -> Files:
    files = as_files(notebooks).values()
    return {f"lab ({number}).ipynb": data for number, data in enumerate(reversed(files))}


def metadata_stripped(notebooks: Notebooks) -> Files:
    for notebook in notebooks.values():
        notebook["metadata"] = {}
        for number, cell in enumerate(notebook["cells"]):
            cell.update(metadata={}, id=str(number))
    return as_files(notebooks)


def with_a_crashing_cell(notebooks: Notebooks) -> Files:
    cell = {"cell_type": "code", "source": "import os\nos._exit(1)", "metadata": {}}
    next(iter(notebooks.values()))["cells"].insert(8, cell)
    return as_files(notebooks)


def truncated(notebooks: Notebooks) -> Files:
    files = as_files(notebooks)
    last = max(files)
    return files | {last: files[last][:3000]}
