"""Time every command for a class and for one ten times its size, and check every mark."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import trial
from labutils.assignment import Assignment
from labutils.course.folder import init_course
from labutils.files import STARTER, digest, files_in
from labutils.grading.execution.workers import Workers
from labutils.grading.grader import Grader
from labutils.grading.master_reader import read_masters
from labutils.grading.results import Result
from labutils.grading.scoring.submission_grader import SubmissionGrader
from labutils.sample.marker import mark_written_answers
from running import Timing, compile_bytecode, saved_outputs, timed

AFTER_MARKING = (
    "grade",
    "report",
    "export",
    "export --into sheet.csv --output filled.csv",
    "return --output feedback.zip",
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


def week(assignment: Assignment, people: list[trial.Person]) -> dict[str, Timing]:
    root, uploads = assignment.root, [person.upload for person in people]
    write_zip, write_sheet = trial.SYSTEMS["canvas"]
    write_zip(root / "download.zip", uploads)
    write_sheet(root / "sheet.csv", uploads, 100)
    timings = {"collect": timed(root, "reglab", "collect", "download.zip")}
    with Grader(assignment) as grader:
        job = partial(SubmissionGrader, grader.spec, grader.require_confinement())
        grader.workers = Remembering(job, 1)
        list(grader.grade(assignment.submitters()))
    mark_written_answers(assignment)
    timings |= {command: timed(root, "reglab", *command.split()) for command in AFTER_MARKING}
    found = trial.marks_in(root / "filled.csv")
    marks = {p.upload.name: (found.get(p.upload.name), p.mark) for p in people}
    if wrong := {name: pair for name, pair in marks.items() if pair[0] != pair[1]}:
        raise SystemExit(f"Wrong marks, as (found, expected): {wrong}")
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    size = parser.parse_args().students
    compile_bytecode()
    people = trial.people(read_masters(STARTER / "source/regression"), size, 10, saved_outputs)
    copies = [
        replace(p, upload=replace(p.upload, name=f"Sample Copy {n}", lms_id=str(1000 + n)))
        for n in range(10 * size)
        for p in [people[n % min(DISTINCT, size)]]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (week(init_course(Path(scratch, str(len(c)))), c) for c in (people, copies))
    print(f"The large class repeats {DISTINCT} submissions, so its report lists all as copies.")
    print(f"{size:>60} students {10 * size:>7} students; every mark is right")
    for command, pair in ((name, (small[name], large[name])) for name in small):
        print(f"{command:52}", *(f"{t.seconds:6.1f} s {t.main_mb:4.0f} MB" for t in pair))


if __name__ == "__main__":
    main()
