"""Recognising a mistake by its results: alone, with another, or under a simple further fault."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from labkit.checking.cases import Signature
from labkit.checking.causes import relations
from labkit.checking.causes.evidence import Cause, Evidence, all_accept, together
from labkit.checking.matchers import Sketch

_EVERYDAY = (*relations.OF_SHAPE, "sign reversed", "too large by 2", "too small by 2")


class Known(Protocol):
    """A key, or something that works out a key's signatures when they are first needed."""

    @property
    def mistakes(self) -> list[Signature]: ...

    @property
    def variants(self) -> list[Signature]: ...


def by_error(evidence: Evidence, known: Known) -> Cause | None:
    words = str(evidence.first_failure.error)
    return next((_cause(m) for m in known.mistakes if m.error and m.error in words), None)


def alone(evidence: Evidence, parts: list[int], known: Known, varied: bool = False) -> Cause | None:
    """Return the first known mistake, or variant, that gives these parts in every case."""
    for mistake in known.variants if varied else known.mistakes:
        targets = (evidence.targets(part, mistake.results) for part in parts)
        if all(map(all_accept, targets, map(evidence.results, parts))):
            return together(_cause(known.mistakes[i]) for i in mistake.of) or _cause(mistake)
    return None


def combined(evidence: Evidence, part: int, known: Known) -> Cause | None:
    """Return two faults that give this part between them."""
    return next(_with_a_step(evidence, part, known), None) or _two_terms(evidence, part, known)


def _with_a_step(evidence: Evidence, part: int, known: Known) -> Iterator[Cause | None]:
    # Only tight matches: among so many combinations, a loose one would fit by chance.
    tight = [
        (mistake, targets)
        for mistake in known.mistakes + known.variants
        if (targets := evidence.targets(part, mistake.results))
        and isinstance(targets[0], Sketch)
        and not mistake.of
    ]
    listed = {mistake.name for mistake in known.mistakes}
    for step, mended in relations.steps(evidence, part, every=False):
        for mistake, targets in tight if mended[0].size else ():
            # With any step at all, some variant may give the result by a route that nobody took.
            is_plausible = step.name in _EVERYDAY or mistake.name in listed
            if is_plausible and all_accept(targets, mended):
                yield together([_cause(mistake), step])


def _two_terms(evidence: Evidence, part: int, known: Known) -> Cause | None:
    """Mistakes in two terms of a sum add their errors, so their pairs need not be stored."""
    right, results = evidence.targets(part), evidence.results(part)
    if not all(map(relations.is_exact, right)) or any(
        target.reshape(result) is None for target, result in zip(right, results, strict=True)
    ):
        return None
    singles = [
        (mistake, [target.digest for target in targets if isinstance(target, Sketch)])
        for mistake in known.mistakes + known.variants
        if not mistake.of
        and (targets := evidence.targets(part, mistake.results))
        and [type(t) is Sketch and t.shape for t in targets] == [t.shape for t in right]
    ]
    if len(singles) < 2 or len(right) < 2:
        return None
    truth = np.array([Sketch.digest_of(vars(target)["value"]) for target in right])
    error = np.array([Sketch.digest_of(result) for result in results]) - truth
    errors = np.array([digests for _, digests in singles]) - truth
    fits = np.isclose(errors[:, None] + errors, error, rtol=1e-8, atol=0).all(axis=-1)
    # The catalogued mistakes come first, and have the best words.
    pairs = sorted(np.argwhere(np.triu(fits, 1)).tolist(), key=sum)
    return together(_cause(singles[index][0]) for index in pairs[0]) if pairs else None


def _cause(mistake: Signature) -> Cause:
    return Cause(mistake.name, mistake.hint)
