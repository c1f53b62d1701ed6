"""Writing files so that a killed process never leaves half of one."""

import contextlib
import hashlib
import io
import site
import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

Files = dict[str, bytes]
GUIDE = Path("docs", "student-guide.md")
# In a course folder: what is slow to make, and can be made again.
CACHE = ".reglab-cache"
TIMESTAMP = "timestamp.txt"
# nbgrader's exchange writes these, and needs them beside a student's marks and feedback.
RECEIPTS = (TIMESTAMP, "submission_secret.txt")
_PACKAGE = Path(__file__).parent
# What `reglab init` copies. A wheel carries it inside the package; a checkout is itself a course.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content` in one step, or leave it alone if it already holds that."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path) as file:
        file.write(data)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        yield file
    partial.replace(path)


def zip_into(
    file: IO[bytes], entries: Iterable[tuple[str, bytes]], dated: float | None = None
) -> None:
    """Hold one entry in memory at a time. With `dated`, the same entries give the same zip."""
    with ZipFile(file, "w") as archive:
        for name, data in entries:
            entry = ZipInfo(name, max(time.localtime(dated)[:6], (2000, 1, 1, 0, 0, 0)))
            entry.create_system = 3  # Unix, so that a script's mode is read
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)


def zipped(files: Files, dated: float | None = None) -> bytes:
    zip_into(content := io.BytesIO(), sorted(files.items()), dated)
    return content.getvalue()


def write_all(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)


def files_in(folder: Path, prefix: str = "") -> Files:
    """Return a folder's files, less the litter."""
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        prefix + name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }


def mirror(folder: Path, files: Files) -> None:
    """Make a generated folder hold these files and no others."""
    write_all(folder, files)
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not path.is_symlink():
            with contextlib.suppress(OSError):  # unless it is empty
                path.rmdir()
        elif path.relative_to(folder).as_posix() not in files:
            path.unlink()


def digest(pieces: Iterable[str | bytes]) -> str:
    hasher = hashlib.sha256()
    for piece in pieces:
        data = piece.encode(errors="replace") if isinstance(piece, str) else piece
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()


@cache
def installed_digest() -> str:
    """Changes with this product's code, with Python, and whenever a library comes or goes."""
    packages = [_PACKAGE.with_name(name) for name in ("labkit", "labsandbox", "labutils")]
    libraries = [path.name for top in site.getsitepackages() for path in Path(top).glob("*-info")]
    code = (data for package in packages for data in files_in(package).values())
    return digest([sys.version, *sorted(libraries), *code])
