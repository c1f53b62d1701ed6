"""Inside Gradescope's container: one upload in, results.json out."""

import json
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path

from labutils.assignment import Assignment
from labutils.errors import LabError
from labutils.files import write_all, write_whole
from labutils.grading.execution.confinement import prepare_image
from labutils.grading.execution.watchdog import CRASHED
from labutils.grading.execution.workers import Workers
from labutils.grading.grader import Grader
from labutils.grading.results import Result
from labutils.lms.downloads.entries import open_download
from labutils.lms.downloads.litter import given_data
from labutils.lms.downloads.names import placed
from labutils.lms.downloads.unpack import Unpacked
from labutils.lms.gradescope.public import PublicGrader, public_spec
from labutils.lms.gradescope.results import Json, not_graded, results

_STUDENT = "upload"
_BROKEN = "The autograder is not working. Your work is not at fault: please tell your instructor."
_CRASHED = "an answer ended Python, perhaps because the container ran out of memory"
_EMPTY = "Your work could not be graded: the upload holds no notebook. Please upload it again."


def prepare(assignment: Assignment) -> None:
    """Do once, as the image is built, what would be the same for every upload."""
    prepare_image()
    with Grader(assignment, trust=True, jobs=1) as grader:
        grader.verify()


def run(assignment: Assignment, root: Path) -> None:
    """Write the results at each stage, so that being stopped loses only what came after."""

    def write(content: Json) -> None:
        write_whole(root / "results" / "results.json", json.dumps(content, indent=1))

    folder = _collected(assignment, root / "submission")
    if not folder.is_dir():
        write(not_graded(_EMPTY))
        return
    try:
        with Grader(assignment, jobs=1) as grader:
            grader.verify()
            hidden = _marked(grader.workers, folder)
    except LabError:
        write(not_graded(_BROKEN))
        raise
    write(results(hidden))
    for name, cause in hidden.problems.items():
        print(f"Needs attention: {name}: {cause}")
    spec = public_spec(grader.spec)
    with closing(Workers(partial(PublicGrader, spec, grader.require_confinement()), 1)) as workers:
        # A visible test that needs a hidden one before it would fail a right answer.
        unfair = _marked(workers, None).problems
        public = _marked(workers, folder)
    public.items = [item for item in public.items if item.key not in unfair]
    checked = {k for m in spec.masters for k, i in m.questions.items() if m.cells[i].statements}
    write(results(hidden, public, checked))


def _collected(assignment: Assignment, upload: Path) -> Path:
    """Open zips and leave out litter. However it is laid out, it is all one student's."""
    folder, unpacked = assignment.submitted(_STUDENT), Unpacked(given_data(assignment))
    with open_download(upload) as entries:
        unpacked.add(entries)
    shutil.rmtree(folder, ignore_errors=True)
    write_all(folder, placed(unpacked.files))
    return folder


def _marked(workers: Workers, folder: Path | None) -> Result:
    ((_, result),) = workers.mark([folder])
    if isinstance(result, Exception):
        raise result
    # The system ends a process without a word when the container's memory runs out.
    crashed = {item.notebook for item in result.items if CRASHED in item.error}
    result.problems |= dict.fromkeys(crashed - result.problems.keys(), _CRASHED)
    return result
