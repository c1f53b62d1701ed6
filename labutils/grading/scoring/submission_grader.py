"""One job: a submission's folder in, marks and marker's notebooks out. It touches no database."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from labkit.notebook.copies import Copy, best_copy
from labkit.notebook.statements import imported_modules
from labutils.exercises.kept_signatures import recall_signatures
from labutils.files import Files, write_all
from labutils.grading.execution.launcher import Isolation, Launcher
from labutils.grading.execution.remote import OutOfTime, Remote
from labutils.grading.execution.watchdog import Watchdog
from labutils.grading.master import Master, Role
from labutils.grading.results import Result, State, ungraded_items
from labutils.grading.scoring.follow_through import FollowThrough, Settled, unsettled
from labutils.grading.scoring.formgrader_notebook import formgrader_notebook
from labutils.grading.scoring.marked_copy import MarkedCopy, mark_copy
from labutils.grading.scoring.model import ModelFunctions, model_alignment
from labutils.grading.scoring.notebook_run import as_saved
from labutils.grading.scoring.placing import first_places, model_failures, narrowed
from labutils.grading.scoring.public_run import add_public_verdicts
from labutils.grading.scoring.question_results import all_items, automatic_items
from labutils.grading.scoring.submission import HandedIn
from labutils.grading.spec import GradingSpec


class SubmissionGrader:
    """Marks one submission after another, with one warm sandbox. It has a process to itself."""

    def __init__(self, spec: GradingSpec, isolation: Isolation) -> None:
        self._spec, self._masters = spec, [*spec.earlier, *spec.masters]
        cells = [cell for master in self._masters for cell in master.cells if cell.statements]
        modules = imported_modules(statement for cell in cells for statement in cell.statements)
        given = [cell.released for cell in cells if cell.role is Role.GIVEN]
        self._launcher = Launcher(isolation, spec.limits, modules, given)
        self.watchdog = Watchdog(self._launcher, spec.limits)
        self._model = ModelFunctions(self._masters)
        self._places = {master.name: first_places(master, spec.private) for master in self._masters}
        self._is_placed = not any(places.inside for places in self._places.values())
        self._model_problems: dict[str, str] = {}
        # Tests may open, and change, the assignment's files, and import the course's own modules.
        self._folder = tempfile.mkdtemp(prefix="reglab-tests-")
        write_all(Path(self._folder), spec.files)
        os.chdir(shutil.copytree(spec.source, self._folder, dirs_exist_ok=True))
        sys.path += [str(spec.root), self._folder]
        # Now, while the sandbox is importing too.
        self._model.preload()
        for exercise in recall_signatures(spec.root):
            _ = exercise.hidden_key

    def close(self) -> None:
        self.abandon()
        self._launcher.close()

    def abandon(self) -> None:
        """Safe from another thread. The sandbox clears up after itself once this process ends."""
        self._launcher.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def __call__(self, folder: Path | None) -> Result:
        """With no folder, mark the model answers: the `problems` are then the tests they fail."""
        try:
            if folder is None or not self._is_placed:
                self._try_model()
            if folder is None:
                problems, self._model_problems = self._model_problems, {}
                return Result(problems=problems)
            # Nobody has been told of these, so they passed before: a test depends on luck or load.
            if self._model_problems:
                raise RuntimeError(f"the model answer failed {', '.join(self._model_problems)}")
            self.watchdog.seconds_used = 0
            return self._mark(folder)
        except OutOfTime:
            limit = self._spec.limits.submission_seconds
            return unmarkable(self._spec.masters, f"it ran for more than {limit:g} seconds")
        finally:
            self._launcher.kill()

    def _try_model(self) -> None:
        """Keep each test in the places where the model answer passes it."""
        files = dict(self._spec.files)
        for master in self._masters:
            while True:
                self.watchdog.seconds_used = 0
                places = self._places[master.name]
                remote = self._remote(files)
                marked = mark_copy(master, model_alignment(master), places, remote, self._model, {})
                self._model_problems |= model_failures(marked)
                self._places[master.name] = narrowed(marked)
                if self._places[master.name] == places or self._model_problems:
                    break
            files[master.filename] = as_saved(master, marked.steps)
        self._is_placed = True

    def _mark(self, folder: Path) -> Result:
        work = HandedIn(folder, self._spec)
        result = Result(notes=work.notes)
        settled: dict[str, dict[str, Settled]] = {}
        saved: Files = {}
        for master in self._masters:
            problem, copies = work.problem(master), work.folder.copies(master.name)
            marked, settled[master.name] = None, unsettled(master)
            if copies and not problem:
                inherited = {n: s for r in master.reuses for n, s in settled.get(r, {}).items()}
                attempt = partial(self._mark_copy, master, work, inherited, saved)
                chosen, marked = best_copy(copies, attempt, _points_lost)
                copies = [chosen, *(copy for copy in copies if copy is not chosen)]
                settled[master.name] = marked.settled
                saved[master.filename] = as_saved(master, marked.steps)
            if not any(master is own for own in self._spec.masters):
                continue
            if problem:
                _add_problem(result, master, problem)
            else:
                self._add(result, master, work, copies, marked)
        return result

    def _mark_copy(
        self,
        master: Master,
        work: HandedIn,
        inherited: dict[str, Settled],
        saved: Files,
        copy: Copy,
    ) -> MarkedCopy:
        own = work.files(copy)
        edited = {name: own[name] for name in self._spec.editable & own.keys()}
        remote = self._remote(own | self._spec.files | edited | saved)
        places = self._places[master.name]
        marked = mark_copy(master, copy.alignment, places, remote, self._model, inherited)
        if any(master is own for own in self._spec.masters):
            # This is for the feedback, so it must not use up the submission's time.
            used, self.watchdog.seconds_used = self.watchdog.seconds_used, 0
            public = self._remote(own | self._spec.released | edited | saved)
            add_public_verdicts(marked, public(), FollowThrough(master, self._model, inherited))
            self.watchdog.seconds_used = used
        return marked

    def _remote(self, files: Files) -> Callable[[], Remote]:
        return partial(Remote, self._launcher, self.watchdog, self._spec.limits, files)

    def _add(
        self,
        result: Result,
        master: Master,
        work: HandedIn,
        copies: list[Copy],
        marked: MarkedCopy | None,
    ) -> None:
        items = all_items(
            master, automatic_items(marked) if marked else {}, copies, self._spec.added
        )
        notes = _notes(master, copies, marked) if marked else []
        if all(copy.alignment.guest for copy in copies):
            result.absent.append(master.name)
        if causes := [item.error for item in items.values() if item.state is State.NOT_GRADED]:
            result.problems[master.name] = "; ".join(dict.fromkeys(causes))
        result.items += items.values()
        result.notes += [f"{master.name}: {note}" for note in notes]
        result.notebooks[master.name] = formgrader_notebook(
            master, notes, items, marked, copies, work.files
        )


def unmarkable(masters: list[Master], cause: str) -> Result:
    """Return the result for a submission of which nothing could be graded."""
    result = Result()
    for master in masters:
        _add_problem(result, master, cause)
    return result


def _add_problem(result: Result, master: Master, cause: str) -> None:
    result.problems[master.name] = cause
    items = ungraded_items(master)
    result.items += items.values()
    result.notebooks[master.name] = formgrader_notebook(master, [f"Not graded: {cause}."], items)


def _points_lost(marked: MarkedCopy) -> float:
    """What could not be graded may yet be right, so a lesser draft must not displace it."""
    items = automatic_items(marked).values()
    return sum(0.001 if item.score is None else item.points - item.score for item in items)


def _notes(master: Master, copies: list[Copy], marked: MarkedCopy) -> list[str]:
    # Another notebook is no rival for holding a pasted function.
    chosen, rest = copies[0], [copy for copy in copies[1:] if not copy.alignment.guest]
    notes = [] if chosen.name == master.filename else [f"marked from {chosen.name}"]
    if rivals := [copy.name for copy in rest if copy.alignment.attempted]:
        notes.append(f"{chosen.name} scored no less than {', '.join(rivals)}, so its code counts")
    notes += [f"{c.name} has less work, so was not marked" for c in rest if c.name not in rivals]
    stops = {output.stopped for output in marked.outputs.values() if output.stopped}
    notes += chosen.alignment.repairs()
    return notes + [f"a statement {stop}, and was left out" for stop in sorted(stops)]
