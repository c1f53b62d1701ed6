"""What the kit knows of each assignment that it came with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache

from labkit import location
from labkit.notebook.outline import Outline, OutlineCell, Role, side_by_side

ENDING = ".notebooks.json"


@dataclass(frozen=True)
class Release:
    """`outlines` are its own notebooks, and `given` the files that marking supplies."""

    assignment: str
    outlines: list[Outline]
    given: dict[str, int]  # and their checksums
    cell_seconds: float
    notebook_mb: int
    libraries: dict[str, str]  # the grader's versions
    editable: Sequence[str] = ()  # files of which marking uses the student's version

    def dumps(self) -> str:
        """Write the outlines' own fields alone: a master passed as one holds the answers too."""
        outlines = [
            {
                "name": outline.name,
                "cells": [[getattr(c, f.name) for f in fields(OutlineCell)] for c in outline.cells],
                "untouched": sorted(outline.untouched),
            }
            for outline in self.outlines
        ]
        return json.dumps(vars(self) | {"outlines": outlines})


@cache
def releases() -> dict[str, Release]:
    found = {}
    for path in location.released_files(f"*{ENDING}"):
        stored = json.loads(path.read_bytes())
        outlines = [
            Outline(
                outline["name"],
                tuple(OutlineCell(Role(role), *rest) for role, *rest in outline["cells"]),
                frozenset(outline["untouched"]),
            )
            for outline in stored["outlines"]
        ]
        found[stored["assignment"]] = Release(**stored | {"outlines": outlines})
    return found


@cache
def outlines() -> dict[str, Outline]:
    """Return every released notebook, by name."""
    found = [outline for release in releases().values() for outline in release.outlines]
    return {outline.name: outline for outline in side_by_side(found)}


def release_of(notebook: str) -> Release | None:
    holding = (r for r in releases().values() if any(o.name == notebook for o in r.outlines))
    return next(holding, None)
