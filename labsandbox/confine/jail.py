"""The second way to hide files, for root: become nobody, in a root folder of libraries alone.

A container's root may not mount anything, so the folder is made of hard links or copies. It is
kept in the user's cache until a library changes.
"""

import contextlib
import hashlib
import os
import shutil
import stat
from pathlib import Path

from labsandbox.confine.places import Places

NOBODY = 65534
# The folder in a jail that holds the scratch folders. Confined code cannot list it.
SCRATCHES = "scratches"


class Jail:
    def __init__(self, root: str, scratch: Path) -> None:
        self._root, self._scratch = root, scratch
        scratch.parent.chmod(0o711)

    def apply(self) -> None:
        for path in (self._scratch, *self._scratch.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        os.chroot(self._root)
        os.chdir(self._scratch)
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)


def jail_for(places: Places) -> Path:
    """Return an up-to-date root folder."""
    from filelock import FileLock

    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "reglab").resolve()
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    if cache.stat().st_uid:
        raise PermissionError(f"{cache} does not belong to root")
    roots = [root for root in places.roots if not root.is_relative_to("/sys")]
    left_out = [p for p in places.hidden if any(r.resolve() in Path(p).parents for r in roots)]
    versions = cache / _digest([roots, left_out])
    jail = versions / _digest(_contents(places, roots))
    with FileLock(cache / "lock"):
        # This is made last, so a build that was cut short is started again.
        if not (jail / SCRATCHES).exists():
            shutil.rmtree(versions, ignore_errors=True)
            _build(jail, places, roots)
            (jail / SCRATCHES).mkdir()
            (jail / SCRATCHES).chmod(0o711)
    return jail


def _contents(places: Places, roots: list[Path]) -> list[object]:
    """A library's version is in a folder's name; the kit can be edited where it lies."""
    names = [p.name for root in roots if root.is_dir() for p in root.iterdir()]
    files = [root for root in roots if root.name == "ld.so.cache"]
    files += [path for root in places.own for path in places.files(Path(root))]
    code = [path.read_bytes() for path in sorted(files) if path.suffix != ".pyc"]
    return [sorted(set(names) - {"__pycache__"}), code]


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _build(jail: Path, places: Places, roots: list[Path]) -> None:
    def inside(path: Path) -> Path:
        target = jail / path.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    on_the_way = {path for root in roots for path in (root, *root.parents)}
    links = {path.parent.resolve() / path.name for path in on_the_way if path.is_symlink()}
    for path in links.union(*map(places.files, roots)):
        _reproduce(path, inside(path))
    # This gives a scratch folder the same path from within as from without.
    inside(jail).symlink_to("/")
    for folder, _, _ in os.walk(jail):
        Path(folder).chmod(0o755)


def _reproduce(source: Path, target: Path) -> None:
    found = source.lstat()
    if stat.S_ISLNK(found.st_mode):
        target.symlink_to(os.path.realpath(source))
    elif stat.S_ISCHR(found.st_mode):
        # Some containers may not make devices, and little code needs one.
        with contextlib.suppress(PermissionError):
            os.mknod(target, found.st_mode, found.st_rdev)
            target.chmod(0o666)
    elif stat.S_ISREG(found.st_mode):
        # A hard link shares its mode and owner, which must let nobody read and not write.
        if found.st_mode & 0o006 == 0o004 and NOBODY not in (found.st_uid, found.st_gid):
            with contextlib.suppress(OSError):
                target.hardlink_to(source)
                return
        shutil.copy2(source, target)
        target.chmod(0o755)
