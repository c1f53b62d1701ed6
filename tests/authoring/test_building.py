"""What a build replaces, and when it has nothing to do."""

import pytest

import toy
from classroom import configure
from labutils.authoring import solutions, stamp
from labutils.authoring.build import build, drifted
from labutils.files import write_all, write_whole
from labutils.grading.master_reader import read_masters
from labutils.reports.rubric import rubrics_of


def names_in(folder):
    return {path.name for path in folder.iterdir()}


def test_a_build_removes_its_own_old_files_and_nobody_elses(tmp_path, monkeypatch):
    monkeypatch.setattr(solutions, "_execute_all", lambda *_: None)
    course = toy.make_course(tmp_path, {"ps1": {"old": [toy.written("why", "Because.")]}})
    write_all(course.notes, {"slides.pdf": b"", "week.html": b""})
    write_all(course.solutions, {"worked.pdf": b"", "another way.ipynb": b""})
    build(course)
    (course.source / "old.ipynb").rename(course.source / "new.ipynb")
    release = build(course)
    assert names_in(course.notes) == {"slides.pdf", "week.html", "new.html"}
    assert names_in(course.solutions) == {"worked.pdf", "another way.ipynb", "new.ipynb"}
    assert drifted(course, release) == []


@pytest.mark.parametrize(
    "setting",
    [
        "IncludeHeaderFooter.header",
        "IncludeHeaderFooter.footer",
        "InstantiateTests.autotest_filename",
    ],
)
def test_a_file_that_the_configuration_names_is_an_input(tmp_path, setting):
    course = configure(toy.plain_course(tmp_path), f"c.{setting} = 'shared/part'")
    write_whole(tmp_path / "shared/part", "before")
    stamp.write_stamp(course, stamp.inputs(course), {})
    assert stamp.remarks_if_unchanged(course) == {}
    write_whole(tmp_path / "shared/part", "after")
    assert stamp.remarks_if_unchanged(course) is None


def test_solutions_and_mark_schemes_follow_the_courses_own_delimiters(tmp_path):
    source = "[[model\nBecause.\n[[scheme\n- (2) Says why.\nscheme]]\nmodel]]"
    course = configure(
        toy.make_course(tmp_path, {"ps1": {"one": [toy.written("why", source)]}}),
        "c.ClearSolutions.begin_solution_delimeter = '[[model'",
        "c.ClearSolutions.end_solution_delimeter = 'model]]'",
        "c.ClearMarkScheme.begin_mark_scheme_delimeter = '[[scheme'",
        "c.ClearMarkScheme.end_mark_scheme_delimeter = 'scheme]]'",
    )
    masters = read_masters(course.source, course.config)
    rubric = rubrics_of(masters)["one/why"]
    assert (rubric.model, rubric.lines) == ("Because.", (("Says why.", 2),))
    assert solutions.unexecuted(masters[0]).cells[0].source == "Because.\n- (2) Says why."
