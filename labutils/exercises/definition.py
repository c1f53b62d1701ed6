"""What an exercise is. Self-checks, hidden tests, feedback and samples all derive from this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from labkit.checking.cases import Case, Key, Signature
from labkit.checking.matchers import Target
from labkit.checking.trials import Function
from labutils import reference
from labutils.exercises import comparisons
from labutils.exercises.regression import answers

_PUBLIC_SEED, _HIDDEN_SEED = 11, 8_412_907


@dataclass(frozen=True)
class Mistake:
    """A wrong answer, made by replacing `old` with `new` in a right one, and the hint it earns."""

    name: str
    old: str
    new: str
    hint: str
    # Words from the exception that it raises, for a mistake that can be known by them.
    error: str = ""
    # What its result looks like, for a mistake whose exact result is a matter of chance.
    looks_like: Target | None = None


@dataclass(frozen=True)
class Exercise:
    """`cases` makes the public and the hidden cases alike, from two different generators."""

    function: Function
    notebook: str
    cases: Callable[[np.random.Generator], list[Case]]
    # The hint for a wrong answer that is none of the known mistakes.
    advice: str
    mistakes: tuple[Mistake, ...] = ()
    parts: tuple[str, ...] = ("result",)
    expect: comparisons.Comparison = comparisons.close
    # How a mistake is recognised, where that differs from how a right answer is.
    resemble: comparisons.Comparison | None = None
    # The right answer that the mistakes edit, for an exercise that the lab does not come with.
    answer: str = ""

    @property
    def name(self) -> str:
        return self.function.__name__

    def source_of(self, mistake: Mistake) -> str:
        """Return the text of the wrong answer."""
        right = self.answer or answers.sources("plain")[self.name]
        if mistake.old not in right:
            raise ValueError(f"{self.name}: the answer has no {mistake.old!r} to replace")
        return right.replace(mistake.old, mistake.new)

    def public_key(self) -> Key:
        """Return the key that goes into the kit, with the signatures of the known mistakes."""
        return replace(self.bare_public_key, mistakes=self._signatures(self.bare_public_key))

    @cached_property
    def bare_public_key(self) -> Key:
        return self._key(_PUBLIC_SEED)

    @cached_property
    def hidden_key(self) -> Key:
        return self._key(_HIDDEN_SEED)

    @cached_property
    def hidden_signatures(self) -> list[Signature]:
        return self._signatures(self.hidden_key)

    def _key(self, seed: int) -> Key:
        cases = self.cases(np.random.default_rng([seed, *self.name.encode()]))
        expected = [self.expect(self.function, case, len(self.parts)) for case in cases]
        if not all(expected):
            raise ValueError(f"{self.name}: the reference fails on one of its own cases")
        return Key(self.name, self.notebook, list(self.parts), cases, expected, self.advice)

    def _signatures(self, key: Key) -> list[Signature]:
        compare = self.resemble or self.expect
        signatures = []
        for mistake in self.mistakes:
            wrong = define(self.source_of(mistake), self.name)
            results = [
                [mistake.looks_like] if mistake.looks_like else compare(wrong, case, len(key.parts))
                for case in key.cases
            ]
            signatures.append(Signature(mistake.name, mistake.hint, results, mistake.error))
        return signatures


def define(source: str, name: str) -> Function:
    """Return the function that `source` defines, with the reference for any others it calls."""
    namespace: dict[str, Any] = {"np": np} | {n: getattr(reference, n) for n in reference.__all__}
    exec(source, namespace)
    return namespace[name]
