"""Time `reglab grade` against stock nbgrader on the same notebooks, in the same run.

The last number printed is the ratio of their throughputs.
"""

import argparse
import tempfile
from pathlib import Path

import psutil

from running import Timing, compile_bytecode, course_with_class, timed


def ours(folder: Path, size: int, seed: int, one_core: bool = False) -> Timing:
    """Marks and feedback, confined, from cold: not even the gradebook exists yet."""
    course_with_class(folder, size, seed)
    return timed(folder, "reglab", "grade", one_core=one_core)


def stock_seconds_per_student(folder: Path, size: int, seed: int) -> float:
    """Autograde plus feedback with nbgrader's defaults, less each command's start-up."""
    course_with_class(folder, size, seed)
    (folder / "nbgrader_config.py").write_text("c = get_config()\n")
    timed(folder, "nbgrader", "generate_assignment", "regression")
    seconds = 0.0
    for command in ("autograde", "generate_feedback"):
        seconds += timed(folder, "nbgrader", command, "regression").seconds
        # A second run skips every student, so it is all start-up.
        seconds -= timed(folder, "nbgrader", command, "regression").seconds
    return seconds / size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--stock-students", type=int, default=6)
    parser.add_argument("--large", type=int, default=0, help="also grade a class of this size")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    size, seed, cores = options.students, options.seed, len(psutil.Process().cpu_affinity())
    compile_bytecode()

    def show(label: str, timing: Timing, students: int) -> None:
        print(
            f"{label:34}{timing.seconds:7.1f} s {timing.seconds / students:7.3f} s a student "
            f"{timing.main_mb:5.0f} MB main {timing.worker_mb:5.0f} MB a worker",
            flush=True,
        )

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        show("one student", ours(root / "one", 1, seed), 1)
        everyone = ours(root / "class", size, seed)
        show(f"{size} students, {cores} cores", everyone, size)
        show("again, with nothing changed", timed(root / "class", "reglab", "grade"), size)
        single = ours(root / "single", size, seed, one_core=True)
        show(f"{size} students, 1 core", single, size)
        if large := options.large:
            show(f"{large} students, {cores} cores", ours(root / "large", large, seed), large)
        stock = stock_seconds_per_student(root / "stock", options.stock_students, seed)
    print(f"stock nbgrader, {options.stock_students} students: {stock:.1f} s a student")
    print(f"ratio on one core: {stock * size / single.seconds:.1f}")
    print(f"ratio: {stock * size / everyone.seconds:.1f}")


if __name__ == "__main__":
    main()
