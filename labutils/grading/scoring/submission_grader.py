"""One job: a submission's folder in, marks and marker's notebooks out. It touches no database."""

from dataclasses import dataclass
from pathlib import Path

from labutils.grading.alignment import Alignment
from labutils.grading.choosing import Choice, Submission
from labutils.grading.execution.launcher import Isolation, Launcher
from labutils.grading.execution.limits import Limits
from labutils.grading.execution.remote import OutOfTime, Remote
from labutils.grading.execution.watchdog import Watchdog
from labutils.grading.master import Master, Role
from labutils.grading.results import QuestionResult, Result, State
from labutils.grading.scoring.marker_copy import marker_copy
from labutils.grading.scoring.notebook_run import NotebookRun, Tested
from labutils.grading.scoring.test_runner import TestRunner
from labutils.grading.scoring.wording import marked_items, ungraded_items


@dataclass(frozen=True)
class GradingSpec:
    """All that is the same for every student. `files` lie beside the notebooks as they run."""

    masters: list[Master]
    files: dict[str, bytes]
    limits: Limits
    isolation: Isolation
    root: Path
    source: Path


class SubmissionGrader:
    """Marks one submission after another, with one warm sandbox."""

    def __init__(self, spec: GradingSpec) -> None:
        self._spec = spec
        self.launcher = Launcher(spec.isolation, spec.limits)
        self.watchdog = Watchdog(self.launcher, spec.limits)
        self._examiner = TestRunner(spec.masters)

    def mark(self, folder: Path) -> Result:
        spec = self._spec
        submission = Submission(folder, spec.masters, spec.limits)
        result, tested = Result(notes=submission.notes), Tested()
        files = submission.support | spec.files
        self.watchdog.seconds_used = 0
        try:
            for master in spec.masters:
                choice = submission.choose(master)
                if choice.problem:
                    _add_problem(result, master, choice.problem)
                    tested = tested.after(_functions(master), passed=False, usable=False)
                    continue
                if all(name == "" or copy.guest for name, copy in choice.copies.items()):
                    result.absent.append(master.name)
                sitting = self._best_copy(choice, tested, files)
                _add(result, master, choice.notes, marked_items(sitting), sitting)
                tested, files = sitting.tested, files | {f"{master.name}.ipynb": sitting.saved()}
        except OutOfTime:
            limit = spec.limits.submission_seconds
            return unmarkable(spec.masters, f"the submission ran for more than {limit:g} seconds")
        finally:
            self.launcher.kill()
        return result

    def _best_copy(self, choice: Choice, tested: Tested, files: dict[str, bytes]) -> NotebookRun:
        """Where several copies have work in them, the student gets the benefit of the doubt."""
        sittings = {name: self._sit(copy, tested, files) for name, copy in choice.copies.items()}
        name = max(sittings, key=lambda name: _prospects(sittings[name]))
        master = sittings[name].alignment.master
        if name and name != f"{master.name}.ipynb":
            choice.notes.append(f"marked from {name}")
        if others := [other for other in sittings if other != name]:
            choice.notes.append(f"{name} scored no less than {', '.join(others)}, so it counts")
        for other in others:
            sittings[name].alignment.add_written_answers(sittings[other].alignment, other)
        choice.notes += sittings[name].alignment.repairs() if name else []
        return sittings[name]

    def _sit(self, alignment: Alignment, tested: Tested, files: dict[str, bytes]) -> NotebookRun:
        right = self._examiner.right_function
        sitting = NotebookRun(alignment, tested)
        sitting.run(
            Remote(self.launcher, self.watchdog, self._spec.limits, files, right), self._examiner
        )
        return sitting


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
    result.notebooks[master.name] = marker_copy(master, [f"Not graded: {cause}."], items, None)


def _add(
    result: Result,
    master: Master,
    notes: list[str],
    items: dict[int, QuestionResult],
    sitting: NotebookRun,
) -> None:
    stops = {output.stopped for output in sitting.outputs.values() if output.stopped}
    notes = notes + [f"a statement {stop}, and was left out" for stop in sorted(stops)]
    if causes := [item.error for item in items.values() if item.state is State.NOT_GRADED]:
        result.problems[master.name] = "; ".join(dict.fromkeys(causes))
    result.items += items.values()
    result.notes += [f"{master.name}: {note}" for note in notes]
    result.notebooks[master.name] = marker_copy(master, notes, items, sitting)


def _functions(master: Master) -> frozenset[str]:
    return frozenset(
        n for index in master.indices(Role.ANSWER) for n in master.cells[index].functions
    )


def _prospects(sitting: NotebookRun) -> float:
    """Return the most that this copy can score, once its written answers are marked."""
    items = marked_items(sitting).values()
    return sum(i.points if i.state is State.FOR_MARKER else i.score or 0 for i in items)
