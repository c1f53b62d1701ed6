"""Take a sample class from a download to a filled gradebook, and time the commands as it grows."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import trial
from labutils.assignment import Assignment
from labutils.course.folder import init_course
from labutils.files import digest, files_in
from labutils.grading.execution.workers import Workers
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters
from labutils.grading.results import Result
from labutils.grading.scoring.submission_grader import SubmissionGrader
from labutils.sample.marker import mark_written_answers
from running import compile_bytecode, timed

COMMANDS = (
    "collect download.zip",
    "report",
    "export",
    "export --into sheet.csv --output filled.csv",
)
DISTINCT = 30
Outcome = Result | Exception


class Remembering(Workers):
    """Marks identical submissions once, so that a huge class takes minutes to set up."""

    def mark(self, folders: Iterable[Path | None]) -> Iterator[tuple[Path | None, Outcome]]:
        results: dict[str, Outcome] = {}
        for folder in folders:
            key = digest(files_in(folder).values()) if folder else ""
            if key not in results:
                ((_, results[key]),) = super().mark([folder])
            yield folder, results[key]


def week(assignment: Assignment, system: str, people: list[trial.Person], repeats: bool) -> None:
    root, uploads = assignment.root, [person.upload for person in people]
    write_zip, write_sheet = trial.SYSTEMS[system]
    write_zip(root / "download.zip", uploads)
    write_sheet(root / "sheet.csv", uploads, 100)
    timings = [timed(root, "reglab", *COMMANDS[0].split())]
    if repeats:
        with Grader(assignment) as grader:
            grader.workers = Remembering(
                partial(SubmissionGrader, grader.spec, grader.require_confinement()), 1
            )
            list(grader.grade(assignment.submitters()))
    else:
        timed(root, "reglab", "grade")
    mark_written_answers(assignment)
    timings += [timed(root, "reglab", *command.split()) for command in COMMANDS[1:]]
    found = trial.marks_in(root / "filled.csv")
    wrong = {p.upload.name: (found.get(p.upload.name), p.mark) for p in people}
    wrong = {name: marks for name, marks in wrong.items() if marks[0] != marks[1]}
    cells = "".join(f"{t.seconds:7.1f} s {t.main_mb:4.0f} MB" for t in timings)
    print(f"{system:8}{len(people):6}{cells}{len(people) - len(wrong):8}", flush=True)
    if wrong:
        raise SystemExit(f"Wrong marks, as (found, expected): {wrong}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--large", type=int, default=3000, help="0 to leave the large class out")
    options = parser.parse_args()
    compile_bytecode()
    print(f"{'students':>14}{'collect':>17}{'report':>17}{'export':>17}{'--into':>17}   right")
    with tempfile.TemporaryDirectory() as scratch:
        for system in trial.SYSTEMS:
            assignment = init_course(Path(scratch, system))
            people = trial.people(read_masters(assignment.source), options.students, 10)
            week(assignment, system, people, repeats=False)
        if options.large:
            copies = [
                replace(p, upload=replace(p.upload, name=f"Sample Copy {n}", lms_id=str(1000 + n)))
                for n in range(options.large)
                for p in [people[n % min(DISTINCT, len(people))]]
            ]
            week(init_course(Path(scratch, "large")), "canvas", copies, repeats=True)


if __name__ == "__main__":
    main()
