"""Time reglab against stock nbgrader on equal work, in the same run."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

import nbgrader
import psutil

from labutils.assignment import Assignment
from labutils.authoring.build import build
from labutils.course.folder import init_course, open_course
from labutils.files import write_all
from labutils.grading.master_reader import read_masters
from labutils.sample.students import as_files
from running import Timing, compile_bytecode, lab_without_demonstrations, sample_class, timed

PS1 = Path(nbgrader.__file__).parent / "docs/source/user_guide"
SEED = 2  # the grader was profiled on class 1
STOCK_COMMANDS = ("autograde", "generate_feedback")


def lab(folder: Path, size: int, seed: int) -> Assignment:
    assignment = lab_without_demonstrations(folder)
    masters = read_masters(assignment.source)
    for number, student in enumerate(sample_class(size, seed)):
        write_all(assignment.submitted(f"sample{number:04}"), as_files(student.notebooks(masters)))
    return assignment


def ps1(folder: Path, size: int, _: int) -> Assignment:
    """nbgrader's own example, handed in by its two sample students in turn."""
    shutil.rmtree(init_course(folder).source)
    shutil.copytree(PS1 / "source/ps1", folder / "source/ps1")
    assignment = open_course(folder)
    for number in range(size):
        work = PS1 / "submitted" / ("bitdiddle", "hacker")[number % 2] / "ps1"
        shutil.copytree(work, assignment.submitted(f"sample{number:04}"))
    return assignment


def ours(assignment: Assignment, one_core: bool = False) -> Timing:
    """Marks and feedback, confined. As for stock, the release has been made beforehand."""
    build(assignment, solutions=False)
    return timed(assignment.root, "reglab", "grade", one_core=one_core)


def stock(assignment: Assignment, size: int) -> float:
    """Return the seconds for each student of a class of `size`."""
    root, name, students = assignment.root, assignment.name, assignment.submitters()
    (root / "nbgrader_config.py").write_text("c = get_config()\n")
    timed(root, "nbgrader", "generate_assignment", name)
    each = 0.0
    for command in STOCK_COMMANDS:
        whole = timed(root, "nbgrader", command, name).seconds
        # A second run skips every student, so it is all start-up, which a class pays just once.
        start = timed(root, "nbgrader", command, name).seconds
        each += (whole - start) / len(students) + start / size
    return each


def regrading(course: Assignment, peer: Assignment) -> list[float]:
    """Return each side's mean seconds for one student. They take turns, as machines drift."""
    pairs = []
    for student in peer.submitters()[:10]:
        again = ("--force", "--student", student)
        theirs = (timed(peer.root, "nbgrader", c, peer.name, *again) for c in STOCK_COMMANDS)
        own = timed(course.root, "reglab", "grade", *again)
        pairs.append((own.seconds, sum(timing.seconds for timing in theirs)))
    return [statistics.mean(side) for side in zip(*pairs, strict=True)]


def building(folder: Path) -> None:
    source = init_course(folder).source
    peer = statistics.median(timed(folder, "nbgrader", "--version").seconds for _ in range(3))

    def edit(notebook: str, cell_type: str, more: str) -> None:
        (path,) = source.glob(f"{notebook}*")
        content = json.loads(path.read_bytes())
        [c for c in content["cells"] if c["cell_type"] == cell_type][-1]["source"].append(more)
        path.write_text(json.dumps(content))

    for label, change in {
        "first": lambda: None,
        "nothing changed": lambda: None,
        "one word of prose": lambda: edit("1", "markdown", " Thanks."),
        "code in notebook 3": lambda: edit("3", "code", "\npass"),
    }.items():
        change()
        seconds = timed(folder, "reglab", "build").seconds
        print(f"build, {label:27}{seconds:7.1f} s, {seconds / peer:.1f} times nbgrader --version")


def show(label: str, timing: Timing, size: int, peer: float) -> None:
    print(
        f"{label:34}{timing.seconds:7.1f} s, {timing.seconds / size:.3f} s a student against "
        f"{peer:.2f}: {peer * size / timing.seconds:.1f}x. {timing.main_mb:.0f} MB main, "
        f"{timing.worker_mb:.0f} MB a worker",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--stock-students", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000, help="a second class, or 0 for none")
    parser.add_argument("--seed", type=int, default=SEED)
    options = parser.parse_args()
    size, seed, cores = options.students, options.seed, len(psutil.Process().cpu_affinity())
    compile_bytecode()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        peer = lab(root / "stock", options.stock_students, seed)
        each = stock(peer, size)
        course = lab(root / "class", size, seed)
        show(f"{size} students, {cores} cores", ours(course), size, each)
        show(f"{size} students, 1 core", ours(lab(root / "1", size, seed), True), size, each)
        if large := options.large:
            show(f"{large} students", ours(lab(root / "large", large, seed)), large, each)
        one, again = regrading(course, peer)
        print(f"{'regrading one student':34}{one:7.1f} s against {again:.1f}: {again / one:.1f}x")
        print(f"{'nothing changed':34}{timed(course.root, 'reglab', 'grade').seconds:7.1f} s")
        each = stock(ps1(root / "stock ps1", options.stock_students, seed), size)
        show(f"ps1, {size} students", ours(ps1(root / "ps1", size, seed)), size, each)
        building(root / "built")


if __name__ == "__main__":
    main()
