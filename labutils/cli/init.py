"""`reglab init`."""

from pathlib import Path
from typing import Annotated

import typer


def command(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a new course folder."""
    from labutils.course.folder import init_course

    init_course(folder)
    typer.echo(f"Made a course in {folder}. Change to it, then run `reglab build`.")
