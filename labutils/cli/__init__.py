"""`reglab`: parses arguments and calls the parts below.

Each command imports its work when it runs, since nbgrader takes seconds to load and `--help`
needs none of it.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labutils.errors import LabError

if TYPE_CHECKING:
    from labutils.grading.assignment import Assignment

app = typer.Typer(
    help="Teach linear and Bayesian regression: build the lab, then collect, grade and export.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a new course folder."""
    from labutils.course.folder import init_course

    init_course(folder)
    typer.echo(f"Made a course in {folder}. Change to it, then run `reglab build`.")


@app.command()
def build(
    check: Annotated[
        bool, typer.Option("--check", help="Only fail if they are out of date.")
    ] = False,
) -> None:
    """Make release/, solutions/ and the students' zip from source/."""
    from labutils.cli import authoring

    (authoring.check_build if check else authoring.build)(_course())


@app.command()
def start(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("my-lab"),
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
) -> None:
    """Open JupyterLab on a student's working copy. Work already there is never overwritten."""
    from labutils.cli import authoring

    authoring.start(folder, launch)


@app.command()
def collect(
    path: Annotated[Path, typer.Argument(help="A Canvas or Moodle zip, or a folder of work.")],
    times: Annotated[
        Path | None, typer.Option(help="Moodle's grading worksheet, for the times of submission.")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="The worksheet's time zone, such as Europe/London.")
    ] = None,
) -> None:
    """Put a download into submitted/. Collecting again keeps earlier attempts."""
    from labutils.cli import steps

    steps.collect(_course(), path, times, zone)


@app.command()
def grade(
    student: Annotated[list[str] | None, typer.Option(help="Only this student id.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    jobs: Annotated[int, typer.Option(min=0, help="Workers; 0 for one per processor.")] = 0,
    trust: Annotated[
        bool,
        typer.Option(
            "--trust-submissions",
            help="Where this system cannot confine students' code, run it with all your rights.",
        ),
    ] = False,
) -> None:
    """Grade what has changed in submitted/, and bring every feedback page up to date."""
    from labutils.cli import steps

    steps.grade(_course(), student, force=force, jobs=jobs, trust=trust)


@app.command()
def report() -> None:
    """Write report.html for the class."""
    from labutils.cli import steps

    steps.report(_course())


@app.command()
def export(
    into: Annotated[
        Path | None, typer.Option(help="Your Canvas gradebook or Moodle worksheet, to fill in.")
    ] = None,
    output: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    column: Annotated[str | None, typer.Option(help="The column of --into to fill in.")] = None,
) -> None:
    """Write grades.csv, or with --into a filled copy of your LMS's own gradebook file."""
    if into and not output:
        raise typer.BadParameter("--into needs --output, the name for the filled copy.")
    if column and not into:
        raise typer.BadParameter("--column needs --into.")
    from labutils.cli import steps

    if into and output:
        steps.export_into(_course(), into, output, column)
    else:
        steps.export(_course(), output or Path("grades.csv"))


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("reglab-demo")) -> None:
    """Take a sample class from a Canvas download to a filled gradebook, in a folder of its own."""
    from labutils.cli.demo import run_demo

    run_demo(folder)


def main() -> None:
    # A name in any script must not crash a console that cannot show it.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # jsonschema spends over a second importing this optional checker, which no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app()
    except (LabError, OSError) as error:
        typer.secho(f"Error: {error}", fg="red", err=True)
        sys.exit(1)


def _course() -> "Assignment":
    from labutils.course.folder import open_course

    return open_course(Path.cwd())
