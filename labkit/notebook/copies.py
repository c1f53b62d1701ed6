"""Which of a student's files are copies of which notebook, and which copy counts."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import TypeVar

from labkit.notebook import release
from labkit.notebook.alignment import Alignment
from labkit.notebook.cells import Cell, parse_notebook
from labkit.notebook.files import Unreadable, list_files, named_like_a_notebook, read_file
from labkit.notebook.outline import Outline

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Copy:
    """A file, by its path within the student's folder, read as one notebook."""

    name: str
    alignment: Alignment


class StudentFolder:
    """Files sorted into copies of the notebooks, damaged notebooks, and the rest."""

    def __init__(
        self,
        root: Path,
        paths: Iterable[Path],
        outlines: Sequence[Outline],
        size_limit: int = sys.maxsize,
    ) -> None:
        self.root, self.outlines = root, outlines
        self._copies: list[Copy] = []
        self.damaged: dict[str, str] = {}
        self.others: list[str] = []
        # The notebooks among `others`, which hold none of the answers.
        self.strangers: dict[str, list[Cell]] = {}
        for path in paths:
            self._sort(path.relative_to(root).as_posix(), size_limit)

    @classmethod
    def at_home(cls, root: Path) -> "StudentFolder":
        """Read the folder that a student works in, which holds more than their work."""

        def enter(folder: Path) -> bool:
            return not is_solutions(folder.name) and not (folder / "pyvenv.cfg").exists()

        return cls(root, list_files(root, enter), list(release.outlines().values()))

    def copies(self, notebook: str | None = None) -> list[Copy]:
        """Return the copies of one notebook, or of all, with the likeliest to count first."""

        def rank(copy: Copy) -> tuple[object, ...]:
            reading, depth = copy.alignment, copy.name.count("/")
            is_own = reading.native and reading.attempted > 0
            return -is_own, -reading.attempted, copy.name != reading.outline.filename, depth

        found = [c for c in self._copies if notebook in (None, c.alignment.outline.name)]
        return sorted(found, key=rank)

    def work(self, notebook: str) -> list[Copy]:
        """Return the copies that attempt something, and did not begin as another notebook."""
        return [c for c in self.copies(notebook) if c.alignment.attempted and not c.alignment.guest]

    def damage(self, notebook: str) -> dict[str, str]:
        """Return the damaged files that may hold this notebook's work, and what is wrong."""
        suspects = (notebook,) if self.work(notebook) else (notebook, "")
        return {
            n: why for n, why in self.damaged.items() if named_for(n, self.outlines) in suspects
        }

    def _sort(self, name: str, size_limit: int) -> None:
        path, is_named = self.root / name, named_like_a_notebook(name)
        try:
            if not is_named and b"{" not in read_file(path, size_limit, first=16):
                raise Unreadable
            cells = parse_notebook(read_file(path, size_limit))
        except Unreadable as why:
            if is_named:
                self.damaged[name] = str(why)
            else:
                self.others.append(name)
            return
        readings = _readings(cells, self.outlines, PurePosixPath(name).stem)
        self._copies += [Copy(name, reading) for reading in readings]
        if not readings:
            self.others.append(name)
            self.strangers[name] = cells


def named_for(path: str, outlines: Iterable[Outline]) -> str:
    """Return the name of the notebook that a file is named after, or ""."""
    name = PurePath(path).name.lower()
    return max((o.name for o in outlines if name.startswith(o.name.lower())), key=len, default="")


def is_solutions(folder: str) -> bool:
    """A student keeps published solutions there to learn from. Nothing in it is their work."""
    return folder.lower() == "solutions"


def work_in(data: bytes, outlines: Sequence[Outline]) -> dict[str, int]:
    """Return how many answers a file attempts, for each notebook that it began as."""
    with contextlib.suppress(Unreadable):
        readings = _readings(parse_notebook(data), outlines)
        return {reading.outline.name: reading.attempted for reading in readings if reading.native}
    return {}


def best_copy(
    copies: Sequence[Copy], attempt: Callable[[Copy], Outcome], lost: Callable[[Outcome], float]
) -> tuple[Copy, Outcome]:
    """Return the copy whose code loses the fewest points, and what came of trying it."""
    tried: dict[object, tuple[Copy, Outcome]] = {}
    for copy in [copy for copy in copies if copy.alignment.attempted] or copies[:1]:
        code = PurePosixPath(copy.name).parent, *(p.cell.source for p in copy.alignment.code)
        if code not in tried:
            tried[code] = copy, attempt(copy)
            if not lost(tried[code][1]):
                break
    return min(tried.values(), key=lambda pair: lost(pair[1]))


def _readings(cells: list[Cell], outlines: Sequence[Outline], stem: str = "") -> list[Alignment]:
    readings = [Alignment(outline, cells) for outline in outlines]
    if not any(reading.native for reading in readings):
        for reading in readings:
            reading.native = reading.outline.name == stem
    hosts = [reading.outline for reading in readings if reading.native]
    for reading in readings:
        reading.guest = bool(hosts) and not reading.native
    return [
        reading
        for reading in readings
        if reading.native or (not _asks_the_same(reading.outline, hosts) and reading.attempted)
    ]


def _asks_the_same(outline: Outline, hosts: list[Outline]) -> bool:
    """Whether an answer to one of the hosts would pass for an answer to this notebook."""

    def asked(notebook: Outline) -> set[str]:
        return {n for c in notebook.cells if c.is_solution for n in (c.grade_id, *c.binds)}

    return any(asked(outline) & asked(host) for host in hosts)
