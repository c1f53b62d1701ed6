"""`reglab`: one module for each command.

A command imports its work when it runs, since nbgrader takes seconds to load and `--help` needs
none of it.
"""

import pkgutil
import sys
from importlib import import_module, metadata
from typing import Annotated

import typer

from labutils.errors import LabError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for found in pkgutil.iter_modules(__path__):
    if command := getattr(import_module(f"{__name__}.{found.name}"), "command", None):
        app.command(found.name.rstrip("_"))(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"reglab {metadata.version('regression-lab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Teach linear and Bayesian regression: build the lab, then collect, grade and export."""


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
