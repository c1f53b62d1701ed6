"""Sample students, built from the catalogue's right answers and known mistakes."""

import json
import random
from dataclasses import dataclass
from typing import Any

from labutils.exercises.regression import answers
from labutils.exercises.regression.catalogue import EXERCISES
from labutils.grading.master import Master, MasterCell, Role
from labutils.sample.written import written_answer

Notebook = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    """`code` maps each attempted exercise to its answer; `wrong` names those that are mistakes."""

    name: str
    code: dict[str, str]
    wrong: frozenset[str] = frozenset()
    writes: bool = True

    def notebooks(self, masters: list[Master]) -> dict[str, Notebook]:
        """Return the release, by file name, with this student's answers typed in."""
        return {
            f"{master.name}.ipynb": {
                "cells": [self._cell(cell) for cell in master.cells],
                "metadata": master.metadata,
                "nbformat": 4,
                "nbformat_minor": 5,
            }
            for master in masters
        }

    def _cell(self, cell: MasterCell) -> dict[str, Any]:
        # The signature makes every student's cells different, as real ones are.
        source, signature = cell.released, f"Simulated work of {self.name}."
        if cell.grade_id in self.code:
            source = f"# {signature}\n{self.code[cell.grade_id]}"
        elif cell.role is Role.MANUAL and cell.is_solution and self.writes:
            source = written_answer(cell, self.name)
        made = {"cell_type": cell.cell_type, "id": cell.id, "source": source}
        made_code: Notebook = (
            {"outputs": [], "execution_count": None} if cell.cell_type == "code" else {}
        )
        return made | made_code | {"metadata": json.loads(json.dumps(cell.metadata))}


def sample(name: str, seed: int, slips: float, skips: float) -> Sample:
    """Return a student who gets each exercise wrong, or leaves it out, with these chances."""
    rng = random.Random(seed)
    code, wrong = {}, set()
    for exercise in EXERCISES.values():
        luck = rng.random()
        if luck < slips:
            # In a real class a few mistakes are far commoner than the rest.
            weights = [0.5**rank for rank in range(len(exercise.mistakes))]
            code[exercise.name] = exercise.source_of(rng.choices(exercise.mistakes, weights)[0])
            wrong.add(exercise.name)
        elif luck >= slips + skips:
            code[exercise.name] = answers.sources(rng.choice(answers.STYLES))[exercise.name]
    return Sample(name, code, frozenset(wrong), writes=skips < 1)


def as_files(notebooks: dict[str, Notebook]) -> dict[str, bytes]:
    return {name: json.dumps(notebook, indent=1).encode() for name, notebook in notebooks.items()}
