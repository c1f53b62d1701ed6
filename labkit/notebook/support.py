"""The files that a student's notebooks use: helper modules, data and pictures."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from labkit.notebook.copies import Copy, StudentFolder
from labkit.notebook.files import MB, Unreadable, read_file

# What a browser or an LMS adds to the name of a second upload.
_AGAIN = re.compile(r"(?:-\d+| \(\d+\))$")


def used_files(folder: StudentFolder, also: Iterable[str] = ()) -> list[str]:
    """Return the other files that the student's cells or `also` name, directly or not."""
    texts = [placed.cell.source for copy in folder.copies() for placed in copy.alignment.work]
    return reached(folder.others, [*texts, *also], lambda name: _code_in(folder, name))


def reached(names: Iterable[str], texts: list[str], code_in: Callable[[str], str]) -> list[str]:
    """Return those of the files that these texts name, or that the code in those files does."""
    unused = list(names)
    used: list[str] = []
    while texts and unused:
        text = unquote("\n".join(texts))
        found = [name for name in unused if is_named_in(name, text)]
        unused, used = [name for name in unused if name not in found], used + found
        texts = list(map(code_in, found))
    return used


def is_named_in(name: str, text: str) -> bool:
    path = first_name(PurePosixPath(name))
    spellings = {path.name, PurePosixPath(name).name}
    # labels.csv is not named by train_labels.csv.
    if any(x in text and re.search(rf"(?<![\w-]){re.escape(x)}(?!\w)", text) for x in spellings):
        return True
    # A module may be imported by its own name, or through its package's.
    words = "|".join(map(re.escape, [path.stem, *path.parts[-2:-1]]))
    importing = rf"\b(?:import|from|run|import_module)\b.{{,200}}\b(?:{words})\b"
    return path.suffix == ".py" and bool(re.search(importing, text))


def beside(folder: StudentFolder, copy: Copy, names: Iterable[str]) -> dict[str, str]:
    """Map the paths by which `copy` may ask for these files to their paths in the folder.

    Its own folder's come first, even if an LMS has renamed them. It may have flattened the rest.
    """
    paths = [PurePosixPath(name) for name in names]
    homes = dict.fromkeys(PurePosixPath(c.name).parent for c in (copy, *folder.copies()))
    groups = [[(p.relative_to(h), p) for p in paths if p.is_relative_to(h)] for h in homes]
    groups.append([(PurePosixPath(path.name), path) for path in paths])
    found: dict[str, str] = {}
    for group in groups:
        for place, path in [*group, *((first_name(place), path) for place, path in group)]:
            found.setdefault(str(place), str(path))
    folders = {str(parent) for place in found for parent in PurePosixPath(place).parents}
    return {place: path for place, path in found.items() if place not in folders}


def first_name(path: PurePosixPath) -> PurePosixPath:
    """Return what a file was called, if a browser or an LMS has numbered it."""
    return path.with_name((_AGAIN.sub("", path.stem) or path.stem) + path.suffix)


def _code_in(folder: StudentFolder, name: str) -> str:
    try:
        module = read_file(folder.root / name, MB) if name.endswith(".py") else b""
    except Unreadable:
        module = b""
    cells = folder.strangers.get(name, [])
    return "\n".join([module.decode(errors="replace"), *(cell.source for cell in cells)])
