"""How a function does on a key's cases, and the credit that this earns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labkit.checking import layouts, trials
from labkit.checking.cases import Case, Key
from labkit.checking.causes import relations
from labkit.checking.causes.evidence import Evidence
from labkit.checking.matchers import Array, Target
from labkit.checking.trials import Function, Trial

# What right mathematics keeps, when it slips on shapes or integers.
SLIP = 0.75


class Unfinished(Exception):
    """A stub was reached. The message is its name."""


@dataclass(frozen=True)
class Performance:
    """`given` has a trial for each case; `relaid` has failed cases tried again in `layout`."""

    key: Key
    given: list[Trial]
    layout: layouts.Layout
    relaid: dict[int, Trial]

    @cached_property
    def failed(self) -> list[int]:
        return Evidence(self.key, dict(enumerate(self.given))).failed

    @property
    def shown(self) -> int:
        """Return the failed case to show: a plain one if there is one."""
        return min(self.failed, key=lambda index: bool(self.key.cases[index].awkward))

    @property
    def narrowly(self) -> bool:
        return all(
            all(self.given[index].matches([t.widened() for t in self.key.expected[index]]))
            for index in self.failed
        )

    def slipped(self, index: int) -> bool:
        """Whether a failed case comes right when it is laid out differently."""
        return index in self.relaid and all(self.relaid[index].matches(self.key.expected[index]))

    @cached_property
    def credit(self) -> float:
        """Parts share the credit equally, and each earns what it does on its worst case."""
        rows = [self._credits(index) for index in self.failed]
        return sum(map(min, zip(*rows, strict=True))) / len(self.key.parts) if rows else 1.0

    def _credits(self, index: int) -> list[float]:
        case, targets = self.key.cases[index], self.key.expected[index]
        given = _lenient_credits(self.given[index], targets)
        relaid = _lenient_credits(self.relaid.get(index, self.given[index]), targets)
        least = 1 - case.cost if case.awkward else 0
        return [max(a, min(b, SLIP), least) for a, b in zip(given, relaid, strict=True)]


def perform(function: Function, key: Key) -> Performance:
    def run(case: Case) -> Trial:
        trial = trials.run(function, case, len(key.parts))
        if stub := trials.unattempted(trial.error):
            raise Unfinished(stub)
        return trial

    given = [run(case) for case in key.cases]
    failed = Evidence(key, dict(enumerate(given))).failed
    layout: layouts.Layout = ()
    relaid = {}
    if plain := [index for index in failed if not key.cases[index].awkward]:
        first = plain[0]
        best = _merit(given[first], key.expected[first])
        for other in layouts.with_columns(key):
            case = layouts.relaid(key.cases[first], key, other) or key.cases[first]
            # One call shows that a layout changes nothing, which spares the rest of a sweep.
            if case.sweep and _begins(given[first], run(replace(case, sweep=case.sweep[:1]))):
                continue
            trial = run(case)
            if (merit := _merit(trial, key.expected[first])) > best:
                best, layout, relaid = merit, other, {first: trial}
        if not best[0]:
            failed = plain  # nothing is left to lose, so spare the calls
    for index in failed:
        if index not in relaid and (changed := layouts.relaid(key.cases[index], key, layout)):
            relaid[index] = run(changed)
    return Performance(key, given, layout, relaid)


def _begins(sweep: Trial, first_call: Trial) -> bool:
    return len(sweep.parts) == len(first_call.parts) == 1 and np.array_equal(
        np.ravel(sweep.parts[0])[:1], np.ravel(first_call.parts[0])
    )


def _merit(trial: Trial, targets: list[Target]) -> tuple[float, bool]:
    return sum(_lenient_credits(trial, targets)), bool(trial.parts)


def _lenient_credits(trial: Trial, targets: list[Target]) -> list[float]:
    if not trial.parts:
        return [0] * len(targets)
    return [
        target.credit(part) or SLIP * _misshapen(target, part)
        for target, part in zip(targets, trial.parts, strict=True)
    ]


def _misshapen(target: Target, part: Array) -> bool:
    """Whether the values are right, and only their arrangement is wrong."""
    return len(target.shape) > 1 and any(
        target.accepts(relations.undone(relation, part, target))
        for relation in relations.RELATIONS
        if relation.name in relations.OF_SHAPE
    )
