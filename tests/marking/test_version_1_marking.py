import tarfile
from pathlib import Path

from labutils.course.folder import open_course
from labutils.marking.actions import Actions
from labutils.marking.question import Edit

FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1-course.tar.xz"


def test_a_version_1_course_can_be_marked_without_grading_again(tmp_path):
    with tarfile.open(FIXTURE) as archive:
        archive.extractall(tmp_path, filter="data")
    course, question = open_course(tmp_path / "course"), "1-maximum-likelihood/far_from_the_data"
    with course.gradebook() as gradebook:
        actions = Actions(course, gradebook)
        rubric, seen = actions.rubric(question), actions.answer(question, "A")["answer"]
        assert not rubric["lines"]
        assert "1 point" in rubric["guidance"]
        actions.save(question, "A", rubric["scheme"], seen["ids"], seen["version"], Edit(score="1"))
        means = actions.progress()["questions"][3]["means"]
    assert means == {"(formgrader)": (5, 2), "A": (2, 1)}
