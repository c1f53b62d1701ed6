"""What an exercise is. Self-checks, hidden tests, feedback and samples all derive from this."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labkit.checking import trials, usable
from labkit.checking.cases import Case, Key, pack
from labkit.checking.matchers import Target
from labkit.checking.trials import Function
from labutils.exercises import comparisons
from labutils.exercises.signatures import Signatures, define

__all__ = ["Exercise", "Mistake", "define"]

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
    # The right answer that the mistakes edit.
    answer: str = ""
    # What hints call the lengths of the arguments' axes, in the order in which they first occur.
    sizes: str = "np"
    # Whether to recognise small changes to the answer too. Not where right answers differ widely.
    vary: bool = True
    # A right answer written another way, which offers other places for a slip.
    other_answer: str = ""
    # Whether the grader should call it only once for each input, when later answers use it.
    slow: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    def source_of(self, mistake: Mistake) -> str:
        """Return the text of the wrong answer."""
        if mistake.old not in self.answer:
            raise ValueError(f"{self.name}: the answer has no {mistake.old!r} to replace")
        return self.answer.replace(mistake.old, mistake.new)

    def public_key(self) -> Key:
        """Return the key that goes into the kit, with the signatures of the mistakes."""
        known = self.public_signatures
        packed = pack(known.variants)
        return replace(self.bare_public_key, mistakes=known.mistakes, packed_variants=packed)

    @cached_property
    def bare_public_key(self) -> Key:
        key = self._key(self._cases(_PUBLIC_SEED))
        runs = (trials.run(self.function, case, len(self.parts)) for case in key.cases)
        obstacles = (usable.obstacle(key, run, index) for index, run in enumerate(runs))
        return replace(key, any_form=any(obstacles))

    @cached_property
    def hidden_key(self) -> Key:
        return self._key([case for case in self._cases(_HIDDEN_SEED) if case.cost])

    @cached_property
    def public_signatures(self) -> Signatures:
        return Signatures(self, self.bare_public_key)

    def _cases(self, seed: int) -> list[Case]:
        first, *rest = self.cases(np.random.default_rng([seed, *self.name.encode()]))
        # Awkward cases are judged against plain ones, so there must be one.
        has_plain = not all(case.awkward for case in (first, *rest))
        return [first if has_plain else replace(first, awkward=""), *rest]

    def _key(self, cases: list[Case]) -> Key:
        expected = [self.expect(self.function, case, len(self.parts)) for case in cases]
        if not all(expected):
            raise ValueError(f"{self.name}: the reference fails on one of its own cases")
        parts = list(self.parts)
        return Key(self.name, self.notebook, parts, cases, expected, self.advice, sizes=self.sizes)
