"""What confined code may read."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_SHARED_LIBRARIES = "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib"
# Libraries that see one of these exist, and then cannot open it, fail rather than do without.
_SYSTEM_DATA = """
    /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /etc/mime.types
    /dev/null /dev/urandom
    /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""


class Places(NamedTuple):
    """Paths, as text so that they can be passed to another process."""

    own: list[str]
    python: list[str]
    data: list[str]
    shared_libraries: list[str]
    hidden: list[str]

    @property
    def roots(self) -> list[Path]:
        paths = [*self.own, *self.python, *self.data, *self.shared_libraries]
        return [Path(path) for path in paths if os.access(path, os.R_OK)]

    def parts(self, root: Path) -> Iterator[Path]:
        """Cover `root` apart from what is hidden within it: Landlock has no rule that denies."""
        return _around(root.resolve(), [Path(path) for path in self.hidden])

    def files(self, root: Path) -> Iterator[Path]:
        """Yield the files and links under `root` that Python may need."""
        wanted = ".so" if str(root) in self.shared_libraries else ""
        for part in self.parts(root):
            if part.is_symlink() or not part.is_dir():
                yield from [part] if wanted in part.name else []
                continue
            for folder, folders, names in os.walk(part):
                links = [name for name in folders if Path(folder, name).is_symlink()]
                yield from (Path(folder, name) for name in names + links if wanted in name)

    def holds(self, path: Path) -> bool:
        """Whether `path` is part of Python, its libraries or the kit, and is not hidden."""
        for folder in (path.resolve(), *path.resolve().parents):
            if str(folder) in self.hidden:
                return False
            if any(folder == Path(root).resolve() for root in self.own + self.python):
                return True
        return False


def user_site() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def places_without(hidden: Iterable[Path]) -> Places:
    """Return this Python's places. labutils is hidden too, as are other Pythons' libraries."""
    kit = find_spec("labkit")
    assert kit and kit.origin
    standard = sysconfig.get_path("stdlib")
    libraries = [*site.getsitepackages(), *user_site()]
    shared = [f"{sys.base_prefix}/lib", *_SHARED_LIBRARIES.split()]
    others = [path for folder in shared for path in Path(folder).glob("python3*/*-packages")]
    unused = {path.resolve() for path in others} - {Path(path).resolve() for path in libraries}
    copies = [Path(path, "labutils") for path in libraries]
    return Places(
        own=[str(Path(kit.origin).parent), str(Path(__file__).parents[1])],
        python=[*libraries, standard],
        data=_SYSTEM_DATA.split(),
        shared_libraries=shared,
        hidden=[str(path.resolve()) for path in [*hidden, *copies, *sorted(unused)]],
    )


def _around(path: Path, secrets: list[Path]) -> Iterator[Path]:
    if path in secrets:
        return
    within = [secret for secret in secrets if secret.is_relative_to(path) and secret.exists()]
    if not within:
        yield path
        return
    on_the_way = {secret.relative_to(path).parts[0] for secret in within}
    for child in path.iterdir():
        is_whole = child.name not in on_the_way or child.is_symlink()
        yield from [child] if is_whole else _around(child, within)
