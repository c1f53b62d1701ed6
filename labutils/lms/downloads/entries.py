"""The files in a zip or a folder, listed alike and read only when asked."""

import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from labutils.errors import LabError
from labutils.lms.downloads import limits

Parts = tuple[str, ...]
# What zipfile raises on damaged input.
DAMAGE = (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, zlib.error)
_ENCRYPTED, _UTF8 = 0x1, 0x800
_LINK = "is a link or a special file"


@dataclass(frozen=True, slots=True)
class Entry:
    """A file. `label` names it for the user; one with a `refusal` is never opened."""

    label: str
    parts: Parts
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str = ""
    packed: str = ""

    def read(self) -> bytes:
        # Asking for no more than the stated size stops a zip that lies about it.
        with self.open() as stream:
            return stream.read(self.size + 1)


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """List what the instructor gave: a folder or a zip."""
    if path.is_dir():
        yield _limited(path, _in_folder(path))
        return
    if not path.is_file():
        raise LabError(f"There is no zip or folder at {path}.")
    try:
        archive = ZipFile(path)
    except DAMAGE as error:
        raise LabError(
            f"{path.name} cannot be read as a zip: {error}. "
            "Download it again, or unpack it and give the folder."
        ) from error
    with archive:
        yield _limited(path, in_zip(archive))


def in_zip(archive: ZipFile, label: str = "", within: Parts = ()) -> Iterator[Entry]:
    for info in archive.infolist():
        # macOS writes UTF-8 names without saying so, which zipfile then takes for code page 437.
        # Python 3.12 can also replace a name with a Unicode one from elsewhere in the zip.
        is_unicode = info.flag_bits & _UTF8 or info.filename != info.orig_filename
        raw = info.filename.encode("utf-8" if is_unicode else "cp437")
        names = re.split(rb"[/\\]", raw)
        parts = tuple(_text(name) for name in names if name not in (b"", b"."))
        if re.fullmatch(rb"|[A-Za-z]:", names[0]):
            parts = ("..", *parts)  # An absolute path leads out as surely as this does.
        if parts and names[-1]:
            yield Entry(
                label + "/".join(map(_text, names)),
                within + parts,
                info.file_size,
                partial(archive.open, info),
                _refusal(info, parts),
                "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time),
            )


def _refusal(info: ZipInfo, parts: Parts) -> str:
    if ".." in parts:
        return "has a path that leads out of its folder"
    if stat.S_ISLNK(info.external_attr >> 16):
        return _LINK
    if info.flag_bits & _ENCRYPTED:
        return "needs a password"
    # zipfile cannot bound the memory that the other methods take.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "is compressed in an unusual way: unpack it by hand"
    return ""


def _in_folder(root: Path) -> Iterator[Entry]:
    waiting = [root]
    while waiting:
        path = waiting.pop()
        size, refusal = 0, ""
        try:
            status = path.stat(follow_symlinks=path is root)
            if stat.S_ISDIR(status.st_mode):
                waiting += path.iterdir()
                continue
            size, refusal = status.st_size, "" if stat.S_ISREG(status.st_mode) else _LINK
        except OSError as error:
            if path is root:
                raise LabError(f"Cannot read {root}: {error.strerror}.") from error
            refusal = f"cannot be read: {error.strerror}"
        parts = tuple(_text(os.fsencode(name)) for name in path.relative_to(root).parts)
        yield Entry("/".join(parts), parts, size, partial(_open, path), refusal)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _text(name: bytes) -> str:
    """Decode a name. Escaping what cannot be shown keeps different names different."""
    text = unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text)


def _limited(path: Path, entries: Iterator[Entry]) -> list[Entry]:
    listed = list(islice(entries, limits.DOWNLOAD_ENTRIES + 1))
    if len(listed) > limits.DOWNLOAD_ENTRIES:
        raise LabError(
            f"{path.name} holds over {limits.DOWNLOAD_ENTRIES:,} files. Collect it in parts."
        )
    return sorted(listed, key=lambda entry: entry.parts)
