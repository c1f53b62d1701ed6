"""Deciding which of a student's files is which notebook."""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from labutils.grading.alignment import Alignment
from labutils.grading.execution.limits import MAX_FILES, MAX_NOTEBOOKS, MB, Limits
from labutils.grading.master import Master
from labutils.grading.reading import (
    Unreadable,
    list_files,
    named_like_a_notebook,
    parse_notebook,
    read_file,
)

# Files that a notebook may import or load.
_SUPPORT = {".py", ".csv", ".npy", ".npz"}
# Files that come with the lab, or that nbgrader and `reglab collect` add.
_EXPECTED = {"README.md", "requirements.txt", "timestamp.txt", "submission_secret.txt"}
_MOST_COPIES = 3


@dataclass
class Choice:
    """The copies of one notebook that are worth marking, or why none can be."""

    copies: dict[str, Alignment] = field(default_factory=dict)
    problem: str = ""
    notes: list[str] = field(default_factory=list)


def work_in(data: bytes, masters: list[Master]) -> dict[str, int]:
    """Return how many answers a file attempts, for each notebook that it is a copy of."""
    with contextlib.suppress(Unreadable):
        cells = parse_notebook(data)
        readings = [Alignment(master, cells) for master in masters]
        return {reading.master.name: reading.attempted for reading in readings if reading.native}
    return {}


class Submission:
    """A student's folder, sorted into notebooks, supporting files and files of no use."""

    def __init__(self, folder: Path, masters: list[Master], limits: Limits) -> None:
        self._masters, self._limits = masters, limits
        self._readings: list[tuple[str, Alignment]] = []
        self._damaged: dict[str, str] = {}
        self._others: dict[str, str] = {}
        self.support: dict[str, bytes] = {}
        paths = list_files(folder)
        notebooks = [path for path in paths if named_like_a_notebook(path.name)]
        self._overfull = len(paths) > MAX_FILES or len(notebooks) > MAX_NOTEBOOKS
        # Supporting files keep their places relative to the notebooks.
        self._home = min((p.parent for p in notebooks), key=lambda p: len(p.parts), default=folder)
        for path in [] if self._overfull else paths:
            if path.name not in _EXPECTED:
                self._sort(path, path.relative_to(folder).as_posix())

    @property
    def notes(self) -> list[str]:
        return [f"{name} {why}" for name, why in (self._damaged | self._others).items()][:20]

    def choose(self, master: Master) -> Choice:
        found = {name: reading for name, reading in self._readings if reading.master is master}
        worked = {name: reading for name, reading in found.items() if reading.attempted}
        if problem := self._problem(master, found, worked):
            return Choice(problem=problem)
        if not found:
            return Choice({"": Alignment(master, [])})
        # A function pasted into a later notebook is no rival to the notebook that it came from.
        rivals = {name: reading for name, reading in worked.items() if reading.native} or worked
        ranked = sorted(
            (rivals or found).items(),
            key=lambda item: (-item[1].attempted, item[0] != f"{master.name}.ipynb"),
        )
        copies = dict(ranked[: _MOST_COPIES if rivals else 1])
        passed_over = [name for name in found if name not in copies and found[name].native]
        return Choice(
            copies, notes=[f"{name} has less work, so was not marked" for name in passed_over]
        )

    def _problem(
        self, master: Master, found: dict[str, Alignment], worked: dict[str, Alignment]
    ) -> str:
        """A file that cannot be read may hold the work, so its absence must not count as 0."""
        if self._overfull:
            return f"the submission has more than {MAX_FILES} files or {MAX_NOTEBOOKS} notebooks"
        unfinished = not any(reading.native for reading in worked.values())
        for name, why in self._damaged.items():
            named = [m.name for m in self._masters if Path(name).name.startswith(m.name)]
            if master.name in named or (unfinished and not named):
                return f"{name} {why}"
        all_blank = not any(reading.attempted for _, reading in self._readings)
        scripts = [f"{name} is not a notebook" for name in self.support if name.endswith(".py")]
        if (self._others or scripts) and (all_blank or not found):
            return "no copy with work in it was found; " + "; ".join([*self.notes, *scripts][:3])
        return "" if self._readings else "none of the lab's notebooks was handed in"

    def _sort(self, path: Path, name: str) -> None:
        is_support = path.suffix.lower() in _SUPPORT
        try:
            data = read_file(path, self._limits.notebook_mb * MB)
            if is_support:
                self._keep_support(path, name, data)
                return
            cells = parse_notebook(data)
        except Unreadable as why:
            if named_like_a_notebook(path.name):
                self._damaged[name] = str(why)
            else:
                self._others[name] = str(why) if is_support else "is not a notebook"
            return
        readings = [Alignment(master, cells) for master in self._masters]
        readings = [reading for reading in readings if reading.native or reading.attempted]
        for reading in readings:
            reading.guest = not reading.native and any(other.native for other in readings)
        self._readings += [(name, reading) for reading in readings]
        if not readings and any(cell.source.strip() for cell in cells):
            self._others[name] = "is not one of the lab's notebooks"

    def _keep_support(self, path: Path, name: str, data: bytes) -> None:
        if path.stem == "labutils" or "labutils" in Path(name).parts:
            return
        if any(path.stem.startswith(master.name) for master in self._masters):
            raise Unreadable("is a script, not a notebook")
        used = sum(map(len, self.support.values())) + len(data)
        if used > self._limits.disk_mb * MB / 2 or len(self.support) >= MAX_FILES / 2:
            raise Unreadable("was left out: the supporting files are too large")
        inside = path.is_relative_to(self._home)
        self.support[path.relative_to(self._home).as_posix() if inside else path.name] = data
