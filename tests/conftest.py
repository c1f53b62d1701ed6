import shutil

import pytest
from hypothesis import HealthCheck, settings

import toy
from classroom import Work, marking_with, warm_grader
from labutils.authoring.build import build
from labutils.course.folder import init_course, open_course
from labutils.grading.master_reader import read_masters

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The lab, with its release. Copy it before changing anything."""
    assignment = init_course(tmp_path_factory.mktemp("built"))
    build(assignment, solutions=False)
    return assignment


@pytest.fixture
def course(built, tmp_path):
    """A built copy of the lab that a test may change."""
    return open_course(shutil.copytree(built.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def masters(built):
    return read_masters(built.source)


@pytest.fixture
def work(masters):
    """A student's three notebooks, with every answer right."""
    return Work(masters)


@pytest.fixture(scope="session")
def grader(built, tmp_path_factory):
    with warm_grader(built, tmp_path_factory, 4) as warm:
        yield warm


@pytest.fixture(scope="session")
def mark(grader, tmp_path_factory):
    return marking_with(grader, tmp_path_factory)


@pytest.fixture(scope="session")
def built_sums(tmp_path_factory):
    """The toy course, with self-checks and its release. Copy it before changing anything."""
    assignment = toy.hinted_course(tmp_path_factory.mktemp("sums"))
    build(assignment, solutions=False)
    return assignment


@pytest.fixture
def sums(built_sums, tmp_path):
    return open_course(shutil.copytree(built_sums.root, tmp_path / "sums"))


@pytest.fixture
def solved(built_sums):
    """A student's two toy notebooks, with every answer right."""
    return toy.work_on(built_sums, **toy.RIGHT)


@pytest.fixture(scope="session")
def mark_sums(built_sums, tmp_path_factory):
    with warm_grader(built_sums, tmp_path_factory, 2) as warm:
        yield marking_with(warm, tmp_path_factory)
