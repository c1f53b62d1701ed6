"""A solved notebook's latest outputs, so that an edit runs only the notebooks that it affects."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import nbformat

from labutils.files import Files, digest, installed_digest, write_whole

# These change with the prose. A notebook's code is counted separately.
_PROSE = ("*.ipynb", "README.md", "labkit/released/*.notebooks.json")
_FROM_THE_KERNEL = ("language_info", "widgets")


def surroundings_digest(files: Files) -> str:
    names = [name for name in sorted(files) if not any(fnmatch(name, each) for each in _PROSE)]
    return digest([installed_digest(), *names, *(files[name] for name in names)])


def code_digest(notebooks: Iterable[bytes]) -> str:
    cells = [cell for notebook in notebooks for cell in _code(nbformat.reads(notebook, 4))]
    return digest(f"{cell.metadata.get('tags')}{cell.source}" for cell in cells)


@dataclass(frozen=True)
class KeptOutputs:
    path: Path
    inputs: str  # A digest of all that the outputs depend on.

    def restore(self, notebook: nbformat.NotebookNode) -> bool:
        """Fill in the outputs and return True, if these same inputs were the last to be run."""
        try:
            kept = nbformat.from_dict(json.loads(self.path.read_bytes()))
        except (OSError, ValueError):
            return False
        if kept.inputs != self.inputs:
            return False
        notebook.metadata.update(kept.metadata)
        for cell, (count, outputs) in zip(_code(notebook), kept.cells, strict=True):
            cell.execution_count, cell.outputs = count, outputs
        return True

    def keep(self, notebook: nbformat.NotebookNode) -> None:
        metadata = {
            key: value for key, value in notebook.metadata.items() if key in _FROM_THE_KERNEL
        }
        cells = [(cell.execution_count, cell.outputs) for cell in _code(notebook)]
        kept = {"inputs": self.inputs, "metadata": metadata, "cells": cells}
        write_whole(self.path, json.dumps(kept))


def _code(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
