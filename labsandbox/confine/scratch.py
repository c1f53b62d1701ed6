"""Emptying the one folder that confined code may write in."""

import os
import uuid
from pathlib import Path


def empty(scratch: Path) -> None:
    """Move folders up rather than descend, so that no depth of nesting can defeat it."""
    pending = [scratch]
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if not entry.is_dir(follow_symlinks=False):
                Path(entry).unlink()
            elif folder == scratch:
                pending.append(Path(entry))
            else:
                pending.append(Path(entry).rename(scratch / uuid.uuid4().hex))
        if folder != scratch:
            folder.rmdir()
