"""Keeping what the lab's known mistakes look like. Working it out is most of a small rebuild."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from labkit.checking import cases
from labutils.files import CACHE, installed_digest, write_whole

if TYPE_CHECKING:
    from labutils.exercises.definition import Exercise

_FOLDER = Path(CACHE, "signatures")


def keep_signatures(root: Path, assignment: str, keys: Iterable[cases.Key]) -> None:
    """Only for the lab's own exercises: nothing but what is installed can change theirs."""
    write_whole(root / _FOLDER / assignment, f"{installed_digest()}\n{cases.dumps(list(keys))}")


def recall_signatures(root: Path) -> list["Exercise"]:
    """Give the lab's exercises what has been kept, and return those that there was any for."""
    found = []
    for path in (root / _FOLDER).glob("[!.]*"):
        made_with, _, keys = path.read_text(encoding="utf-8").partition("\n")
        for name, key in cases.loads(keys).items() if made_with == installed_digest() else ():
            # A course with exercises of its own never needs the lab's.
            from labutils.exercises.regression.catalogue import EXERCISES

            # A key holds both, so it can stand where they would be cached.
            bare = replace(key, mistakes=[], packed_variants="")
            vars(EXERCISES[name]).update(bare_public_key=bare, public_signatures=key)
            found.append(EXERCISES[name])
    return found
