"""How a function does on a key's cases, and the credit that this earns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from labkit.checking import layouts, trials
from labkit.checking.cases import Case, Key
from labkit.checking.causes import relations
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
    failed: list[int]
    layout: layouts.Layout
    relaid: dict[int, Trial]

    @property
    def shown(self) -> int:
        """Return the failed case to show: a plain one if there is one."""
        return min(self.failed, key=lambda index: bool(self.key.cases[index].awkward))

    @property
    def narrowly(self) -> bool:
        return all(_is_near(self.given[index], self.key.expected[index]) for index in self.failed)

    @property
    def is_compact(self) -> bool:
        """Whether every result is a modest amount of numbers, and so cheap to keep."""
        runs = [*self.given, *self.relaid.values()]
        return all(0 < sum(part.size for part in run.parts) < 10_000 for run in runs)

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


def perform(function: Function, key: Key, until_lost: bool = False) -> Performance:
    """With `until_lost`, no more cases are tried once one has lost all the credit."""

    def run(case: Case) -> Trial:
        trial = trials.run(function, case, len(key.parts))
        if stub := trials.unattempted(trial.error):
            raise Unfinished(stub)
        return trial

    given: list[Trial] = []
    failed: list[int] = []
    layout: layouts.Layout = ()
    relaid: dict[int, Trial] = {}
    is_lost = has_searched = False
    for index, (case, targets) in enumerate(zip(key.cases, key.expected, strict=True)):
        given.append(trial := run(case))
        if all(trial.matches(targets)):
            continue
        failed.append(index)
        if not (case.awkward or has_searched):
            layout, best = _best_layout(run, key, index, trial)
            relaid = {index: best} if layout else {}
            has_searched, is_lost = True, not _merit(best, targets)[0]
            if until_lost and is_lost and not _is_near(trial, targets):
                key = replace(key, cases=key.cases[: index + 1], expected=key.expected[: index + 1])
                break
    for index in failed:
        # Where nothing is left to lose, spare the awkward cases' calls.
        is_needed = index not in relaid and not (is_lost and key.cases[index].awkward)
        if is_needed and (changed := layouts.relaid(key.cases[index], key, layout)):
            relaid[index] = run(changed)
    return Performance(key, given, failed, layout, relaid)


def _best_layout(
    run: Callable[[Case], Trial], key: Key, index: int, given: Trial
) -> tuple[layouts.Layout, Trial]:
    """Return the layout in which a failed case does best, and how it does there."""
    tried: dict[layouts.Layout, Trial] = {(): given}
    for layout in layouts.with_columns(key):
        case = layouts.relaid(key.cases[index], key, layout) or key.cases[index]
        # One call shows that a layout changes nothing, which spares the rest of a sweep.
        if not (case.sweep and _begins(given, run(replace(case, sweep=case.sweep[:1])))):
            tried[layout] = run(case)
    return max(tried.items(), key=lambda pair: _merit(pair[1], key.expected[index]))


def _is_near(trial: Trial, targets: list[Target]) -> bool:
    return all(trial.matches([target.widened() for target in targets]))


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
