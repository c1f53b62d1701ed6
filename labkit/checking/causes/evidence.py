"""What a diagnosis starts from, and what it ends in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labkit.checking.cases import Key
from labkit.checking.matchers import Array, Target
from labkit.checking.trials import Trial


class Cause(NamedTuple):
    name: str
    hint: str


def together(causes: Iterable[Cause | None]) -> Cause | None:
    """Join the distinct causes into one."""
    found = list(filter(None, causes))
    names = dict.fromkeys(name for cause in found for name in cause.name.split(" + "))
    lines = dict.fromkeys(line for cause in found for line in cause.hint.splitlines())
    return Cause(" + ".join(names), "\n".join(lines)) if found else None


@dataclass(frozen=True)
class Evidence:
    """The trials that an explanation must fit, all of them, by the index of their case."""

    key: Key
    runs: dict[int, Trial]

    @cached_property
    def failed(self) -> list[int]:
        return [i for i, run in self.runs.items() if not all(run.matches(self.key.expected[i]))]

    @property
    def first_failure(self) -> Trial:
        return self.runs[self.failed[0]]

    def results(self, part: int) -> list[Array]:
        return [run.parts[part] for run in self.runs.values()]

    def targets(self, part: int, among: Sequence[list[Target]] | None = None) -> list[Target]:
        """Return one part's right targets, or a mistake's. A mistake may have none."""
        rows = [(among or self.key.expected)[i : i + 1] for i in self.runs]
        return [row[0][part] for row in rows] if all(row and row[0] for row in rows) else []

    @cached_property
    def sizes(self) -> dict[str, Array]:
        """Return each whole-number argument and each distinct array length, case by case."""
        sizes = self._arguments(int)
        letters = iter(self.key.sizes)
        cases = [self.key.cases[i].arguments for i in self.runs]
        for name, value in cases[0].items():
            for axis in range(np.ndim(value) if isinstance(value, np.ndarray) else 0):
                lengths = np.array([(*np.shape(case[name]), 1)[axis] for case in cases], float)
                is_new = not any(np.array_equal(lengths, known) for known in sizes.values())
                if is_new and (letter := next(letters, "")):
                    sizes[letter] = lengths
        return sizes

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """Return each real-valued argument, case by case."""
        return self._arguments(float)

    @cached_property
    def labels(self) -> dict[str, Array]:
        """Return how many different values each array of integers holds, case by case."""
        cases = [self.key.cases[i].arguments for i in self.runs]
        return {
            name: np.array([len(np.unique(case[name])) for case in cases], float)
            for name, value in cases[0].items()
            if isinstance(value, np.ndarray) and value.dtype.kind == "i"
        }

    def name_of(self, lengths: Sequence[int]) -> str:
        """Name a length that was seen in each case, or return ""."""
        if set(lengths) == {1}:
            return "1"
        for change, words in ((0, ""), (1, " + 1"), (-1, " − 1")):
            for name, size in self.sizes.items():
                if np.array_equal(size + change, lengths):
                    return name + words
        return ""

    def name_of_shape(self, shapes: Sequence[tuple[int, ...]]) -> str:
        """Write a shape that was seen in each case in terms such as (n, p), or return ""."""
        if len({len(shape) for shape in shapes}) != 1:
            return ""
        names = [self.name_of(lengths) for lengths in zip(*shapes, strict=True)]
        return f"({', '.join(names)}{',' if len(names) == 1 else ''})" if all(names) else ""

    def _arguments(self, kind: type) -> dict[str, Array]:
        cases = [self.key.cases[i].arguments for i in self.runs]
        return {
            name: np.array([case[name] for case in cases], float)
            for name in cases[0]
            if isinstance(cases[0][name], kind) and all(np.isscalar(c.get(name)) for c in cases)
        }


def all_accept(targets: Sequence[Target], results: Iterable[Array]) -> bool:
    return bool(targets) and all(t.accepts(r) for t, r in zip(targets, results, strict=True))
