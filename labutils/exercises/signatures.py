"""What each mistake does on a key's cases. The kit holds this, and never a mistake's code."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from labkit.checking import trials
from labkit.checking.cases import Case, Key, Signature
from labkit.checking.matchers import Close, Sketch, Target
from labkit.checking.trials import Function
from labkit.remembering import remembering
from labutils import reference
from labutils.exercises import edits, misreadings

if TYPE_CHECKING:
    from labutils.exercises.definition import Exercise


class Signatures:
    """Each list is worked out when it is first needed: most wrong answers need only the first."""

    def __init__(self, exercise: "Exercise", key: Key) -> None:
        self._exercise, self._key = exercise, key

    @cached_property
    def mistakes(self) -> list[Signature]:
        signatures = []
        for mistake in self._exercise.mistakes:
            wrong = define(self._exercise.source_of(mistake), self._key.name)
            results = [
                [mistake.looks_like] if mistake.looks_like else self._targets(wrong, case)
                for case in self._key.cases
            ]
            signatures.append(Signature(mistake.name, mistake.hint, results, mistake.error))
        return signatures

    @cached_property
    def variants(self) -> list[Signature]:
        """Keep those that run, and that can be told from the right answer and from each other."""
        plain = [index for index, case in enumerate(self._key.cases) if not case.awkward]
        taken = [self._key.expected, *(mistake.results for mistake in self.mistakes)]
        found, seen = [], set()
        for name, hint, candidate, of in self._candidates():
            wrong = remembering(candidate)
            runs = self._telling_runs(wrong, plain)
            digests = tuple(f"{Sketch.digest_of(p):.8g}" for r in runs.values() for p in r.parts)
            if runs and digests not in seen and not any(_gives(runs, each) for each in taken):
                cases = self._key.cases[: plain[-1] + 1]
                results = [[] if case.awkward else self._targets(wrong, case) for case in cases]
                found.append(Signature(name, hint, results, of=of))
            seen.add(digests)
        return found

    def _telling_runs(self, wrong: Function, indices: list[int]) -> dict[int, trials.Trial]:
        runs = {}
        for index in indices:
            runs[index] = trials.run(wrong, self._key.cases[index], len(self._key.parts))
            if not _telling(runs[index]):
                return {}
        return runs

    def _candidates(self) -> Iterator[tuple[str, str, Function, list[int]]]:
        if self._exercise.vary:
            yield from ((*change, []) for change in self._changes())
        yield from (("", "", both, of) for both, of in self._pairs())

    def _changes(self) -> Iterator[tuple[str, str, Function]]:
        exercise, arguments = self._exercise, self._key.cases[0].arguments
        yield from misreadings.of_arguments(exercise.function, arguments)
        # Most variants ask the earlier exercises the very same things.
        others = {name: remembering(getattr(reference, name)) for name in reference.__all__}
        symbols = [*exercise.parts, *exercise.sizes]
        for title, hint, source in chain(
            edits.of_code(exercise.answer, arguments, symbols, with_locals=True),
            edits.of_code(exercise.other_answer, arguments, symbols, with_locals=False),
        ):
            # The edit may be outside the function, and fail as it is defined.
            with contextlib.suppress(Exception):
                yield title, hint, define(source, exercise.name, others)

    def _pairs(self) -> Iterator[tuple[Function, list[int]]]:
        exercise, name = self._exercise, self._key.name
        for pair in combinations(enumerate(exercise.mistakes), 2):
            for (i, first), (j, second) in (pair, pair[::-1]):
                source = exercise.source_of(first)
                if second.old in source and not (first.looks_like or second.looks_like):
                    with contextlib.suppress(Exception):
                        both = define(source.replace(second.old, second.new), name)
                        yield both, sorted([i, j])
                    break

    def _targets(self, wrong: Function, case: Case) -> list[Target]:
        exercise = self._exercise
        with trials.quietly():
            try:
                targets = (exercise.resemble or exercise.expect)(wrong, case, len(exercise.parts))
            except np.linalg.LinAlgError:
                return []
            return targets if exercise.resemble else [_sketched(target) for target in targets]


def define(source: str, name: str, others: dict[str, Function] | None = None) -> Function:
    """Return the function that `source` defines, with the reference for any others it calls."""
    namespace: dict[str, Any] = {"np": np} | {n: getattr(reference, n) for n in reference.__all__}
    namespace |= others or {}
    exec(source, namespace)
    return namespace[name]


def _telling(run: trials.Trial) -> bool:
    """Many different mistakes end in NaN, 0 or 1, so such a result points to none of them."""
    if not run.parts or not all(np.isfinite(part).all() for part in run.parts):
        return False
    numbers = [part.item() for part in run.parts if part.size == 1]
    saturated = any(min(abs(number), abs(number - 1)) < 1e-4 for number in numbers)
    return not saturated and all(part.any() for part in run.parts)


def _gives(runs: dict[int, trials.Trial], results: list[list[Target]]) -> bool:
    return all(results[index] and all(run.matches(results[index])) for index, run in runs.items())


def _sketched(target: Target) -> Target:
    if not isinstance(target, Close):
        return target
    # A student who makes this very mistake gets this very result, so it can be held tightly.
    tolerance = float(f"{Sketch.digest_of(target.tolerance) / 20:.1g}")
    return Sketch(list(target.shape), float(f"{Sketch.digest_of(target.value):.12g}"), tolerance)
