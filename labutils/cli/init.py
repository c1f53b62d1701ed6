"""`reglab init`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    weekly: Annotated[
        bool, typer.Option("--weekly", help="Set each notebook as an assignment of its own.")
    ] = False,
) -> None:
    """Make a new course folder."""
    from labutils.course.folder import init_course

    first = init_course(folder, weekly)
    build = f"reglab build --assignment {first.name}" if weekly else "reglab build"
    typer.echo(f"Made a course in {folder}. Change to it, then run `{build}`.")
