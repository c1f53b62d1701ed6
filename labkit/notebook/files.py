"""Listing and reading the files in a student's folder."""

import os
import re
from collections.abc import Callable
from pathlib import Path

MB = 2**20
# Far above anything that a student makes by hand.
MAX_FILES = 2000

# What tools and operating systems leave behind. A hidden notebook may still be someone's work.
LITTER = re.compile(
    r"__macosx|thumbs\.db|desktop\.ini|__pycache__|site-packages|node_modules"
    r"|.*zone\.identifier|(?:\._|\.~|~\$).*|\.(?!(?:.*\.)?ipynb$|\.$).*",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """The message completes "The file …"."""


def list_files(folder: Path, enter: Callable[[Path], bool] = lambda _: True) -> list[Path]:
    """Return a folder's files, stopping soon after the limit. Links to folders are not followed."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _wanted(name) and enter(Path(parent, name)))
        found += [Path(parent, name) for name in sorted(filter(_wanted, names))]
        if len(found) > MAX_FILES:
            break
    return found


def named_like_a_notebook(name: str) -> bool:
    """Browsers add .txt or .json to a download. Colab's `lab.ipynb - Colab.pdf` is no notebook."""
    return name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def read_file(path: Path, limit: int, first: int = -1) -> bytes:
    """Return a file's content, or only its `first` bytes."""
    # A link could point at the solutions, or at a classmate's work.
    if path.is_symlink() or not path.is_file():
        raise Unreadable("is a link or a special file")
    if path.stat().st_size > limit:
        raise Unreadable(f"is larger than the limit of {limit // MB} MB")
    try:
        with path.open("rb") as file:
            return file.read(first)
    except OSError as error:
        raise Unreadable(f"cannot be read ({error.strerror})") from None


def _wanted(name: str) -> bool:
    return name != "labkit" and not LITTER.fullmatch(name)
