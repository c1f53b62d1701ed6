"""What a student handed in: whether each notebook can be marked, and the files to run it beside."""

import contextlib
import re
from pathlib import Path, PurePosixPath

from labkit.notebook.copies import Copy, StudentFolder, is_solutions, named_for
from labkit.notebook.files import Unreadable, list_files, named_like_a_notebook, read_file
from labkit.notebook.support import beside, used_files
from labutils.files import RECEIPTS, Files
from labutils.grading.execution.limits import MAX_FILES, MAX_NOTEBOOKS, MB
from labutils.grading.master import Master
from labutils.grading.spec import GradingSpec

# Files that come with the lab, or that nbgrader and `reglab collect` add.
_EXPECTED = {"README.md", "requirements.txt", *RECEIPTS}
_OURS = re.compile(r"(?:^|/)labutils(?:/|\.py$)")
_DATA = {".csv", ".npy", ".npz"}


class HandedIn:
    def __init__(self, root: Path, spec: GradingSpec) -> None:
        self._spec = spec
        paths = [path for path in list_files(root) if path.name not in _EXPECTED]
        notebooks = sum(named_like_a_notebook(path.name) for path in paths)
        self._is_overfull = len(paths) > MAX_FILES or notebooks > MAX_NOTEBOOKS
        outlines, limit = [*spec.earlier, *spec.masters], spec.limits.notebook_mb * MB
        paths = [] if self._is_overfull else paths
        aside = [p for p in paths if any(map(is_solutions, p.relative_to(root).parts[:-1]))]
        self.folder = StudentFolder(root, [p for p in paths if p not in aside], outlines, limit)
        self._aside = StudentFolder(root, aside, outlines, limit)
        self._used = used_files(self.folder)
        given = {PurePosixPath(name).name for name in spec.files}
        self._strays = [
            name
            for name in self.folder.others
            if name not in self._used and (path := PurePosixPath(name)).name not in given
            if path.suffix.lower() not in _DATA and not _OURS.search(name)
            if name not in self.folder.strangers or self._code_in(name)
        ]

    @property
    def notes(self) -> list[str]:
        damaged = [f"{name} {why}" for name, why in self.folder.damaged.items()]
        return [*damaged, *map(self._why_stray, self._strays)][:20]

    def problem(self, master: Master) -> str:
        """A file that cannot be marked may hold the work, so its absence must not count as 0."""
        if self._is_overfull:
            return f"the submission has more than {MAX_FILES} files or {MAX_NOTEBOOKS} notebooks"
        for name, why in self.folder.damage(master.name).items():
            return f"{name} {why}"
        most = max((copy.alignment.attempted for copy in self.folder.work(master.name)), default=0)
        for copy in self._aside.work(master.name):
            if not most or (copy.alignment.attempted > most and not _is_model(copy, master)):
                return f"the fullest work is {copy.name}, which may be the published solutions"
        if most:
            return ""
        if suspects := [name for name in self._strays if self._may_hold(name, master)]:
            reasons = map(self._why_stray, suspects[:3])
            return f"no copy with work in it was found; {'; '.join(reasons)}"
        own = [copy for m in self._spec.masters for copy in self.folder.copies(m.name)]
        return "" if own else "none of the assignment's notebooks was handed in"

    def files(self, copy: Copy) -> Files:
        """Return the student's other files, those that their cells name first, within the limit."""
        room, found = self._spec.limits.disk_mb * MB // 2, {}
        names = [
            n for n in dict.fromkeys([*self._used, *self.folder.others]) if not _OURS.search(n)
        ]
        for place, name in list(beside(self.folder, copy, names).items())[: MAX_FILES // 2]:
            with contextlib.suppress(Unreadable):
                found[place] = read_file(self.folder.root / name, room)
                room -= len(found[place])
        return found

    def _may_hold(self, name: str, master: Master) -> bool:
        if not any(copy.alignment.attempted for copy in self.folder.copies()):
            return True
        if owner := named_for(name, self.folder.outlines):
            return owner == master.name
        if name not in self.folder.strangers and not name.lower().endswith(".py"):
            return True
        # Scratch code is common, and can be told from answers by what it defines.
        defines = any(function in self._code_in(name) for function in master.by_function)
        return defines or not self.folder.copies(master.name)

    def _code_in(self, name: str) -> str:
        if name in self.folder.strangers:
            return "".join(cell.source for cell in self.folder.strangers[name]).strip()
        try:
            return read_file(self.folder.root / name, MB).decode(errors="replace")
        except Unreadable:
            return ""

    def _why_stray(self, name: str) -> str:
        is_notebook = name in self.folder.strangers
        return f"{name} is not {'a copy of any notebook set' if is_notebook else 'a notebook'}"


def _is_model(copy: Copy, master: Master) -> bool:
    """Whether most of its code answers are the model's, as a published copy's are."""
    own = {s.tree for placed in copy.alignment.code for s in placed.cell.statements}
    answers = [cell for cell in master.cells if cell.is_solution and cell.statements]
    return 2 * sum({s.tree for s in cell.statements} <= own for cell in answers) >= len(answers)
