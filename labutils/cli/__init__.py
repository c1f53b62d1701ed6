"""`reglab`: one module for each command.

A command imports its work when it runs, since nbgrader takes seconds to load and `--help` needs
none of it.
"""

import sys
from importlib import import_module, metadata
from typing import Annotated

import typer

from labutils.errors import LabError
from labutils.garbage import collect_garbage_rarely

_COMMANDS = "demo init build start collect grade mark report explain export return_ gradescope"

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in _COMMANDS.split():
    app.command(module.rstrip("_"))(import_module(f"{__name__}.{module}").command)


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
    collect_garbage_rarely(first_after=400_000)  # more objects than the imports make
    try:
        app()
    except (LabError, OSError) as error:
        typer.secho(f"Error: {error}", fg="red", err=True)
        sys.exit(1)
