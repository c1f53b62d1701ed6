"""The option that every course command takes."""

from pathlib import Path
from typing import Annotated

import typer

from labutils.assignment import Assignment

AssignmentName = Annotated[
    str | None,
    typer.Option(
        "--assignment", metavar="NAME", help="Its folder in source/, if the course has several."
    ),
]


def chosen(name: str | None) -> Assignment:
    from labutils.course.folder import open_course

    return open_course(Path.cwd(), name)
