"""Messages and progress bars. Names from students' files are shown as plain text."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str = "") -> None:
    console.print("".join(c if c.isprintable() or c == "\n" else "?" for c in text), style=style)


def listing(heading: str, rows: Iterable[tuple[str, str]]) -> None:
    if lines := [f"  {name}: {reason}" for name, reason in rows]:
        say(heading, "bold")
        say("\n".join(lines))


def short(path: Path) -> str:
    """Return `path` from the working folder, if it lies within it."""
    inside = path.absolute().is_relative_to(Path.cwd())
    return os.path.relpath(path) if inside else str(path)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes how many are done, and of how many."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(label, total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            # A log file gets a line now and then instead of a bar.
            if bar.disable and done and done % 100 == 0:
                errors.print(f"{label}: {done} of {total}")

        yield advance
