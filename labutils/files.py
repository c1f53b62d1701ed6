"""Writing files so that a killed process never leaves half of one."""

from pathlib import Path

Files = dict[str, bytes]
_PACKAGE = Path(__file__).parent
# What `reglab init` copies. A wheel carries it inside the package; a checkout is itself a course.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace `path` with `content` in one step, or leave it alone if it already holds that."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def write_all(folder: Path, files: Files) -> None:
    for name, content in files.items():
        write_whole(folder / name, content)
