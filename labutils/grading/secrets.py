"""Recognising a solution, a mark scheme or a hidden test, in whatever file it has got into."""

import bz2
import gzip
import html
import io
import lzma
import re
import string
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from traitlets.config import Config

from labkit.notebook.cells import Cell, parse_notebook
from labkit.notebook.files import MB, Unreadable
from labutils.grading.master_reader import delimiters_in

_NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode()))
# Fewer letters than this could be anybody's line.
_TELLING, _TELLING_MARKER, _ENOUGH = 24, 12, 60
_COMPRESSED = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_SEALED = (b"%PDF", b"%!PS", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
_NO_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".npy", ".mp3", ".mp4", ".wav", ".parquet"}
_DEEPEST, _LARGEST = 5, 500 * MB


class Sealed(Exception):
    """The file cannot be looked into."""


def letters(text: str | bytes) -> bytes:
    """Keep only what survives another encoding, layout or way of quoting."""
    data = text.encode(errors="ignore") if isinstance(text, str) else text
    return data.translate(None, _NOT_LETTERS)


@dataclass(frozen=True)
class Divided:
    """The text of a master's cell: what students see, and each kind of thing that they do not."""

    is_code: bool
    shown: str
    solution: str
    tests: str
    scheme: str


def cells_in(folder: Path, config: Config) -> list[Divided]:
    """Return the cells of the notebooks in a source folder that are marked up for nbgrader."""
    regions = [pair.region for pair in delimiters_in(config).values()]
    cells = []
    for path in sorted(folder.glob("*.ipynb")):
        try:
            found = parse_notebook(path.read_bytes())
        except Unreadable:
            continue
        cells += found if any(cell.grade_id for cell in found) else []
    return [_divided(cell, regions) for cell in cells]


def _divided(cell: Cell, regions: list[re.Pattern[str]]) -> Divided:
    solution, tests, scheme = ("".join(region.findall(cell.source)) for region in regions)
    shown = cell.source
    if cell.is_solution and not solution:
        shown, solution = "", cell.source
    for region in regions:
        shown = region.sub("", shown)
    return Divided(cell.cell_type == "code", shown, solution, tests, scheme)


class Secrets:
    """The telling lines of everything that some masters keep from students."""

    def __init__(self, cells: list[Divided], config: Config) -> None:
        public = letters("".join(cell.shown for cell in cells))
        lines = {
            letters(line)[:_ENOUGH]
            for cell in cells
            for text in (cell.solution, cell.tests, cell.scheme)
            for line in [text, *text.splitlines()]
            if not line.lstrip().startswith(("import ", "from "))
        }
        markers = (letters(pair.begin) for pair in delimiters_in(config).values())
        self._lines = [x for x in markers if len(x) >= _TELLING_MARKER]
        self._lines += [x for x in lines if len(x) >= _TELLING and x not in public]

    def found_in(self, name: str, data: bytes, more: Iterable[bytes]) -> bool:
        """Raises Sealed if it cannot tell."""
        signs = [*self._lines, *more]
        return any(sign in text for text in _texts(name, data, _DEEPEST) for sign in signs)


def _texts(name: str, data: bytes, depth: int) -> Iterator[bytes]:
    """Yield the letters of a file, or of each file packed in it."""
    if PurePath(name).suffix.lower() in _NO_TEXT and not data.startswith((b"PK", b"{")):
        return
    if not depth or data.startswith(_SEALED):
        raise Sealed
    for inner_name, inner in _unpacked(data):
        yield from _texts(inner_name, inner, depth - 1)
    yield letters(data)
    if data.lstrip().startswith(b"<"):
        yield letters(html.unescape(re.sub(r"<[^<>]*>", "", data.decode(errors="ignore"))))


def _unpacked(data: bytes) -> list[tuple[str, bytes]]:
    """A tar file needs no unpacking: its contents lie in it as they are."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _LARGEST:
                    raise Sealed
                return [(entry.filename, archive.read(entry)) for entry in archive.infolist()]
        for start, opener in _COMPRESSED.items():
            if data.startswith(start):
                return [("", opener(io.BytesIO(data)).read(_LARGEST))]  # type: ignore[operator]
    except Exception as error:  # damaged, or locked with a password
        raise Sealed from error
    return []
