"""The hand-in's zip. It keeps every copy of a notebook: only the grader chooses between them."""

import zipfile
from collections.abc import Container, Iterable
from pathlib import Path

from labkit.notebook.copies import StudentFolder
from labkit.notebook.files import MB
from labkit.notebook.release import Release
from labkit.notebook.support import used_files

LARGEST_FILE = 20 * MB


def files_to_pack(
    folder: StudentFolder, notebooks: Container[str], release: Release
) -> tuple[list[str], list[str]]:
    """Return the files that marking may need, and those of them that are too large to pack."""
    copies = [c.name for c in folder.copies() if c.alignment.outline.name in notebooks]
    # One that cannot be read may hold the work, and a person may be able to rescue it.
    damaged = [name for name in folder.damaged if _size(folder, name)]
    used = used_files(folder, release.editable)
    used = [name for name in used if name not in release.given or name.endswith(".py")]
    used = [name for name in used if not name.endswith("-hand-in.zip")]
    large = [name for name in used if _size(folder, name) > LARGEST_FILE]
    packed = dict.fromkeys([*copies, *damaged, *used])
    return [name for name in packed if name not in large], large


def write_zip(archive: Path, root: Path, names: Iterable[str]) -> None:
    """An earlier zip stays whole until the new one is."""
    partial = archive.with_name(f".{archive.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
            for name in names:
                packed.write(root / name, name)
        partial.replace(archive)
    finally:
        partial.unlink(missing_ok=True)


def _size(folder: StudentFolder, name: str) -> int:
    path = folder.root / name
    return path.stat().st_size if path.is_file() else 0
