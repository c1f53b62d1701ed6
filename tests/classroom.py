"""Making submissions, running the commands, and reading what comes back."""

import csv
import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager

from labutils.cli.export import export
from labutils.course.folder import open_course
from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.files import write_all
from labutils.grading.grader import Grader
from labutils.sample.students import as_files, sample

FIRST, SECOND, THIRD = "1-maximum-likelihood", "2-bayesian-regression", "3-stopping-distance"
PLAIN = answers.sources("plain")
SCRIPTS = sysconfig.get_path("scripts")
ACTIVATED = {**os.environ, "PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}


class Work:
    """Three notebooks to edit, found by their cells' nbgrader ids."""

    def __init__(self, masters, blank=False):
        student = sample("Sample Student", 0, slips=0, skips=int(blank))
        self.notebooks = student.notebooks(masters)
        for name in [] if blank else PLAIN:
            self[name] = PLAIN[name]

    def find(self, grade_id):
        for notebook in self.notebooks.values():
            for position, cell in enumerate(notebook["cells"]):
                if cell["metadata"].get("nbgrader", {}).get("grade_id") == grade_id:
                    return notebook["cells"], position
        raise KeyError(grade_id)

    def cell(self, grade_id):
        cells, position = self.find(grade_id)
        return cells[position]

    def __getitem__(self, grade_id):
        return self.cell(grade_id)["source"]

    def __setitem__(self, grade_id, source):
        self.cell(grade_id)["source"] = source

    def insert(self, grade_id, source, offset=1, cell_type="code"):
        cells, position = self.find(grade_id)
        cells.insert(position + offset, new_cell(source, cell_type))

    def append(self, notebook, source, cell_type="code"):
        self.notebooks[f"{notebook}.ipynb"]["cells"].append(new_cell(source, cell_type))

    def remove(self, grade_id):
        cells, position = self.find(grade_id)
        return cells.pop(position)

    def slip(self, name, mistake):
        """Replace an answer by one of its known mistakes."""
        (found,) = (m for m in EXERCISES[name].mistakes if m.name == mistake)
        self[name] = EXERCISES[name].source_of(found)

    def files(self):
        return as_files(self.notebooks)


class Marked:
    def __init__(self, result):
        if isinstance(result, Exception):
            raise result
        self.result = result
        self.items = {item.name: item for item in result.items}
        self.notes = "\n".join(result.notes)

    @property
    def lost(self):
        """Map each exercise that did not get full marks to the points that it lost."""
        assert not self.result.problems, self.result.problems
        automatic = [item for item in self.result.items if not item.manual]
        return {i.name: i.points - i.score for i in automatic if i.score != i.points}

    def outputs(self, notebook, containing):
        """Return the outputs of the cell, in the marker's copy, that contains some text."""
        cells = json.loads(self.result.notebooks[notebook])["cells"]
        return next(c["outputs"] for c in cells if containing in c["source"] and "outputs" in c)

    def printed(self, notebook, containing):
        return "".join(output.get("text", "") for output in self.outputs(notebook, containing))


def new_cell(source, cell_type="code"):
    extra = {"outputs": [], "execution_count": None} if cell_type == "code" else {}
    return {"cell_type": cell_type, "source": source, "metadata": {}, **extra}


def configure(assignment, *lines):
    with (assignment.root / "nbgrader_config.py").open("a") as config:
        config.write("\n" + "\n".join(lines) + "\n")
    return open_course(assignment.root, assignment.name)


def hand_in(assignment, student, work):
    write_all(assignment.submitted(student), work.files() if isinstance(work, Work) else work)


def run(folder, *command, check=True, **environment):
    done = subprocess.run(
        command, cwd=folder, env=ACTIVATED | environment, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def exported(assignment):
    path = assignment.root / "grades.csv"
    export(assignment, path)
    return read_grades(path)


def read_grades(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["student_id"]: row for row in csv.DictReader(file)}


def feedback(assignment, student):
    return (assignment.feedback(student) / "feedback.html").read_text(encoding="utf-8")


def mark_by_hand(assignment, student, notebook, cell, score, comment=None):
    """Do to the gradebook what formgrader does."""
    with assignment.gradebook() as gradebook:
        grade = gradebook.find_grade(cell, notebook, assignment.name, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(
                cell, notebook, assignment.name, student
            ).manual_comment = comment
        gradebook.db.commit()


def edit_source(assignment, notebook, change):
    path = assignment.source / f"{notebook}.ipynb"
    content = json.loads(path.read_text(encoding="utf-8"))
    for cell in content["cells"]:
        cell["source"] = "".join(cell["source"])
    change(content["cells"])
    path.write_text(json.dumps(content), encoding="utf-8")


def toolbar_cell(grade_id, source, cell_type="code", **flags):
    """Return a cell as nbgrader's toolbar makes it."""
    defaults = {"grade": False, "solution": False, "locked": False, "task": False}
    marking = {**defaults, "grade_id": grade_id, "schema_version": 3, **flags}
    return new_cell(source, cell_type) | {"id": grade_id, "metadata": {"nbgrader": marking}}


@contextmanager
def warm_grader(assignment, tmp_path_factory, seconds):
    root = shutil.copytree(assignment.root, tmp_path_factory.mktemp("warm") / "course")
    with Grader(configure(open_course(root), f"c.Limits.cell_seconds = {seconds}"), jobs=1) as warm:
        yield warm


def marking_with(grader, tmp_path_factory):
    """Mark files, a Work or a folder as one submission, with no gradebook involved."""

    def mark_submission(files):
        folder = files if hasattr(files, "is_dir") else tmp_path_factory.mktemp("submission")
        if folder is not files:
            write_all(folder, files.files() if isinstance(files, Work) else files)
        ((_, result),) = grader.workers.mark([folder])
        return Marked(result)

    return mark_submission
