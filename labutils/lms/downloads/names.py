"""Student ids and file names that are safe on every system, in globs and in URLs."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from labutils.lms.downloads.unpack import File

_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
DEEPEST = 6
LONGEST_BYTES = 90


def placed(files: list[File]) -> dict[str, bytes]:
    """Give each file a safe path of its own, without the folders that all of them share."""
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    paths = [PurePosixPath(*map(_safe, file.parts[shared:][-DEEPEST:])) for file in files]
    return dict(zip(distinct(paths), (file.data for file in files), strict=True))


def distinct(paths: list[PurePosixPath]) -> Iterable[str]:
    """Rename any path that a file system blind to case would confuse with another."""
    taken = {str(folder).casefold() for path in paths for folder in path.parents}
    for number, path in enumerate(paths):
        while str(path).casefold() in taken:
            path = path.with_name(f"{number}-{path.name}")
        taken.add(str(path).casefold())
        yield str(path)


def slug(name: str) -> str:
    kept = (c if c in "_.@" or unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return _safe("-".join("".join(kept).split())).strip("-._") if name else ""


def _safe(name: str) -> str:
    name = re.sub(r'[<>:"\\|?*]', "_", name).strip(". ") or "_"
    if len(raw := name.encode()) > LONGEST_BYTES:
        name = (raw[: LONGEST_BYTES - 21] + b"-" + raw[-20:]).decode(errors="ignore")
    return re.sub(r"^[^.]*", r"\g<0>-0", name) if _DEVICE.fullmatch(name) else name
