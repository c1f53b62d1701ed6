"""Time the calls that a student makes, in a tidy folder and in one with ten times the notebooks."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from labutils.assignment import Assignment
from labutils.authoring.build import build
from labutils.course.folder import init_course
from labutils.files import STARTER, files_in, write_all
from labutils.sample.students import as_files, sample
from running import ENVIRONMENT, compile_bytecode, saved_outputs, timed

CALLS = """
import json, time
import numpy as np
from scipy import optimize, stats
import labkit
from labkit import check, progress

def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start

found = {"reuse of two notebooks": seconds(
    lambda: labkit.reuse("1-maximum-likelihood.ipynb", "2-bayesian-regression.ipynb")
)}
found["progress after a restart"] = seconds(lambda: progress())
for answer in json.load(open("answers")):
    exec(answer)
names = labkit.checking.cases.stored()
found["the slowest check"] = max(seconds(lambda: check(globals()[name])) for name in names)
found["progress"] = seconds(lambda: progress())
json.dump(found, open("seconds", "w"))
"""


def run_all(assignment: Assignment, home: Path) -> None:
    """Time each solved notebook in a fresh kernel, with its explorers live, less start-up."""
    write_all(home, files_in(assignment.release) | files_in(STARTER / "solutions/regression"))
    times: dict[Path, list[float]] = {path: [] for path in sorted(home.glob("*.ipynb"))}
    for path in [*times] * 3:
        notebook = nbformat.read(path, 4)
        # The last cell of the lab is the hand-in, which is timed above.
        notebook.cells = [cell for cell in notebook.cells if "handin" not in cell.source]
        client = NotebookClient(notebook, extra_arguments=["--log-level=ERROR"])
        with client.setup_kernel(cwd=str(home), env=ENVIRONMENT):
            start = time.perf_counter()
            client.execute(cleanup_kc=False)
            times[path].append(time.perf_counter() - start)
    medians = [statistics.median(each) for each in times.values()]
    for path, seconds in zip(times, medians, strict=True):
        print(f"Run All, {path.stem:24}{seconds:5.1f} s, {seconds / medians[0]:.2f} of the first")


def main() -> None:
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        assignment, columns = init_course(Path(scratch, "course")), []
        masters = build(assignment, solutions=False).masters
        for copies in (1, 10):
            home = Path(scratch, str(copies))
            write_all(home, files_in(assignment.release))
            for number in range(copies):
                student = sample(
                    f"Sample {number}", number + 5, slips=0.15, skips=0.3 * bool(number)
                )
                files = as_files(saved_outputs(student.notebooks(masters)))
                ending = f"-Copy{number}.ipynb" if number else ".ipynb"
                write_all(home, {name.replace(".ipynb", ending): d for name, d in files.items()})
                if not number:
                    (home / "answers").write_text(json.dumps(list(student.code.values())))
            timed(
                home,
                "env",
                "JPY_SESSION_NAME=3-stopping-distance.ipynb",
                sys.executable,
                "-c",
                CALLS,
            )
            found = json.loads((home / "seconds").read_text())
            columns.append(found | {"hand-in": timed(home, sys.executable, "-m", "labkit").seconds})
        print(f"{'':28}3 notebooks  30 notebooks")
        for call in columns[0]:
            print(f"{call:28}", *(f"{column[call]:8.2f} s  " for column in columns))
        run_all(assignment, Path(scratch, "solved"))


if __name__ == "__main__":
    main()
