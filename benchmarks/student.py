"""Time the calls that a student makes, in a tidy folder and in one with ten times the notebooks."""

import json
import sys
import tempfile
from pathlib import Path

from labutils.authoring.build import build
from labutils.course.folder import init_course
from labutils.files import files_in, write_all
from labutils.sample.students import as_files, sample
from running import compile_bytecode, saved_outputs, timed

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


if __name__ == "__main__":
    main()
