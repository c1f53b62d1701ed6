import pytest

from labutils.course.build import build
from labutils.course.folder import init_course


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A course with its release. Copy it before changing anything."""
    assignment = init_course(tmp_path_factory.mktemp("built"))
    build(assignment, solutions=False)
    return assignment
