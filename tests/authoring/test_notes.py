"""The executed solutions, and the notes that are made from them."""

import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from labutils.authoring import notes, solutions
from labutils.errors import LabError
from labutils.grading.master import Role
from labutils.grading.master_reader import read_masters
from labutils.reports.markup import to_html

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
KIT = {"labkit/__init__.py": b"", "labkit/mode.py": b""}
PICTURE = {"image/png": base64.b64encode(b"pixels").decode()}
FIGURE = f"display({PICTURE}, raw=True)"


def marked(make, source, grade_id, **flags):
    grading = {"grade": False, "solution": False, "locked": False, "task": False} | flags
    return make(
        source, metadata={"nbgrader": {"schema_version": 3, "grade_id": grade_id} | grading}
    )


def answer(code, grade_id="answer"):
    source = f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"
    return marked(new_code_cell, source, grade_id, solution=True)


def demo(source, *tags):
    return new_code_cell(source, metadata={"tags": ["demo", *tags]})


def masters_of(folder, **notebooks):
    source = folder / "source" / "sums"
    source.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "conda-env-elsewhere", "display_name": "Python", "language": "python"}
    for name, cells in notebooks.items():
        notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
        nbformat.write(notebook, source / f"{name}.ipynb")
    return read_masters(source)


def test_an_ordinary_assignment_runs_in_order_beside_its_files(tmp_path):
    text = new_markdown_cell("![a](attachment:a.png)", attachments={"a.png": PICTURE})
    masters = masters_of(
        tmp_path,
        one=[text, answer("import shutil; shutil.copy('in/a.txt', 'b.txt')"), new_code_cell("1/0")],
        two=[answer("print(open('b.txt').read())")],
    )
    released = nbformat.writes(new_notebook(cells=[text])).encode()
    solved = solutions.executed(masters, {"in/a.txt": b"beside", "one.ipynb": released}, tmp_path)
    one, two = (nbformat.reads(solved[name], 4).cells for name in ("one.ipynb", "two.ipynb"))
    assert one[0].attachments == text.attachments
    assert one[2].outputs[0].ename == "ZeroDivisionError"
    assert two[0].outputs[0].text == "beside\n"
    assert PICTURE["image/png"] in notes.pages(masters, solved)["one.html"].decode()


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """Build three notebooks, of which c reuses a, and return those that needed a kernel."""

    def build(files=KIT, prose="Hello", a="1", b="2", c="3"):
        names = []

        def execute(name, notebook, *_):
            names.append(name[0])
            last = notebook.cells[-1]
            last.outputs = [nbformat.v4.new_output("stream", text=last.source)]

        monkeypatch.setattr(solutions, "_execute", execute)
        text, reuse = new_markdown_cell(prose), new_code_cell("labkit.reuse('a.ipynb')")
        masters = masters_of(tmp_path, a=[text, answer(a)], b=[answer(b)], c=[reuse, answer(c)])
        solved = solutions.executed(masters, files, tmp_path / "cache")
        cells = [nbformat.reads(data, 4).cells for data in solved.values()]
        assert [each[-1].outputs[0].text for each in cells] == [a, b, c]
        assert cells[0][0].source == prose
        return "".join(sorted(names))

    return build


@pytest.mark.parametrize(
    ("edit", "affected"),
    [
        ({}, ""),
        ({"prose": "Goodbye", "files": KIT | {"README.md": b"Goodbye"}}, ""),
        ({"c": "4"}, "c"),
        ({"a": "4"}, "ac"),
        ({"files": KIT | {"data/a.csv": b"1"}}, "abc"),
    ],
)
def test_an_edit_runs_only_what_it_affects(ran, edit, affected):
    assert ran() == "abc"
    assert ran(**edit) == affected
    assert ran(**edit) == ""


def test_ordinary_notebooks_run_together_since_they_may_share_files(ran, tmp_path):
    assert [ran({}), ran({}, prose="Goodbye"), ran({}, b="4")] == ["abc", "", "abc"]
    (tmp_path / "cache" / "c.json").write_text("{")
    assert ran({}, b="4") == "abc"


def test_a_demonstration_of_the_lab_may_not_fail(tmp_path):
    masters = masters_of(tmp_path, one=[answer("x = 0"), demo("1 / x")])
    with pytest.raises(LabError, match=r"(?s)solved one\.ipynb does not run.*ZeroDivisionError"):
        solutions.executed(masters, KIT, tmp_path)


def test_a_kernel_that_dies_as_it_starts_gives_one_clear_error(tmp_path):
    masters_of(tmp_path, one=[answer("x = 0")])
    script = """
import pathlib, sys
from labutils.authoring.solutions import LabError, executed
from labutils.grading.master_reader import read_masters
try:
    source = pathlib.Path(sys.argv[1])
    executed(read_masters(source), {"ipykernel_launcher.py": b""}, source)
except LabError as error:
    print(error)
"""
    command = [sys.executable, "-c", script, str(tmp_path / "source" / "sums")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "The solved one.ipynb does not run:\nKernel died" in result.stdout
    assert "AssertionError" not in result.stderr


def test_notes_hold_the_teaching_and_nothing_from_an_answer(tmp_path):
    task = "Explain.\n\n=== BEGIN MARK SCHEME ===\nsecret\n=== END MARK SCHEME ==="
    test = "print(word)\n### BEGIN HIDDEN TESTS\nassert word == 'secret'\n### END HIDDEN TESTS"
    cells = [
        new_markdown_cell("# Sums & more\n\nHere is $x^2$. <script>alert(1)</script>"),
        answer(f"word = 'secret'; print(word); {FIGURE}"),
        marked(new_code_cell, test, "test", grade=True, locked=True, points=1),
        marked(new_markdown_cell, "secret", "written", grade=True, solution=True, points=1),
        marked(new_markdown_cell, task, "task", task=True, locked=True, points=1),
        new_code_cell("print(word)  # given"),
        demo("print(word)", notes.OMITTED_TAG),
        demo("print('<b>', 6 * 7)"),
        demo(f"{FIGURE}  # drawing"),
    ]
    masters = masters_of(tmp_path, one=cells)
    page = notes.pages(masters, solutions.executed(masters, {}, tmp_path))["one.html"].decode()
    for shown in ("<title>Sums &amp; more", "<msup>", "Explain.", "# given", "6 * 7", "b&gt; 42"):
        assert shown in page
    for hidden in ("secret", "<script", "<b>", "# drawing"):
        assert hidden not in page
    assert page.count("<img") == 1


def test_the_labs_notes_have_every_figure_and_formula_and_no_answer():
    masters = read_masters(ROOT / "source" / "regression")
    solved = {path.name: path.read_bytes() for path in (ROOT / "solutions/regression").iterdir()}
    for master, content in zip(masters, notes.pages(masters, solved).values(), strict=True):
        page = content.decode()
        outputs = [
            c.get("outputs", []) for c in json.loads(solved[f"{master.name}.ipynb"])["cells"]
        ]
        drawn = [o for i in master.indices(Role.DEMO) for o in outputs[i] if "image/png" in str(o)]
        assert page.count("<img") == len(drawn) > 4
        assert not re.search(r"\$|://|Mark scheme|SOLUTION|HIDDEN|YOUR ANSWER", page)
        for cell in filter(lambda cell: cell.is_solution, master.cells):
            own = {line.strip() for line in cell.source.splitlines() if line not in cell.released}
            lines = own if cell.cell_type == "code" else {to_html(line)[23:-11] for line in own}
            # The first section teaches one line that most answers start with.
            assert not [line for line in lines if len(line) > 45 and line in page]
