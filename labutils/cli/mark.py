"""`reglab mark`."""

from typing import Annotated

import typer

from labutils.cli.console import say
from labutils.cli.options import AssignmentName, chosen


def command(
    assignment: AssignmentName = None,
    ip: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Or the next free one.")] = 8899,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Mark written answers in the browser, one question at a time."""
    from labutils.marking.server import serve

    def ready(address: str) -> None:
        say(f"Mark at {address}")
        say("Marks are saved as they are given. Press Ctrl-C to stop.")

    serve(chosen(assignment), ip, port, browser, ready)
