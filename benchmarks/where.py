"""Show where one worker's time goes, on the class that grading.py times."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from grading import SEED, lab
from labutils.authoring.build import build
from labutils.garbage import collect_garbage_rarely
from labutils.grading.execution.launcher import ENVIRONMENT
from labutils.grading.execution.remote import Remote
from labutils.grading.grader import Grader
from labutils.grading.scoring import submission_grader
from running import compile_bytecode

PUBLIC = "the public run, all told"
REQUESTS = {"run": "their cells", "call": "calls to their functions"}
OURS = "reading, judging and the rest"
seconds: Counter[str] = Counter()
open_parts = [OURS]


def charge(owner: Any, method: str, part: Callable[..., str]) -> None:
    """Move the time spent in a method from its caller's part to its own."""
    original = getattr(owner, method)

    def timed(*args: Any) -> Any:
        open_parts.append(PUBLIC if PUBLIC in open_parts else part(*args))
        start = time.perf_counter()
        try:
            return original(*args)
        finally:
            spent = time.perf_counter() - start
            seconds[open_parts.pop()] += spent
            seconds[open_parts[-1]] -= spent

    setattr(owner, method, timed)


def main() -> None:
    compile_bytecode()
    charge(submission_grader, "add_public_verdicts", lambda *_: PUBLIC)
    charge(Remote, "_revive", lambda *_: "a fresh, confined process for each notebook")
    charge(Remote, "_lend", lambda *_: "functions lent for follow-through")
    charge(Remote, "request", lambda _, kind, *__: REQUESTS.get(kind, OURS))
    with tempfile.TemporaryDirectory() as scratch:
        assignment = lab(Path(scratch), 100, SEED)
        build(assignment, solutions=False)
        grader = Grader(assignment)
        # As a worker is, but on one core, so that the clock counts both sides of the pipe.
        os.environ.update(ENVIRONMENT)
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        collect_garbage_rarely()
        job = submission_grader.SubmissionGrader(grader.spec, grader.require_confinement())
        start = time.perf_counter()
        for student in assignment.submitters():
            job(assignment.submitted(student))
        seconds[OURS] += time.perf_counter() - start
        job.close()
    for part, spent in [*seconds.most_common(), ("in all", seconds.total())]:
        print(f"{part:46}{spent:5.1f} s")


if __name__ == "__main__":
    main()
