"""Nothing with a solution, a mark scheme or a hidden test reaches a release."""

import gzip
import io
import json
import sys
import tarfile
import zipfile

import nbformat
import pytest
from nbconvert import HTMLExporter

import toy
from classroom import configure, edit_source, run
from labutils.authoring.release import student_files
from labutils.course.folder import open_course
from labutils.errors import LabError
from labutils.files import files_in, write_all
from labutils.grading.grader import Grader

SCRIPT = b"def helper(x):\n    doubled_exactly_once = x + x\n    return doubled_exactly_once\n"


def zipped(data, name="inner"):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return stream.getvalue()


def tarred(data):
    stream, entry = io.BytesIO(), tarfile.TarInfo("inner")
    entry.size = len(data)
    with tarfile.open(fileobj=stream, mode="w:xz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


def as_page(master):
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(nbformat.reads(master, 4))
    return page.encode()


LEAKS = {
    "sums-hand-in.zip": lambda master: zipped(master, "one.ipynb"),
    "one.ipynb.bak": bytes,
    "old/notes.dat": lambda master: zipped(gzip.compress(master)),
    "backup.txz": tarred,
    "picture.png": zipped,
    "export.html": as_page,
    "scheme.docx": lambda _: zipped(f"<w:t>{toy.WHY[:20]}</w:t><w:t>{toy.WHY[20:]}</w:t>"),
    "scheme.txt": lambda _: toy.WHY.replace(" ", "\r\n").encode("utf-16"),
    "try.py": lambda _: SCRIPT,
    "answers.py": lambda _: b"def quadruple(y): return 4 * y",
    "Untitled.ipynb": lambda _: toy.notebook([toy.new_cell(SCRIPT.decode())]),
    "Untitled1.ipynb": lambda _: toy.notebook([toy.new_cell("")]),
    "printed.pdf": lambda _: b"%PDF-1.7 compressed",
    "../../data/kept.zip": zipped,
}
HARMLESS = {"table.csv": b"x,y\n1,2\n", "more.zip": zipped(b"x,y"), "logo.png": b"\x89PNG"}


@pytest.fixture
def littered(sums):
    master = (sums.source / "one.ipynb").read_bytes()
    write_all(sums.source, {name: make(master) for name, make in LEAKS.items()} | HARMLESS)
    return sums


def own_files(names):
    return {name for name in names if not name.startswith("labkit/")}


EXPECTED = {"one.ipynb", "two.ipynb", "README.md", "requirements.txt", *HARMLESS}


def test_it_is_left_out_whatever_it_is_called_or_packed_in(littered):
    release = student_files(littered)
    assert own_files(release.notebooks | release.beside) == EXPECTED
    assert set(release.left_out) == {name.removeprefix("../../") for name in LEAKS}
    assert set(Grader(littered).spec.files) == set(HARMLESS)


def test_nbgraders_own_command_gives_the_same_release_and_a_fresh_zip(littered):
    edit_source(littered, "one", lambda cells: cells[0].update(source="# A new title"))
    run(littered.root, "nbgrader", "generate_assignment", "sums", "--force")
    released = files_in(littered.release)
    assert own_files(released) == EXPECTED
    with zipfile.ZipFile(littered.archive) as archive:
        assert {n.removeprefix("sums/"): archive.read(n) for n in archive.namelist()} == released
        assert archive.infolist()[0].date_time[0] > 2020
    assert b"A new title" in released["one.ipynb"]


def test_nbgraders_own_command_fails_and_leaves_nothing_when_the_kit_cannot_be_made(littered):
    (littered.root / "course_exercises.py").write_text("1 / 0")
    done = run(littered.root, "nbgrader", "generate_assignment", "sums", "--force", check=False)
    assert done.returncode != 0 and "course_exercises.py has an error" in done.stderr
    assert not littered.release.exists() and not littered.archive.exists()


def test_a_needed_file_with_an_answer_is_refused_until_it_is_allowed(sums):
    (sums.source / "tools.py").write_bytes(SCRIPT)
    edit_source(sums, "one", lambda cells: cells.append(toy.given("tools", "import tools")))
    with pytest.raises(LabError, match=r"tools\.py cannot be released"):
        student_files(sums)
    assert "tools.py" in student_files(configure(sums, "c.Release.allow = ['tools.py']")).beside


def test_a_readme_with_an_answer_gives_way_to_the_courses_guide(sums):
    (sums.source / "README.md").write_text("This week's guide.")
    assert student_files(sums).beside["README.md"] == b"This week's guide."
    (sums.source / "README.md").write_bytes(SCRIPT)
    assert student_files(sums).beside["README.md"] == b"A sample guide."


def test_an_unsearchable_file_is_released_only_if_students_are_shown_its_name(tmp_path):
    def files(line):
        cells = [toy.text("Read brief.pdf."), toy.answer("f", "def f():", line)]
        pdfs = {f"source/a/{name}.pdf": "%PDF-1.7" for name in ("brief", "worked")}
        return student_files(toy.make_course(tmp_path, {"a": {"homework": cells}}, pdfs))

    assert set(files("return 1  # see worked.pdf").beside) == {"brief.pdf"}
    with pytest.raises(LabError, match=r"worked\.pdf cannot be released.*cannot be searched"):
        files("return open('worked.pdf')")


def test_the_courses_own_delimiters_are_honoured(tmp_path):
    solution = "def f():\n    # <<<\n    return 'only the model answer says this'\n    # >>>"
    cells = [
        toy.toolbar_cell("f", solution, solution=True),
        toy.checked("test_f", "f()\n# (secret)\nopen('key.csv')\n# (public)"),
    ]
    files = {"source/a/key.csv": "1", "source/a/table.csv": "2", "source/a/old.txt": solution}
    course = configure(
        toy.make_course(tmp_path, {"a": {"homework": cells}}, files),
        "c.ClearSolutions.begin_solution_delimeter = '<<<'",
        "c.ClearSolutions.end_solution_delimeter = '>>>'",
        "c.ClearHiddenTests.begin_test_delimeter = '(secret)'",
        "c.ClearHiddenTests.end_test_delimeter = '(public)'",
    )
    assert set(student_files(course).beside) == {"table.csv"}


def test_a_file_that_only_hidden_tests_use_stays_with_the_grader(sums):
    (sums.source / "expected.csv").write_text("14")
    test = toy.checked("more", "", hidden="assert double(7) == int(open('expected.csv').read())")
    edit_source(sums, "one", lambda cells: cells.append(test))
    assert "expected.csv" not in student_files(sums).beside
    assert "expected.csv" in Grader(sums).spec.files


@pytest.mark.parametrize(
    "cell",
    [
        toy.demo("def octuple(x):\n    # trying\n    return quadruple(x)+quadruple(x)"),
        toy.text(f"{toy.WHY} {toy.WHY}"),
    ],
)
def test_an_answer_pasted_into_another_cell_of_a_master_is_refused(sums, cell):
    edit_source(sums, "one", lambda cells: cells[11].update(source=f"{toy.WHY} {toy.WHY}"))
    edit_source(sums, "two", lambda cells: cells.append(cell | {"id": "pasted"}))
    with pytest.raises(LabError, match="another cell shows the answer"):
        student_files(sums)


def test_a_model_answers_picture_is_not_released(sums):
    picture = {
        "source": "![](attachment:a.png)",
        "attachments": {"a.png": {"image/png": "c2VjcmV0"}},
    }
    edit_source(sums, "one", lambda cells: cells[11].update(picture))
    notebook = student_files(sums).notebooks["one.ipynb"]
    assert b"c2VjcmV0" not in notebook
    nbformat.validate(json.loads(notebook))


def test_a_backup_of_a_master_is_not_set_as_another_notebook(sums):
    (sums.source / "one-Copy1.ipynb").write_bytes((sums.source / "one.ipynb").read_bytes())
    with pytest.raises(LabError, match=r"one-Copy1\.ipynb and one\.ipynb are copies"):
        student_files(sums)


def test_a_master_packs_no_hand_in_but_can_run_its_checks_and_tests(sums):
    code = "\n".join(cell.source for cell in Grader(sums).masters[0].cells if cell.statements)
    code += "\nprint(mark(DOUBLE, double, 1))\nfrom labkit import handin\nhandin.prepare()"
    before = files_in(sums.source)
    said = run(sums.source, sys.executable, "-c", code).stdout
    assert "`quadruple` is right" in said and "\n1.0\n" in said and "This is a master" in said
    assert files_in(sums.source) == before


def test_files_for_hidden_tests_and_short_solutions_are_told_from_their_neighbours(tmp_path):
    homework = [
        toy.given("load", "open('data/train_labels.csv')"),
        toy.answer("mean", "def mean(v):", "return sum(v) / len(v)"),
        toy.checked("test_mean", "", hidden="open('data/labels.csv')"),
    ]
    exam = [toy.checked("test_exam", "", hidden="open('data/exam_key.csv')")]
    files = {f"data/{name}.csv": "1" for name in ("train_labels", "labels", "exam_key")}
    files["source/a/mine.py"] = "def mean(v):\n    return sum(v) / len(v)"
    course = toy.make_course(tmp_path, {"a": {"homework": homework}, "b": {"exam": exam}}, files)
    assert set(student_files(course).beside) == {"data/train_labels.csv"}
    assert set(Grader(course).spec.files) == {"data/train_labels.csv", "data/labels.csv"}


def test_a_file_is_editable_in_a_later_week_unless_that_week_ships_its_own(tmp_path):
    notebooks = toy.arithmetic(toy.by_assert)
    weeks = {"week1": {"one": notebooks["one"]}, "week2": {"two": notebooks["two"]}}
    files = dict.fromkeys(["source/week1/a.txt", "source/week1/b.txt", "source/week2/b.txt"], "1")
    toy.make_course(tmp_path, weeks, files)
    setting = "c.Autograde.exclude_overwriting = {'week1': ['a.txt', 'b.txt']}"
    assert Grader(configure(open_course(tmp_path, "week2"), setting)).spec.editable == {"a.txt"}
