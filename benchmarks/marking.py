"""Count what marking one question takes, beside formgrader. Run: python benchmarks/marking.py

Both pages are driven in Chromium, by the fewest keys that they allow, and must leave the same
scores. A key or a click is one action, as is a chord such as Ctrl+. The class is simulated, and
the notebooks are cut down to their written questions, which spares formgrader its scrolling.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from playwright.sync_api import Page, Route

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser import chromium_page, jupyter_server
from labutils.assignment import Assignment
from labutils.cli.grade import grade
from labutils.course.folder import init_course, open_course
from labutils.files import write_all
from labutils.grading.master_reader import read_masters
from labutils.grading.store.hand_marks import HandMarks
from labutils.reports.rubric import Rubric, rubrics_of
from labutils.sample.written import lines_earned, written_answer
from marker_at_page import MarkerAtPage, fewest_keys, marking_server


def written_course(folder: Path, size: int) -> Assignment:
    assignment = init_course(folder)
    for path in assignment.source.glob("*.ipynb"):
        notebook = json.loads(path.read_text(encoding="utf-8"))
        cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
        answers = [n for n, c in enumerate(cells) if c["metadata"].get("nbgrader", {}).get("grade")]
        notebook["cells"] = [cells[n] for answer in answers for n in (answer - 1, answer)]
        path.write_text(json.dumps(notebook), encoding="utf-8")
    masters = read_masters(assignment.source)
    for student in (f"sample{number:04}" for number in range(size)):
        for master in masters:
            cells = [
                {"cell_type": "markdown", "id": cell.id, "metadata": cell.metadata}
                | {"source": written_answer(cell, student) if cell.is_solution else cell.released}
                for cell in master.cells
            ]
            notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
            files = {f"{master.name}.ipynb": json.dumps(notebook).encode()}
            write_all(assignment.submitted(student), files)
    grade(assignment, trust=True)
    return assignment


def count_loads(page: Page, tally: Counter[str]) -> None:
    page.on("load", lambda _: tally.update(["page loads"]))


def on_our_page(assignment: Assignment, question: str, rubric: Rubric) -> Counter[str]:
    tally: Counter[str] = Counter()
    with marking_server(assignment) as (_, address), chromium_page() as page:
        count_loads(page, tally)
        marker = MarkerAtPage(page, address, "A")
        marker.choose(question)
        tally["keys"] += 2 + 2  # a name and Enter; two clicks for the question
        last = None
        while marker.answer:
            ticks = lines_earned(question.split("/")[1], marker.answer["typed"])
            keys = fewest_keys(ticks, len(rubric.lines), last)
            tally.update(answers=1, keys=len(keys))
            tally["saved by order"] += len(fewest_keys(ticks, len(rubric.lines), None)) - len(keys)
            marker.press(*keys)
            last = ticks
    return tally


def _instead_of_mathjax(route: Route) -> None:
    """Formgrader fetches MathJax from the internet, and selects no box until that has started."""
    hub = "{Config() {}, Queue() {}, Startup: {signal: {Interest: (f) => setTimeout(f, 0, 'End')}}}"
    route.fulfill(body=f"window.MathJax = {{Hub: {hub}}}", content_type="text/javascript")


def in_formgrader(assignment: Assignment, question: str, rubric: Rubric) -> Counter[str]:
    """Its best route is Ctrl+., which opens the next student with the same box selected."""
    tally: Counter[str] = Counter()
    notebook, cell = question.split("/")
    (written,) = (c for m in read_masters(assignment.source) for c in m.cells if c.grade_id == cell)
    with assignment.gradebook() as gradebook:
        submissions = gradebook.notebook_submissions(notebook, assignment.name)
        students = dict(sorted((found.id, found.student.id) for found in submissions))
    with jupyter_server(assignment.root) as server, chromium_page() as page:
        page.route(lambda url: not url.startswith(server.url), _instead_of_mathjax)
        page.request.get(server.link("lab"))  # logs in
        count_loads(page, tally)
        page.goto(server.link(f"formgrader/submissions/{next(iter(students))}/"))
        for number, (submission, student) in enumerate(students.items()):
            page.wait_for_function(
                f"() => window.formgrader?.submission_id === '{submission}'"
                " && formgrader.grades?.loaded && formgrader.comments.loaded && MathJax.loaded"
            )
            if not number:
                page.click(f"#{cell}")
                tally["keys"] += 1
            ticks = lines_earned(cell, written_answer(written, student))
            score = f"{rubric.score(ticks):g}".replace("0.", ".")
            page.keyboard.type(score)
            tally["keys"] += len(score) + 1
            if missed := [line.words for n, line in enumerate(rubric.lines) if n not in ticks]:
                with page.expect_response(lambda response: response.request.method == "PUT"):
                    page.keyboard.press("Tab")
                page.keyboard.press("Tab")
                # As if a text expander held every combination of reasons on a key of its own.
                page.keyboard.insert_text("Missed: " + " ".join(missed))
                tally["keys for reasons"] += 3
            page.keyboard.press("Control+.")
        page.wait_for_function("() => !location.pathname.includes('/submissions/')")
    return tally


def scores(assignment: Assignment, question: str) -> dict[str, float | None]:
    with assignment.gradebook() as gradebook:
        marks = HandMarks(gradebook, assignment.name)
        marks.prepare()
        return {row.student: row.mark.score for row in marks.read(question)}


def compare(folder: Path, size: int, cell: str) -> None:
    ours = written_course(folder / "ours", size)
    theirs = open_course(shutil.copytree(ours.root, folder / "theirs"))
    rubrics = rubrics_of(read_masters(ours.source))
    (question,) = (key for key in rubrics if key.endswith(f"/{cell}"))
    here = on_our_page(ours, question, rubrics[question])
    there = in_formgrader(theirs, question, rubrics[question])
    given = scores(ours, question)
    if None in given.values() or given != scores(theirs, question):
        raise SystemExit("The two pages did not leave the same scores.")
    print(f"\n{size} students, {here['answers']} different answers to {cell}")
    print(f"{'':44}{'actions':>8}{'loads':>7}{'both, against ours':>20}")
    for name, actions, tally in (
        ("reglab mark: scores and reasons", here["keys"], here),
        (
            "  if it never reused the last answer's mark",
            here["keys"] + here["saved by order"],
            here,
        ),
        ("formgrader: scores and reasons", there["keys"] + there["keys for reasons"], there),
        ("formgrader: scores alone", there["keys"], there),
    ):
        ratio = (actions + tally["page loads"]) / (here["keys"] + here["page loads"])
        print(f"{name:44}{actions:8}{tally['page loads']:7}{ratio:19.1f}x")


def respond(folder: Path, size: int) -> None:
    """Time each kind of step: the server's processor time, and from the key to the new page."""
    assignment = written_course(folder / "large", size)
    questions = list(rubrics_of(read_masters(assignment.source)))
    with marking_server(assignment) as (process, address), chromium_page() as page:
        server, marker = psutil.Process(process.pid), MarkerAtPage(page, address, "A")
        print(f"\n{size} students{'processor':>26}{'median wait':>14}")
        for name, step, values in (
            ("open a question", marker.choose, questions[1:6]),
            ("tick a line", marker.press, "1" * 50),
            ("mark, and show the next", marker.press, "+" * 50),
        ):
            waits, used = [], sum(server.cpu_times()[:2])
            for value in values:
                start = time.perf_counter()
                step(value)
                waits.append(time.perf_counter() - start)
            used = (sum(server.cpu_times()[:2]) - used) / len(values)
            print(f"{name:28}{used * 1000:8.0f} ms{statistics.median(waits) * 1000:11.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300, help="0 to leave the comparison out")
    parser.add_argument("--question", default="lowest_training_error")
    parser.add_argument("--large", type=int, default=3000, help="0 to leave the large class out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.students:
            compare(Path(scratch), options.students, options.question)
        if options.large:
            respond(Path(scratch), options.large)


if __name__ == "__main__":
    main()
